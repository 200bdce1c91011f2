"""Every method side by side on the user's own records, and the choice of k."""
