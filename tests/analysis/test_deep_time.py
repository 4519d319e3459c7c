import numpy as np
import pytest

from tests.analysis.small import RATES, fitted, fixed, naive_below, normalised, small_study, transitions
from ursprache import UrspracheError
from ursprache.analysis.census import information_criterion, states_by_family
from ursprache.analysis.deep_time import common_ancestor, overtaking, roots_given_ancestor
from ursprache.analysis.stability import (
    exit_rates,
    lifetime_densities,
    most_stable_by_family,
    outlasts,
    stability_sweep,
)
from ursprache.core.options import RunOptions


@pytest.fixture(scope="module")
def exact():
    return fixed(small_study(forests=3))


@pytest.fixture(scope="module")
def separate():
    return fitted(small_study(), RunOptions(draws=40), sharing="separate", prior="exponential:0.3")


def belows(found):
    return [naive_below(forest, found.trait.allowed, RATES) for forest in found.study.trees.forests]


def stems(forest, age):
    return np.array([transitions(RATES, age - height) for height in forest.heights])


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


def test_the_common_ancestor_leaves_out_draws_with_an_older_family(exact):
    forests = exact.study.trees.forests
    oldest = np.sort([forest.heights.max() for forest in forests])
    ages = np.array([oldest[0] / 2, oldest[1:].mean(), 20])
    table = common_ancestor(exact, 1000 * ages)
    found = table["probability"].to_numpy().reshape(3, 3)
    assert table["share_of_draws"][::3].tolist() == pytest.approx([0, 2 / 3, 1])
    assert np.isnan(found[0]).all()
    for shares, age in zip(found[1:], ages[1:], strict=True):
        expected = [
            normalised(np.einsum("tab,tb->ta", stems(forest, age), below).prod(axis=0))
            for forest, below in zip(forests, belows(exact), strict=True)
            if forest.heights.max() <= age
        ]
        np.testing.assert_allclose(shares, np.mean(expected, axis=0), rtol=1e-8)


def test_a_known_ancestor_sets_the_prior_of_each_root(exact):
    pairs = zip(exact.study.trees.forests, belows(exact), strict=True)
    expected = np.mean([normalised(stems(forest, 15)[:, 2] * below) for forest, below in pairs], axis=0)
    found = roots_given_ancestor(exact, "c", [15_000])["probability"]
    np.testing.assert_allclose(found, expected.ravel(), rtol=1e-8)


def test_overtaking_matches_the_closed_form_for_two_states():
    rates = np.array([[0, 0.3], [0.1, 0]])
    found = fixed(small_study(rates=rates, present=(0.9, 0.1)), rates)
    years = 1000 * np.log((0.75 - 0.1) / (0.75 - 0.5)) / 0.4
    crossing = overtaking(found, "B", "A", 10_000)
    assert [crossing[name] for name in ("median", "mean_curves")] == pytest.approx([years, years], rel=1e-4)
    assert crossing["probability"] == 1
    assert overtaking(found, "A", "B", 10_000)["median"] == 0
    too_soon = overtaking(found, "B", "A", years / 2)
    assert (too_soon["probability"], too_soon["median"]) == (0, np.inf)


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


def test_counts_and_the_criterion(separate):
    assert states_by_family(separate).sum(axis=1).to_dict() == {"Family 0": 12, "Family 1": 8}
    forest, allowed = separate.study.trees.forests[0], separate.trait.allowed
    best = max(
        sum(np.log(naive_below(forest, allowed, rates[tree])[tree].mean()) for tree in range(2))
        for rates in separate.posterior.values["family_rate"].reshape(-1, 2, 3, 3).astype(float)
    )
    expected = {"log_likelihood": best, "parameters": 12, "languages": 20, "bic": 12 * np.log(20) - 2 * best}
    assert information_criterion(separate) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda found: stability_sweep(found, [-1]), "0 or more"),
        (lambda found: common_ancestor(found, []), "one or more"),
        (lambda found: roots_given_ancestor(found, "Z", [9000]), "Unknown state"),
        (lambda found: overtaking(found, "A", "B", 0), "above 0"),
        (most_stable_by_family, "--sharing separate"),
    ],
)
def test_bad_questions_get_a_message(exact, ask, message):
    with pytest.raises(UrspracheError, match=message):
        ask(exact)
