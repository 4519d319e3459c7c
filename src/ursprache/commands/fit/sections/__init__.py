"""What a fit says, section by section."""
