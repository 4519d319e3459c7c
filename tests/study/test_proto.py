"""Rows that are proto-languages."""

import numpy as np
import pytest

from tests.formats.inputs import fates, notes, on_tree, study, used, write
from ursprache import fit
from ursprache.core.clades import find_clade, locate_clades
from ursprache.core.data_options import DataOptions
from ursprache.study.account import NO_NODE
from ursprache.study.prepare import load_dataset, select

LIVING = {"English": "x", "German": "x", "Swedish": "x", "French": "x", "Spanish": "y", "Russian": "y"}
TREE = "(((English:1,German:1):1,Swedish:2):3,((French:1,Spanish:1):3,Russian:4):1);"
QUICK = {"num_trees": 3, "draws": 100, "workers": 1}


def protos(prepared):
    return {prepared.languages.label[row] for row in np.flatnonzero(prepared.languages.is_proto)}


def assert_at_node(prepared, label, clade):
    row = prepared.languages.label.index(label)
    nodes = locate_clades([find_clade(prepared, clade)], prepared.trees)[:, 0]
    for forest, node in zip(prepared.trees.forests, nodes, strict=True):
        tip = forest.tips_by_language[row]
        assert forest.parent[tip] == node
        assert 0 < forest.time[tip] < 0.002
    assert prepared.languages.is_proto[row]
    assert np.isnan(prepared.languages.latitude[row])


@pytest.mark.parametrize("method", ["dated", "genetic"])
@pytest.mark.parametrize("label", ["Proto-Germanic", "proto_germanic", "ProtoGermanic", "germ1287"])
def test_a_proto_language_hangs_from_its_clade_and_changes_no_other_branch(label, method):
    with_row, without = (study(data, trees=method, num_trees=4) for data in (LIVING | {label: "y"}, LIVING))
    assert_at_node(with_row, label, "Germanic")
    for forest, plain in zip(with_row.trees.forests, without.trees.forests, strict=True):
        others = forest.language != with_row.languages.label.index(label)
        assert forest.length[others].tolist() == plain.length.tolist()
    assert with_row.present == without.present
    assert "taken as evidence about their clades' ancestors" in notes(with_row)


def test_proto_languages_need_no_descendants():
    rows = {"Proto-Germanic": "x", "Proto-West-Slavic": "y", "Proto-Slavic": "x", "Proto-Indo-European": "x"}
    prepared = study(rows, num_trees=20)
    for label in rows:
        assert_at_node(prepared, label, label)
    years = dict(zip(prepared.languages.label, prepared.languages.years_ago, strict=True))
    assert 500 < years["Proto-West-Slavic"] < years["Proto-Slavic"] < 2500 < years["Proto-Indo-European"]


def test_on_a_supplied_tree_the_clade_is_found_or_the_row_is_dropped():
    prepared = on_tree(TREE, LIVING | {"Proto-Germanic": "y", "Proto-Celtic": "x", "Proto-Nonsense": "x"})
    assert_at_node(prepared, "Proto-Germanic", "Germanic")
    assert prepared.languages.years_ago[prepared.languages.is_proto].tolist() == [2000]
    assert [fates(prepared)[label].reason for label in ("Proto-Celtic", "Proto-Nonsense")] == [NO_NODE] * 2
    assert "no node for these proto-languages: Proto-Celtic, Proto-Nonsense" in notes(prepared)


def test_a_proto_language_is_grafted_with_its_clade():
    prepared = study(
        LIVING | {"Proto-Celtic": "x"}, trees=[write("t.nwk", TREE), "dated"], unit="millennia", num_trees=5
    )
    assert_at_node(prepared, "Proto-Celtic", "Celtic")


def test_a_tip_or_an_inner_label_of_the_users_tree_places_it():
    rows = {"A": "x", "B": "y", "C": "x", "Proto-AB": "y", "Proto-Other": "x"}
    prepared = on_tree("((A:1,B:1)AB:2,(C:2,Proto-Other:0.5):1);", rows)
    assert_at_node(prepared, "Proto-AB", "AB")
    forest = prepared.trees.forests[0]
    assert forest.time[forest.tips_by_language[prepared.languages.label.index("Proto-Other")]] == 0.5
    assert protos(prepared) == {"Proto-AB", "Proto-Other"}


def test_choosing_a_clade_keeps_its_own_ancestor_only():
    rows = LIVING | {"Proto-Germanic": "y", "Proto-Indo-European": "y"}
    assert protos(study(rows, families="Germanic", num_trees=1)) == {"Proto-Germanic"}


def test_a_living_cluster_is_no_proto_language():
    rows = [
        *("Arabic,arab1395,x", "Maltese,malt1254,y", "Egyptian Arabic,egyp1253,x", "Quechua,quec1387,y"),
        *("Sorbian,sorb1249,x", "Upper Sorbian,uppe1395,y", "Lower Sorbian,lowe1385,x"),
        *("Cree,cree1272,x", "Plains Cree,plai1258,y", "Swampy Cree,swam1239,x"),
    ]
    prepared = study(write("t.csv", "\n".join(["language,glottocode,trait", *rows])), num_trees=1)
    assert not protos(prepared)
    assert "count as living languages: Arabic, Cree, Quechua, Sorbian." in notes(prepared)


@pytest.mark.parametrize("data", ["uriel", "grambank", "wals", "wals-2011"])
def test_the_only_proto_languages_of_the_databases_are_four_of_oceanic(data, shared_data):
    options = DataOptions(data=data, trait="GB020" if data == "grambank" else ())
    oceanic = set() if "wals" in data else {"ocea1241", "cent2060", "poly1242", "east2449"}
    assert set(select(load_dataset(options), options).protos) == oceanic


def test_the_row_decides_its_ancestor_unless_it_is_hidden():
    rows = LIVING | {"Proto-Germanic": "y"}
    assert fit(data=rows, contact=True, **QUICK).ancestor("Germanic").probabilities["y"] > 0.99
    hidden = fit(data=rows, hide_proto_languages=True, contact=True, **QUICK)
    ancestor = hidden.ancestor("Germanic").probabilities["y"]
    assert ancestor < 0.5
    assert hidden.predictions.loc["Proto-Germanic", "y"] == pytest.approx(ancestor, abs=0.005)
    fate = fates(hidden.study)["Proto-Germanic"]
    assert (used(hidden.study)["Proto-Germanic"], fate.status, fate.value) == ("?", "predicted", "y")


def test_contradictions_are_possible():
    rows = LIVING | {"Proto-Germanic": "y", "germ1287": "x", "Proto-Romance": "y"}
    result = fit(data=rows, known="Romance=x", **QUICK)
    assert result.ancestor("Romance").probabilities["x"] == pytest.approx(1)
    assert 0.05 < result.ancestor("Germanic").probabilities["y"] < 0.95


def test_an_ancestor_of_proto_languages_only_has_its_true_age():
    rows = {"Proto-Germanic": "x", "Proto-Slavic": "y"}
    assert fit(data=rows, ages="Indo-European=6000", **QUICK).families["age"].iloc[0] == pytest.approx(
        6000, 0.05
    )
