"""``ursprache scan``."""
