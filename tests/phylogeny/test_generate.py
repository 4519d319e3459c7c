"""What holds for the trees of every method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.comparison import path_lengths
from ursprache.phylogeny.constants import shipped_branching
from ursprache.phylogeny.generate import METHODS, generate_trees

LINEAGES = st.lists(st.lists(st.sampled_from("ABC"), max_size=4).map("/".join), min_size=1, max_size=25)


def feature(values):
    return Trait("f", "f", ("no", "yes"), np.eye(2, dtype=bool)[np.asarray(values, dtype=int)])


def heights(sample):
    return np.array([1000 * forest.heights[0] for forest in sample.forests])


@given(LINEAGES, st.sampled_from(METHODS), st.booleans(), st.integers(0, 3))
def test_every_language_is_one_tip_of_its_family(make, lineages, method, merged, unplaced):
    codes = [lineage if row % 4 else "" for row, lineage in enumerate(lineages)]
    languages = make(*lineages, glottocode=codes, **({"family": "A"} if merged else {}))
    languages.latitude[:unplaced] = np.nan
    features = [feature(np.arange(len(languages)) % 2)]
    sample = generate_trees(languages, method, 3, 1, features=features)
    assert sample.names == tuple(languages.by_family())
    for forest in sample.forests:
        below = np.flatnonzero(forest.parent >= 0)
        assert forest.parent.dtype == forest.language.dtype == np.int32
        assert (forest.parent[below] > below).all()
        assert (forest.length[below] > 0).all()
        assert np.isfinite(forest.length).all()
        assert not forest.time[forest.roots].any()
        assert set(forest.tips) == set(range(len(forest))) - set(forest.parent)
        for number, rows in enumerate(languages.by_family().values()):
            tree = forest.tree(number)
            assert sorted(tree.language[tree.tips]) == list(rows)


@pytest.mark.parametrize("method", ["dated", "combination"])
def test_trees_depend_on_the_seed_but_not_on_other_families_or_the_order_of_rows(make, method):
    languages = make(*["F/A"] * 4, *["F/B"] * 4, *["G"] * 9)
    whole = generate_trees(languages, method, 2, 7).forests[1].tree(1)
    backwards = languages.take(range(7, -1, -1))
    same, other = (path_lengths(generate_trees(backwards, method, 2, seed).forests[1]) for seed in (7, 8))
    np.testing.assert_array_equal(same[::-1, ::-1], path_lengths(whole))
    assert not np.allclose(same, other)


@pytest.mark.parametrize("method", ["dated", "genetic"])
class TestRoots:
    def test_an_isolate_is_one_node_and_a_lone_member_hangs_from_its_ancestor(self, make, method):
        sample = generate_trees(make("F/A", ""), method, 4, 0, ages={"F": Age(3000, 0)})
        assert sample.distinct == (4, 1)
        assert sample.forests[0].parent.tolist() == [1, 2, -1, -1]
        np.testing.assert_allclose(sample.forests[0].heights, [3, 0])

    def test_several_tops_hang_from_one_root_of_the_given_age(self, make, method):
        languages = make("Mande", "Mande", "Atlantic-Congo", "Atlantic-Congo", family="Niger-Congo")
        sample = generate_trees(languages, method, 5, 0, ages={"Niger-Congo": Age(17_500, 0)})
        np.testing.assert_allclose(heights(sample), 17_500)
        assert sample.names == ("Niger-Congo",)

    def test_a_small_part_of_a_family_parts_long_after_the_root(self, real, method):
        sample = generate_trees(real("Czech", "Polish"), method, 50, 0, ages={"Indo-European": Age(8000, 0)})
        np.testing.assert_allclose(heights(sample), 8000)
        assert max(forest.time[:2].max() for forest in sample.forests) < 1.6

    def test_a_family_that_is_a_clade_of_another_is_younger_than_it(self, make, method):
        languages = make("Uralic/Finnic", "Uralic/Finnic", family="Finnic")
        assert heights(generate_trees(languages, method, 200, 0)).mean() < 2500
        sample = generate_trees(languages, method, 3, 0, ages={"Finnic": Age(7000, 0)})
        np.testing.assert_allclose(heights(sample), 7000)

    def test_ages_are_known_or_follow_the_size(self, make, method):
        known = np.median(heights(generate_trees(make("Uralic", "Uralic"), method, 400, 0)))
        assert known == pytest.approx(5200, rel=4 * 1.25 * 0.15 / 20)
        model, logs = shipped_branching(), np.log(heights(generate_trees(make(*"F" * 20), method, 400, 0)))
        expected = model.family_scale + model.family_size * np.log(20)
        assert logs.mean() == pytest.approx(expected, abs=4 * model.family_sd / 20)


def test_a_mixture_of_ages_has_both_parts():
    ages = Age((6000, 8750)).draw(np.random.default_rng(0), 10_000)
    variance = 1375**2 + (500**2 + (8750 / 12) ** 2) / 2
    assert ages.mean() == pytest.approx(7375, abs=4 * np.sqrt(variance) / 100)
    assert ages.var() == pytest.approx(variance, rel=4 * np.sqrt(2) / 100)


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (100, -1), (np.nan, 1), ((), 1), ((1, 2), (1, 2, 3))])
def test_impossible_ages_are_refused(mean, sd):
    with pytest.raises(UrspracheError, match="An age needs"):
        Age(mean, sd)


def test_the_combination_ignores_features_unless_asked(make):
    def paths(values, **options):
        sample = generate_trees(make(*"FFFF"), "combination", 1, 0, features=[feature(values)], **options)
        return path_lengths(sample.forests[0])

    np.testing.assert_array_equal(paths([0, 0, 1, 1]), paths([0, 1, 0, 1]))
    assert not np.allclose(paths([0, 0, 1, 1], with_features=True), paths([0, 1, 0, 1], with_features=True))


@pytest.mark.parametrize(
    ("tips", "method", "count", "spread", "message"),
    [
        (2, "date", 1, 0.25, "Unknown tree method"),
        (2, "feature", 1, 0.25, "need other traits"),
        (2, "dated", 0, 0.25, "number of trees"),
        (2, "dated", 1, np.nan, "spread"),
        (0, "dated", 1, 0.25, "no languages"),
        (3001, "dated", 20_000, 0.25, "too much memory"),
        (3001, "genetic", 1, 0.25, "at most 3,000"),
    ],
)
def test_bad_settings_are_refused(make, tips, method, count, spread, message):
    with pytest.raises(UrspracheError, match=message):
        generate_trees(make(*"F" * tips), method, count, 0, rate_spread=spread)
