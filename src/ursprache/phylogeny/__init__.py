"""Generating, dating and calibrating trees."""
