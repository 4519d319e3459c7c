"""``ursprache correlate``."""
