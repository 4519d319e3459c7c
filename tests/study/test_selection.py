"""Choosing languages and states."""

import pytest

from tests.formats.inputs import fates, notes, on_tree, refused, study, used
from ursprache.formats.languages.glottolog import embedded_glottolog

STAR = "(a:1,b:1,c:1,d:1,e:1,f:1);"
ORDERS = {"a": "SOV", "b": "SOV", "c": "SVO", "d": "VSO", "e": "both", "f": "SOV|SVO"}
WORLD = {"English": "x", "Dutch": "y", "Hindi": "x", "Finnish": "y", "Hungarian": "x", "Tok Pisin": "y"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"recode": "both=?"}, "SOV SOV SVO VSO ? SOV|SVO"),
        ({"recode": "both=SOV|SVO"}, "SOV SOV SVO VSO SOV|SVO SOV|SVO"),
        ({"recode": "SOV|SVO=both"}, "SOV SOV SVO VSO both both"),
        ({"recode": ["svo,vso=VO", "SOV=OV"]}, "OV OV VO VO both OV|VO"),
        ({"recode": {"SOV": "SVO", "SVO": "SOV"}}, "SVO SVO SOV VSO both SVO|SOV"),
        ({"ambiguous": "own"}, "SOV SOV SVO VSO both SOV/SVO"),
        ({"ambiguous": "missing"}, "SOV SOV SVO VSO both ?"),
        ({"states": "VSO,SVO,SOV"}, "SOV SOV SVO VSO ? SVO|SOV"),
        ({"main_states": 2}, "SOV SOV SVO ? ? ?"),
    ],
)
def test_states_are_chosen_merged_renamed_and_dropped(options, expected):
    assert " ".join(used(on_tree(STAR, ORDERS, **options)).values()) == expected


def test_a_state_that_no_language_has_can_be_declared():
    (trait,) = on_tree(STAR, ORDERS, states="SOV,SVO,VSO,OSV,both").traits
    assert dict(zip(trait.states, trait.counts, strict=True))["OSV"] == 0


@pytest.mark.parametrize("options", [{"recode": "boht=?"}, {"states": "SOV,boht"}])
def test_a_misspelt_state_is_refused(options):
    with refused("names no state of the data"):
        on_tree(STAR, ORDERS, **options)


def test_a_constant_trait_gets_a_message():
    with refused("is constant: every language with a value has the state x"):
        on_tree(STAR, {"a": "x", "b": "x", "c": "?"})
    with refused("every language on the trees with a value has the state x"):
        on_tree(STAR, {"a": "x", "b": "x", "z": "y"})


@pytest.mark.parametrize(
    ("state", "hint"),
    [("SOV/SVO", "Write SOV|SVO"), ("SOV?", "--recode 'SOV?=SOV'")],
)
def test_a_state_that_may_not_be_meant_as_one_is_pointed_out(state, hint):
    assert hint in notes(on_tree(STAR, ORDERS | {"e": state}))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"Indo-European": 4, "Uralic": 2}),
        ({"families": "uralic"}, {"Uralic": 2}),
        ({"families": "Germanic,Uralic"}, {"Germanic": 3, "Uralic": 2}),
        ({"families": {"Indo-Uralic": ["Indo-European", "Uralic"]}}, {"Indo-Uralic": 6}),
        ({"exclude": ["creoles", "hin"]}, {"Indo-European": 2, "Uralic": 2}),
        ({"exclude": "Germanic"}, {"Indo-European": 1, "Uralic": 2}),
    ],
)
def test_families_are_chosen_joined_and_excluded(options, expected):
    found = study(WORLD, num_trees=1, include_creoles=True, **options)
    assert {name: len(rows) for name, rows in found.languages.by_family().items()} == expected
    assert set(fates(found)) == set(WORLD)


def test_a_misspelt_family_gets_a_suggestion():
    with refused("Did you mean 'Uralic'"):
        study(WORLD, families="Uralik")


@pytest.mark.parametrize("group", ["Bookkeeping", "Unclassifiable", "Sign Language"])
def test_groups_that_are_no_families_form_no_tree(group):
    codes = [one.code for one in embedded_glottolog().languoids.values() if one.path == group][:2]
    found = study(WORLD | dict(zip(codes, "xy", strict=True)), num_trees=1)
    assert found.trees.names == ("Indo-European", "Uralic")
    assert {fates(found)[code].reason for code in codes} == {f"{group} is no family by descent"}


def test_a_given_age_dates_a_generated_family():
    sample = study(WORLD, num_trees=3, ages="Uralic=4000+-0").trees
    assert [forest.heights[1] for forest in sample.forests] == pytest.approx([4] * 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_trees": 0}, "--num-trees must be a whole number from 1 to 20,000"),
        ({"burn_in": 2.5}, "--burn-in must be a whole number"),
        ({"thin": "often"}, "--thin must be a whole number of 1 or more"),
        ({"unit": "decades"}, "Choose from: years"),
    ],
)
def test_bad_options_are_refused(options, message):
    with refused(message):
        study(WORLD, **options)
