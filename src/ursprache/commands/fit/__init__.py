"""``ursprache fit``."""
