"""Continuous-time Markov chains on trees."""
