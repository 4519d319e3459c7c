"""Newick and NEXUS trees."""
