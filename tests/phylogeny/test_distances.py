"""The four distances, against values worked out by hand."""

import numpy as np
import pytest

from ursprache.core.trait import Trait
from ursprache.phylogeny.constants import Constants, Line
from ursprache.phylogeny.distances.measures import (
    base_matrix,
    genetic,
    great_circle,
    hamming,
    weighted_hamming,
)


def trait(name, values):
    return Trait(
        name, name, tuple("abc"), np.array([[state in value for state in "abc"] for value in values])
    )


def test_great_circles_cross_the_date_line_and_have_a_floor(make):
    distance = great_circle(make(*"FFFF", latitude=[0, 0, 90, 0], longitude=[179, -179, 0, 179]))
    np.testing.assert_allclose(distance[0, 1:], [2 / 90, 1, 1 / 10_007.5], rtol=1e-4)


def test_a_language_without_coordinates_is_at_the_mean_distance(make):
    distance = great_circle(make(*"FFFF", latitude=[0, 0, 0, np.nan], longitude=[0, 10, 40, np.nan]))
    np.testing.assert_allclose(distance[3, :3], 2 / 3)


def test_genetic_distance_sums_the_levels_that_differ(make):
    languages = make("F/A/X", "F/A/X", "F/A/Y", "F/B/X", "F", "F/A/X", glottocode=list("ghijkg"))
    np.testing.assert_allclose(genetic(languages, 0.5)[0], [0, 1 / 8, 3 / 8, 7 / 8, 1 / 2, 0])


def test_hamming_gives_missing_pairs_the_mean_and_lets_ambiguous_values_agree():
    distance = hamming(trait("t", ["a", "b", "ab", "abc"]))
    np.testing.assert_allclose(distance[0, 1:], [1, 0, 1 / 3])


def test_features_are_weighted_if_each_has_a_weight():
    features = [trait("t", "ab"), trait("u", "aa"), trait("v", "aa")]
    assert weighted_hamming(features, {"t": 0.1, "u": 0.3, "v": 0, "gone": 0.6})[0, 1] == pytest.approx(1 / 4)
    assert weighted_hamming(features, {"t": 1})[0, 1] == pytest.approx(1 / 3)


def test_the_combination_has_a_third_part_only_with_features(make):
    constants = Constants(Line(1, 5), Line(0, 4), Line(1, 2), 0.5, {}, (1, 10, 100), (1000, 10_000))
    languages = make("F", "F")
    assert base_matrix(languages, [trait("t", "ab")], "combination", constants)[0, 1] == pytest.approx(321)
    np.testing.assert_allclose(base_matrix(languages, [], "combination", constants)[0], [0, 21_000])
