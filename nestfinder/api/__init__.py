"""The functions that users call. Each module joins one command's result to its output."""
