"""The yardstick: models scored against real ancestors. Run as ``python -m validation.ancestors``."""
