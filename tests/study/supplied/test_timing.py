"""Units, ages and branches of no length in supplied trees."""

import numpy as np
import pytest

from tests.formats.inputs import STATES, TREE, depths, notes, on_tree, refused, study, write

IN_YEARS = "((A:1000,B:1000):1000,(C:1500,D:1500):500);"
OTHER = {"E": "x", "F": "y"}
TOUCHING = "((A:0,B:0):2,(C:1.5,D:1.5):0.5);"


def test_years_and_millennia_give_the_same_tree_and_the_age_is_told():
    in_years = on_tree(IN_YEARS, unit="years")
    assert depths(in_years) == depths(on_tree(TREE))
    assert "root 2,000 years old" in notes(in_years)


def test_a_missing_unit_is_asked_for():
    with refused("does not say what its branch lengths measure.* In years that is 2,000 years. Give --unit"):
        on_tree(IN_YEARS, unit=())


@pytest.mark.parametrize(
    ("tree", "unit", "age"), [("(A:6930,B:6930);", "centuries", "693,000"), (TREE, "years", "2")]
)
def test_an_absurd_age_blames_the_unit(tree, unit, age):
    with refused(f" {age} years old. Give the right --unit"):
        on_tree(tree, unit=unit)


def test_no_family_is_as_old_as_a_tree_of_several_may_be():
    family = {"Irish": "x", "Hindi": "y"}
    with refused("makes Classical Indo-European 110,000 years old"):
        on_tree("(Irish:1100,Hindi:1100);", family, unit="centuries")
    world = on_tree("((Irish:6,Hindi:6):104,(Zulu:3,Swahili:3):107);", family | {"Zulu": "x"})
    assert "root 110,000 years old" in notes(world)
    assert "Caution" not in notes(world)
    assert "older than any language family" in notes(on_tree("(A:110,B:110);"))


@pytest.mark.parametrize(
    ("sample", "unit"), [(TREE + IN_YEARS + TREE, "millennia"), (IN_YEARS * 2 + TREE, "years")]
)
def test_one_absurd_tree_of_a_sample_is_refused(sample, unit):
    with refused("1 of the 3 trees taken from tree.nwk cannot be right.*the median is 2,000"):
        on_tree(sample, unit=unit)


def test_undated_trees_keep_their_lengths():
    undated = on_tree(IN_YEARS, unit="substitutions")
    assert not undated.trees.dated
    assert depths(undated)["A"] == 2000


def test_dated_and_undated_trees_mix_only_with_an_age():
    files = [write("one.nwk", IN_YEARS), write("two.nwk", "(E:0.1,F:0.05);")]
    options = {"data": STATES | OTHER, "trees": files, "unit": ["years", "substitutions"]}
    with refused("two.nwk is undated and the other trees are dated.*--ages two=5000"):
        study(**options)
    mixed = study(**options, ages="two=5000")
    assert mixed.trees.dated
    assert (depths(mixed)["A"], depths(mixed)["E"], depths(mixed)["F"]) == (2, 5, 2.5)


def test_an_uncertain_age_is_drawn_for_each_tree():
    sample = on_tree(TREE * 100, unit=(), ages={"tree": (6000, 500)}).trees
    heights = np.array([forest.heights[0] for forest in sample.forests])
    assert heights.mean() == pytest.approx(6, abs=4 * 0.5 / 10)
    assert heights.std() == pytest.approx(0.5, abs=4 * 0.5 / 200**0.5)


@pytest.mark.parametrize(
    ("ages", "message"),
    [("tree=6", "takes years"), ("tree", "should read NAME=6000"), ("tre=6000", "Did you mean 'tree'")],
)
def test_bad_ages_are_explained(ages, message):
    with refused(message):
        on_tree(TREE, ages=ages)


def test_ancient_tips_keep_their_dates():
    depth = depths(on_tree("((A:0.2,B:1):1,(C:1.5,D:0.1):0.5);"))
    assert (depth["A"], depth["B"], depth["D"]) == (1.2, 2, 0.6)


def test_sisters_that_agree_stay_on_branches_of_no_length():
    depth = depths(on_tree(TOUCHING, STATES | {"B": "x"}))
    assert depth["A"] == depth["B"] == depth["A B"]


def test_sisters_that_differ_on_branches_of_no_length_are_repaired_and_named():
    repaired = on_tree("((stan1293:0,dutc1256:0):2,C:2);", {"stan1293": "x", "dutc1256": "y", "C": "x"})
    assert depths(repaired)["stan1293"] == depths(repaired)["dutc1256"] == 2.002
    assert "In tree.nwk, Dutch and English differ but are joined by branches of zero" in notes(repaired)


def test_the_few_trees_with_such_sisters_are_repaired():
    repaired = on_tree(TREE + TOUCHING + TREE)
    assert depths(repaired, 1)["A"] > depths(repaired, 1)["A B"]
    assert depths(repaired, 0) == depths(on_tree(TREE))
    assert "In 1 of 3 trees of tree.nwk, A and B differ" in notes(repaired)
