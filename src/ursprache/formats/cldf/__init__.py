"""CLDF datasets."""
