"""Gaussian processes on trees, with a few weights that all trees share, seen through a threshold."""
