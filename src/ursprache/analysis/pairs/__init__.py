"""Whether two traits change together."""
