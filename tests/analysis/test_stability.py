"""Stability and its effect on the roots, against slow twins and known rates."""

import numpy as np
import pytest

from tests.analysis.small import (
    RATES,
    belows,
    naive_below,
    normalised,
)
from ursprache.analysis.stability import (
    exit_rates,
    lifetime_densities,
    most_stable_by_family,
    outlasts,
    stability_sweep,
)


def test_the_sweep_normalises_each_draw_before_averaging(exact):
    found = stability_sweep(exact, [0, 4000])["probability"].to_numpy().reshape(2, 2, 3)
    for shares, time in zip(found, (0, 4), strict=True):
        expected = [normalised(below * np.exp(-time * RATES.sum(axis=1))) for below in belows(exact)]
        np.testing.assert_allclose(shares, np.mean(expected, axis=0), rtol=1e-8)


def test_the_sweep_takes_each_family_s_own_rates(separate):
    forest, draws = (
        separate.study.trees.forests[0],
        separate.posterior.values["family_rate"].reshape(-1, 2, 3, 3),
    )
    found = stability_sweep(separate, [3000])["probability"].to_numpy().reshape(2, 3)
    for tree in range(2):
        expected = [
            normalised(
                naive_below(forest, separate.trait.allowed, rates)[tree] * np.exp(-3 * rates.sum(axis=1))
            )
            for rates in draws[:, tree].astype(float)
        ]
        np.testing.assert_allclose(found[tree], np.mean(expected, axis=0), rtol=1e-6)


def test_a_very_long_time_leaves_only_the_most_stable_state(exact):
    assert stability_sweep(exact, [1e9]).query("state == 'B'")["probability"].tolist() == pytest.approx(
        [1, 1]
    )


def test_stability_under_known_rates(exact):
    assert exit_rates(exact)["mean"].tolist() == pytest.approx([0.1, 0.08, 0.4])
    assert (outlasts(exact, ["A", "B"], ["C"]), outlasts(exact, ["A"], ["B", "C"])) == (1, 0)


def test_each_family_has_its_own_most_stable_state(separate):
    table = most_stable_by_family(separate)
    slowest = separate.posterior.values["family_rate"].reshape(-1, 2, 3, 3).sum(axis=3).argmin(axis=2)
    assert table.index.tolist() == ["Family 0", "Family 1"]
    np.testing.assert_allclose(table, np.eye(3)[slowest].mean(axis=0))


def test_lifetime_densities_have_the_mass_and_the_centre_of_the_draws(separate):
    draws = np.log(1000 / separate.posterior.rates.sum(axis=-1)).mean(axis=(0, 1))
    for centre, (_, rows) in zip(draws, lifetime_densities(separate).groupby("state"), strict=True):
        logs = np.log(rows["lifetime"])
        assert np.trapezoid(rows["density"], logs) == pytest.approx(1, abs=0.002)
        assert np.trapezoid(rows["density"] * (logs - centre), logs) == pytest.approx(0, abs=0.005)
