"""Shares and probabilities in the likelihood of the chain."""

from dataclasses import replace

import numpy as np
import pytest

from tests.naive import naive_pruning
from tests.studies import model_of, random_study
from ursprache.models.problem import Problem
from ursprache.models.workspace import name_values
from ursprache.sampling.target import log_density


@pytest.mark.parametrize("sizes", [(3,), (2, 2)])
@pytest.mark.parametrize("are_probabilities", [False, True])
def test_each_state_is_weighted_by_its_share(sizes, are_probabilities):
    study, random = random_study(0, sizes), np.random.default_rng(0)
    forest, (trait, *others) = study.trees.forests[0], study.traits
    is_mixed = random.random((len(trait.allowed), 1)) < 0.4
    weights = random.dirichlet(np.ones(sizes[0]), len(is_mixed))
    mixed = replace(trait, are_probabilities=are_probabilities).with_values(trait.allowed, weights * is_mixed)
    study = replace(study, traits=(mixed, *others))
    model = model_of(study, root="uniform", constraint="dependent" if others else "different")
    problem = Problem(model, study)
    problem.target().position[:] = random.normal(size=problem.size)
    likelihood = log_density(problem.target())[1]

    shown = np.where(is_mixed, weights / weights.max(axis=1, keepdims=True), trait.allowed)
    for other in others:
        shown = np.array([np.kron(*rows) for rows in zip(shown, other.allowed, strict=True)])
    evidence = np.ones((len(forest), shown.shape[1]))
    evidence[forest.tips_by_language] = shown
    rates = name_values(problem.target().values, problem.parameters)["rate"]
    roots = np.full((1, len(rates)), 1 / len(rates))
    expected = naive_pruning(forest, [rates], roots, evidence, np.zeros(len(forest), int)).sum()
    assert likelihood == pytest.approx(expected, abs=1e-7)
