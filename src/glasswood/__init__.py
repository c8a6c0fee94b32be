"""Models that a person can read, check and ship."""
