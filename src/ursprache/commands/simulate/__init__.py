"""``ursprache simulate``."""
