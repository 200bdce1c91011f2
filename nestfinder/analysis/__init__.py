"""What each command works out, from sources to a result that is plain data."""
