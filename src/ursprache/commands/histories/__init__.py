"""``ursprache histories``."""
