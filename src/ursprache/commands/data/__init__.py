"""``ursprache data``."""
