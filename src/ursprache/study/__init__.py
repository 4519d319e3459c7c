"""From what was read to a study: choosing traits and languages, and giving them trees."""
