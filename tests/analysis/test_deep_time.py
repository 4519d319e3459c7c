import numpy as np
import pytest

from tests.analysis.small import (
    RATES,
    belows,
    fixed,
    normalised,
    small_study,
    transitions,
)
from ursprache import UrspracheError
from ursprache.analysis.deep_time import common_ancestor, overtaking, roots_given_ancestor
from ursprache.analysis.stability import (
    most_stable_by_family,
    stability_sweep,
)


def stems(forest, age):
    return np.array([transitions(RATES, age - height) for height in forest.heights])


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
