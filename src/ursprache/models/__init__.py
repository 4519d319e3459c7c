"""Models of change. A model is a list of parts, each of which is one file in ``parts``."""
