"""``ursprache report``."""
