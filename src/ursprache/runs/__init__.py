"""Running and keeping fits: workers, resuming, folders of results and the stored format."""
