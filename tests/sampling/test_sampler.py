"""NUTS and the moves between its transitions, against the prior, quadrature and enumeration."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from tests.naive import naive_pruning, naive_stationary
from tests.studies import model_of, posterior_of, random_study
from ursprache.analysis.past.ancestors import tree_weights
from ursprache.core.options import RunOptions
from ursprache.runs.fitting import sample
from ursprache.runs.workers import open_workers
from ursprache.sampling import draws as sampling
from ursprache.sampling import warmup
from ursprache.sampling.diagnostics import mean_ess

LIMIT = 4.5
"""Standard errors. A right sampler fails one comparison in 150,000."""


def assert_means(draws, expected):
    """Draws have the axes (chains, draws, quantities)."""
    draws = draws.astype(float)
    errors = draws.std(axis=(0, 1)) / np.sqrt(mean_ess(draws))
    np.testing.assert_array_less(abs(draws.mean(axis=(0, 1)) - expected), LIMIT * errors)


def without_information(study):
    """Keep one language's value. Under a uniform root and symmetric rates it says nothing."""
    allowed = np.ones_like(study.traits[0].allowed)
    allowed[0, 1:] = False
    return replace(study, traits=(replace(study.traits[0], allowed=allowed),))


def tree_likelihoods(study, rates, forest=0):
    forest, evidence = study.trees.forests[forest], np.ones((len(study.trees.forests[0]), len(rates)))
    evidence[forest.tips] = study.traits[0].allowed
    return naive_pruning(forest, [rates], [naive_stationary(rates)], evidence)


@pytest.mark.parametrize(
    ("prior", "law"),
    [
        ("exponential:0.4", stats.expon(scale=0.4)),
        ("gamma:0.7,2", stats.gamma(0.7, scale=2)),
        ("lognormal:0.3,1.2", stats.lognorm(1.2, scale=0.3)),
        ("uniform:1,3", stats.uniform(1, 2)),
    ],
)
def test_without_information_the_draws_follow_the_prior(prior, law):
    study = without_information(random_study(0, trees=1))
    rates = posterior_of(study, 4000, prior=prior, root="uniform", constraint="symmetric").rates[..., 0, 1:]
    levels = np.array([0.05, 0.3, 0.5, 0.7, 0.95])
    assert_means((law.cdf(rates)[..., None] < levels).reshape(*rates.shape[:2], -1), np.tile(levels, 2))


@pytest.mark.parametrize("leaps", [False, True])
def test_means_match_quadrature(leaps, monkeypatch):
    study, grid = random_study(1, (2,), nodes=24, trees=2), np.linspace(-9, 2.5, 36)
    points = np.exp(list(itertools.product(grid, grid)))
    logs = [tree_likelihoods(study, np.array([[0, up], [down, 0]])).sum() for up, down in points]
    weights = softmax(logs + (np.log(points) - points / 0.5).sum(axis=1))
    monkeypatch.setattr(warmup, "MOST_MISFIT", np.inf if leaps else 0)
    found = posterior_of(study, 16_000, prior="exponential:0.5")
    assert (found.statistics["n_steps"] == 0).any() == leaps
    rates = found.rates[..., [0, 1], [1, 0]]
    assert_means(np.dstack([rates, rates**2]), weights @ np.hstack([points, points**2]))


@pytest.fixture(scope="module")
def table():
    """A study with four versions of two trees, a grid of one rate, and the likelihoods by rate, version and tree."""
    study, grid = random_study(2, (2,), nodes=30, trees=2, versions=4), np.exp(np.linspace(-6, 2.5, 50))
    logs = [[tree_likelihoods(study, rate * (1 - np.eye(2)), k) for k in range(4)] for rate in grid]
    return study, grid, np.exp(logs), grid * np.exp(-grid / 0.5)


def test_equal_weights_pool_each_forests_own_posterior(table):
    study, grid, likelihoods, prior = table
    weights = likelihoods.prod(axis=2) * prior[:, None]
    rates = posterior_of(study, 8000, prior="exponential:0.5", constraint="equal").rates[..., 0, 1]
    assert_means(rates.T[None], grid @ weights / weights.sum(axis=0))


def test_posterior_weights_match_enumeration(table):
    study, grid, likelihoods, prior = table
    marginal = likelihoods.sum(axis=1).prod(axis=1) * prior
    expected = np.average(likelihoods / likelihoods.sum(axis=1, keepdims=True), axis=0, weights=marginal)
    found = posterior_of(study, 8000, prior="exponential:0.5", constraint="equal", tree_weights="posterior")
    is_chosen = found.choices[:, :, None, :] == np.arange(4)[:, None]
    assert_means(is_chosen.reshape(*is_chosen.shape[:2], -1), expected.ravel())
    assert_means(found.rates[..., 0, 1:], np.average(grid, weights=marginal))
    np.testing.assert_allclose(tree_weights(found), is_chosen.mean(axis=(0, 1)))


def test_jumps_match_enumeration_and_keep_every_state_reachable():
    # With symmetric rates among three states, at most one of the three pairs can be cut.
    study, random = random_study(4, nodes=20, trees=1), np.random.default_rng(0)
    patterns, count = np.vstack([np.ones(3), 1 - np.eye(3)]), 400
    likelihoods = np.zeros((4, count))
    for (number, on), draw in itertools.product(enumerate(patterns), range(count)):
        rates = np.zeros((3, 3))
        rates[np.triu_indices(3, 1)] = on * random.lognormal(np.log(0.5), 0.2, 3)
        likelihoods[number, draw] = np.exp(tree_likelihoods(study, rates + rates.T).sum())
    expected = likelihoods.mean(axis=1) / likelihoods.mean(axis=1).sum()
    relative = (likelihoods.std(axis=1) / likelihoods.mean(axis=1)).max() * np.sqrt(2 / count)

    found = posterior_of(study, 8000, prior="lognormal:0.5,0.2", constraint="symmetric", jump=True)
    is_on = found.rates[..., [0, 0, 1], [1, 2, 2]] > 0
    assert is_on.sum(axis=2).min() == 2
    is_pattern = (is_on[:, :, None] == patterns).all(axis=3) * 1.0
    errors = np.sqrt(expected * (1 - expected) / mean_ess(is_pattern) + (relative * expected) ** 2)
    np.testing.assert_array_less(abs(is_pattern.mean(axis=(0, 1)) - expected), LIMIT * errors)


@pytest.mark.parametrize(
    "options", [{"sharing": "hierarchical", "contact": True}, {"tree_weights": "posterior"}]
)
def test_the_seed_alone_decides_the_draws(options):
    study, draws = random_study(0, (2,), versions=5), []
    for seed, count in ((1, 1), (1, 3), (2, 1)):
        with open_workers(count) as workers:
            run = RunOptions(draws=100, seed=seed)
            draws.append(sample(model_of(study, **options), study, run, workers).flat)
    np.testing.assert_array_equal(draws[0], draws[1])
    assert not np.array_equal(draws[0], draws[2])


def test_it_samples_on_until_it_converges_or_meets_the_cap(monkeypatch):
    study = random_study(0)
    monkeypatch.setattr(sampling, "FIRST_DRAWS", 64)
    found = posterior_of(study).diagnostics
    assert found.converged
    assert found.transitions > 64
    monkeypatch.setattr(sampling, "MOST_DRAWS", 96)
    found = posterior_of(study).diagnostics
    assert found.transitions == 96
    assert "effective sample size" in found.failures[0]
