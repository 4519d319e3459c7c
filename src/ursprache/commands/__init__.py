"""A folder for each command: its function, its result, and what that result says."""
