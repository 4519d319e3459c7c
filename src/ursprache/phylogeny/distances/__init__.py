"""Trees from distances between languages, as in Maurits and Griffiths (2014)."""
