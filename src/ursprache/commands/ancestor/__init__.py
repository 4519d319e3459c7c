"""``ursprache ancestor``."""
