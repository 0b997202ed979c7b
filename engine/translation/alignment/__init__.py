"""Token and word alignment."""
