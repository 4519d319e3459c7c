"""The Gaussian kernels against dense linear algebra, and expectation propagation against the exact posterior."""

import numpy as np
import pytest

from tests.kernels.gaussian.twins import (
    covariance_of_tips,
    dense_posterior,
    dense_propagation,
    simulate_states,
)
from tests.naive import random_forest
from ursprache.kernels.gaussian.propagation import Sites, propagate
from ursprache.kernels.gaussian.threshold import BLUR, chance_of, state_probabilities
from ursprache.kernels.gaussian.trees import Process, find_marginals, integrate, new_memory, new_pattern


def random_process(seed, nodes=40, weights=19):
    random = np.random.default_rng(seed)
    forest = random_forest(random, nodes, 3)
    tips = len(forest.tips)
    # A tip may have one column twice.
    pattern = new_pattern(
        forest.parent.astype(int), forest.language.astype(int), random.integers(weights, size=(tips, 3))
    )
    kept = np.where(forest.parent >= 0, np.exp(-0.2 * forest.time), 0)
    root = random.normal(size=(weights, 2 * weights)) / np.sqrt(weights)
    precision, added = root @ root.T, 1 - kept**2 + 0.5 * (forest.language >= 0)
    return pattern, Process(
        kept, added, random.normal(0, 0.4, (tips, 3)), precision, np.linalg.slogdet(precision)[1]
    )


def propagated(pattern, process, allowed, uses_several=None):
    sites = Sites(*np.zeros((4, allowed.shape[1] - 1, len(allowed))))
    memory = new_memory(pattern, len(process.precision))
    uses_several = np.zeros(len(allowed), bool) if uses_several is None else uses_several
    observed = (allowed < 1).any(axis=1) | uses_several
    evidence, error = propagate(pattern, process, 1.0 * allowed, observed, uses_several, sites, memory, 1e-7)
    assert error < 1e-7
    return evidence, state_probabilities(sites.mean, sites.variance)


@pytest.mark.parametrize("seed", range(5))
def test_the_integral_and_the_marginals_are_those_of_the_dense_covariance(seed):
    (pattern, process), random = random_process(seed), np.random.default_rng(seed)
    tips = len(process.loadings)
    precision, shift = random.gamma(1, size=(2, tips)) * (random.random(tips) < 0.7)
    expected, mean, covariance = dense_posterior(covariance_of_tips(pattern, process), precision, shift)
    memory, marginals = new_memory(pattern, len(process.precision)), np.zeros((2, tips))
    assert integrate(pattern, process, precision, shift, memory) == pytest.approx(expected, abs=1e-9)
    find_marginals(pattern, process, memory, *marginals)
    np.testing.assert_allclose(marginals, [mean, np.diag(covariance)], atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_two_states_give_what_dense_sequential_updates_do(seed):
    pattern, process = random_process(seed)
    signs = np.random.default_rng(seed).choice([-1, 0, 1, 1], len(process.loadings))
    _, probabilities = propagated(pattern, process, np.column_stack([signs >= 0, signs <= 0]))
    np.testing.assert_allclose(
        probabilities[:, 0], dense_propagation(covariance_of_tips(pattern, process), signs), atol=1e-5
    )


def test_the_chance_of_several_states_and_its_derivatives():
    mean, variance, allowed = (
        np.array([0.3, -0.5, 0.1, 1.0]),
        np.array([1.0, 0.6, 1.5, 0.8]),
        np.array([1, 0, 0.4, 0, 1]),
    )
    slope, bend = np.zeros((2, 4))

    def log_chance(shift):
        return np.log(chance_of(allowed, mean + shift, variance, slope, bend, np.zeros(4)))

    up, down = (np.array([log_chance(step) for step in size * np.eye(4)]) for size in (1e-3, -1e-3))
    middle = log_chance(0.0)
    np.testing.assert_allclose(
        [slope, bend], [(up - down) / 2e-3, (2 * middle - up - down) / 1e-6], atol=2e-3
    )
    hits = allowed[
        np.cumprod(np.random.default_rng(0).normal(mean, np.sqrt(variance), (200_000, 4)) <= 0, axis=1).sum(
            axis=1
        )
    ]
    assert abs(np.exp(middle) - hits.mean()) < 4.5 * hits.std() / np.sqrt(len(hits))


@pytest.mark.parametrize(("states", "bias"), [(2, 0.01), (3, 0.01)])
def test_it_is_close_to_the_exact_posterior(states, bias):
    """``bias`` is what the approximation is allowed, beyond the Monte Carlo error of rejection sampling."""
    pattern, process = random_process(1, nodes=16)
    data = simulate_states(covariance_of_tips(pattern, process), states, 400_000, np.random.default_rng(0))
    seen = np.arange(data.shape[1]) % 3 > 0
    seen[np.flatnonzero(seen)[5:]] = False
    kept = data[(data[:, seen] == data[0, seen]).all(axis=1)]
    evidence, probabilities = propagated(
        pattern, process, np.eye(states, dtype=bool)[data[0]] | ~seen[:, None]
    )
    error = 4.5 / np.sqrt(len(kept))
    assert evidence == pytest.approx(np.log(len(kept) / len(data)), abs=error + 5 * bias)
    np.testing.assert_allclose(
        probabilities[~seen], np.eye(states)[kept[:, ~seen]].mean(axis=0), atol=error / 2 + bias
    )


def test_shares_give_what_weighted_draws_from_the_prior_do():
    pattern, process = random_process(1, nodes=16)
    covariance = covariance_of_tips(pattern, process)
    values = np.random.default_rng(0).multivariate_normal(np.zeros(len(covariance)), covariance, (400_000, 2))
    allowed, uses_several = np.ones((len(covariance), 3)), np.arange(len(covariance)) < 2
    allowed[:3] = [0.7, 0.3, 0], [0, 0.5, 0.5], [1, 0, 0]

    def measured(value, odds):
        return np.exp(-0.5 * (value / BLUR - np.log(odds)) ** 2) / (BLUR * np.sqrt(2 * np.pi))

    weights = measured(values[:, 0, 0], 7 / 3) * (values[:, 1, 0] > 0) * (values[:, 0, 2] > 0)
    weights *= (values[:, 0, 1] < 0) * measured(values[:, 1, 1], 1)
    states = np.eye(3)[np.cumprod(values[:, :, 3:] <= 0, axis=1).sum(axis=1)]
    evidence, probabilities = propagated(pattern, process, allowed, uses_several)
    error = 4.5 * np.sqrt((weights**2).sum()) / weights.sum()
    assert evidence == pytest.approx(np.log(weights.mean()), abs=error + 0.05)
    np.testing.assert_allclose(probabilities[3:], np.average(states, 0, weights), atol=error / 2 + 0.01)
