"""``ursprache compare``."""
