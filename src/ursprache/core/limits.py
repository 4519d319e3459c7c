"""The largest inputs that are accepted."""

MAX_TIPS = 100_000
MAX_STATES = 64
MAX_TREES = 20_000
MAX_SAMPLED_TIPS = 30_000_000
"""Trees times tips, which then take up to about 3 GB."""
