"""Sections that the documents of several commands share."""
