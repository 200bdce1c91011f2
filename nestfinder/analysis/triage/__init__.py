"""Which unverified reports an expert should check first. No report is confirmed or rejected."""
