"""Each kind of evidence, and its likelihood."""
