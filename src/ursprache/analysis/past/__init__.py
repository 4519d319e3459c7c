"""Ancestors and histories."""
