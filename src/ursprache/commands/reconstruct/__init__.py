"""Reconstructing every trait of some named ancestors."""
