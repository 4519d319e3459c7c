"""Time trees that follow the classification."""
