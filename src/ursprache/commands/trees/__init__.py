"""``ursprache trees``."""
