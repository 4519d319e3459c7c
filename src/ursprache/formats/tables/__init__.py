"""Tables and character matrices."""
