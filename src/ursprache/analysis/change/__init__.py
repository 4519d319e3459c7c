"""How a trait changes."""
