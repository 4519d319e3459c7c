"""``ursprache calibrate``."""
