"""From bytes to plain values: tables, CLDF, tree files and named sources."""
