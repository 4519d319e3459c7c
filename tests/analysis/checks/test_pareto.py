"""Pareto smoothing against ArviZ's."""

import numpy as np
import pytest
from arviz_stats.base import array_stats

from ursprache.analysis.checks.pareto import smooth_ratios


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
