"""Creoles, pidgins and mixed languages."""

import pytest

from tests.formats.inputs import fates, notes, refused, study, used, write
from ursprache.core.clades import find_clade, locate_clades
from ursprache.core.data_options import DataOptions
from ursprache.paper.recipe import Sample
from ursprache.study.creoles import CREOLE
from ursprache.study.prepare import load_dataset, select

PLAIN = {"English": "x", "German": "y", "Russian": "x"}
CONTACT = {"jama1262": "x", "Tok Pisin": "y", "Haitian": "x", "russ1267": "y"}


def test_by_default_they_are_left_out_by_name():
    prepared = study(PLAIN | CONTACT, num_trees=1)
    assert used(prepared) == PLAIN
    assert {fates(prepared)[label].reason for label in CONTACT} == {CREOLE}
    assert "Left out 4 creoles, pidgins and mixed languages: Haitian, Jamaican" in notes(prepared)


def test_a_name_or_family_that_says_so_is_enough():
    text = "language,family,trait\nA,F,x\nB,F,y\nIsland Creole,F,x\nC,Pidgins,y\n"
    assert set(used(study(write("t.csv", text), num_trees=1))) == {"A", "B"}


def test_included_they_part_from_their_lexifiers_in_recent_centuries():
    prepared = study(PLAIN | CONTACT, include_creoles=True, num_trees=5)
    assert set(used(prepared)) == {*PLAIN, *CONTACT}
    pairs = [find_clade(prepared, pair) for pair in (["English", "jama1262"], ["Russian", "russ1267"])]
    for forest, nodes in zip(prepared.trees.forests, locate_clades(pairs, prepared.trees), strict=True):
        assert forest.heights[0] - forest.depth[nodes] == pytest.approx([0.35, 0.25], abs=0.15)


def test_data_of_nearly_only_creoles_is_refused_with_two_ways_on():
    rows = CONTACT | {"Bislama": "x", "Sranan Tongo": "y", "Saramaccan": "x", "Afrikaans": "x", "Dutch": "y"}
    with refused("Of the 9 chosen languages .* 7 are creoles.*--include-creoles"):
        study(rows)
    assert "Caution: " in notes(study(rows, include_creoles=True, num_trees=1))
    assert set(used(study(rows, exclude="creoles", num_trees=1))) == {"Afrikaans", "Dutch"}


def test_the_paper_keeps_them():
    sample = Sample.read("uriel", 1)
    options = DataOptions(families=sample.options.families, states=sample.options.states, ambiguous="missing")
    usual = select(load_dataset(options), options)
    assert "Sango" in set(sample.selection.languages.name) - set(usual.languages.name)
