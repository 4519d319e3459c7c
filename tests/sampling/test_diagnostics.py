"""The diagnostics and Pareto smoothing against ArviZ's."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from ursprache.analysis.checks.pareto import smooth_ratios
from ursprache.sampling.diagnostics import Diagnostics, between_share, bulk_ess, rank_rhat


@pytest.mark.parametrize("memory", [-0.4, 0.0, 0.6, 0.97])
def test_ess_and_rhat(memory):
    noise = np.random.default_rng(0).standard_t(4, (4, 501, 3))
    draws = lfilter([1], [1, -memory], noise, axis=1) + np.arange(4)[:, None, None] * [0, 0.05, 0.5]
    axes = {"chain_axis": 0, "draw_axis": 1}
    np.testing.assert_allclose(bulk_ess(draws), array_stats.ess(draws, method="bulk", **axes), rtol=0.02)
    np.testing.assert_allclose(rank_rhat(draws), array_stats.rhat(draws, method="rank", **axes), rtol=1e-3)


def test_the_share_between_trees_discounts_noise():
    random = np.random.default_rng(0)
    draws = random.normal(size=(4000, 10, 2)) + random.normal(size=(4000, 1, 2)) * [0, 1]
    np.testing.assert_allclose(between_share(draws, np.ones(2)), [0, 0.5], atol=0.03)


@pytest.mark.parametrize(
    ("ess", "rhat", "divergences", "word"),
    [(399, 1.0, 0, "effective"), (500, 1.02, 0, "R-hat"), (500, 1.0, 5, "diverged")],
)
def test_each_criterion_can_fail(ess, rhat, divergences, word):
    (failure,) = Diagnostics(["rate"], [ess], [rhat], [0], divergences, 1000).failures
    assert word in failure


@pytest.mark.parametrize("spread", [0.3, 1.0, 2.5])
def test_pareto_smoothing(spread):
    logs = np.random.default_rng(0).normal(0, spread, (3, 2000))
    smoothed, shapes = smooth_ratios(np.exp(logs))
    expected, expected_shapes = array_stats.psislw(-logs, axis=-1)
    np.testing.assert_allclose(shapes, expected_shapes, atol=1e-6)
    np.testing.assert_allclose(smoothed / smoothed.sum(axis=1, keepdims=True), np.exp(expected), rtol=1e-6)


@pytest.mark.parametrize("count", [10, 100, 1200, 2000])
def test_pareto_smoothing_of_ties(count):
    ratios = np.ones((2, count))
    ratios[1, : int(0.9 * min(0.2 * count, 3 * count**0.5))] = 2
    smoothed, shapes = smooth_ratios(ratios)
    assert np.isfinite(shapes).all()
    assert ((smoothed >= 1) & (smoothed <= 2)).all()
