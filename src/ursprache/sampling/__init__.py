"""Markov chain Monte Carlo for any differentiable density. Nothing here knows of a model."""
