"""The diagnostics against ArviZ's."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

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
