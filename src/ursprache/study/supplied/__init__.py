"""Putting languages on trees that the user supplies."""
