"""The datasets that are known by name."""
