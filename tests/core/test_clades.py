"""A clade's name means that clade's ancestor, on generated and on supplied trees."""

import numpy as np
import pytest

from tests.formats.inputs import on_tree, refused, study, write
from tests.naive import random_forest
from ursprache.core.clades import Clade, are_exclusive, find_clade, locate_clades
from ursprache.core.forest import TreeSample
from ursprache.study.coded import coded_only

TREE = "(((English:1,Dutch:1):1.5,(Swedish:1,Danish:1):1.5):3.5,(Irish:3,Welsh:3):3,Polish:6);"


def ages(read, name):
    clade = find_clade(read, name)
    pairs = zip(read.trees.forests, locate_clades([clade], read.trees)[:, 0], strict=True)
    return np.array([forest.heights[clade.tree] - forest.depth[node] for forest, node in pairs])


def is_exclusive(read, name):
    clades = [find_clade(read, name)]
    return are_exclusive(clades, read.trees.forests[0], locate_clades(clades, read.trees)[0])[0]


@pytest.mark.parametrize("sampled", [["English"], ["English", "Dutch"], ["English", "Swedish"]])
def test_a_clade_has_its_age_whichever_of_its_languages_are_sampled(sampled):
    data = dict.fromkeys(sampled, "x") | {"Irish": "y"}
    assert ages(on_tree(TREE, data), "Germanic") == pytest.approx(2.5)
    assert ages(study(data, num_trees=5, ages="Germanic=2700"), "Germanic") == pytest.approx(2.7)


@pytest.mark.parametrize("name", ["Proto-Germanic", "proto germanic", "GERMANIC"])
def test_a_name_may_be_that_of_the_proto_language(name):
    read = study({"English": "x", "Irish": "y"}, num_trees=2, ages={name: 2700})
    assert find_clade(read, name).name == "Germanic"
    assert ages(read, name) == pytest.approx(2.7)


def test_an_age_with_a_deviation_varies():
    drawn = ages(
        study({"English": "x", "Irish": "y"}, num_trees=400, ages="Indo-European=9000+-500"), "Indo-European"
    )
    assert drawn.mean() == pytest.approx(9, abs=4 * 0.5 / 400**0.5)
    assert drawn.std() == pytest.approx(0.5, abs=4 * 0.5 / 800**0.5)


def test_the_ancestor_of_a_clade_with_one_tip_is_on_its_branch():
    data = {"English": "x", "Polish": "y"}
    assert ages(on_tree(TREE, data), "Slavic") == pytest.approx(2)
    assert ages(on_tree(TREE, data), "Anglic") == pytest.approx(0.5)


@pytest.mark.parametrize("label", ["West", "Proto-West", "Inner", "Outer"])
def test_inner_labels_name_ancestors_in_every_tree(label):
    trees = "(((A:1,B:1)Inner:1)West:1,C:3,D:3)Outer;(C:4,D:4,((B:2,A:2)Inner:0.5)West:1.5)Outer;"
    expected = {"Inner": [1, 2], "Outer": [3, 4]}.get(label, [2, 2.5])
    assert ages(on_tree(trees, {"A": "x", "C": "y"}), label) == pytest.approx(expected)


def test_inner_labels_survive_outgroups_inner_languages_and_grafting():
    tree = "((((English:1,Dutch:1)Coast:1,(Swedish:1,Danish:1)Norse:1)Top:4,Irish:6):3,Finnish:9);"
    data = {"English": "x", "Norse": "y", "Swedish": "y", "Irish": "y", "Hindi": "x"}
    read = study(data, trees=[write("tree.nwk", tree), "dated"], unit="millennia", num_trees=3)
    for label, age in {"Coast": 1, "Norse": 1, "Top": 2}.items():
        assert ages(read, label) == pytest.approx(age)


def test_tips_without_a_glottocode_do_not_break_a_clade():
    data = {"English": "x", "Dutch": "y", "Zzq": "x", "Irish": "y", "Welsh": "x"}
    assert is_exclusive(on_tree("(((English:1,Zzq:1):1,Dutch:2):3,Irish:5,Welsh:5);", data), "Germanic")
    assert not is_exclusive(on_tree("(((English:1,Welsh:1):1,Dutch:2):3,Irish:5,Zzq:5);", data), "Germanic")


def test_clades_are_found_beside_other_trees_and_among_coded_languages():
    data = {"English": "x", "Dutch": "?", "Irish": "y", "Polish": "?", "Finnish": "x", "Hungarian": "?"}
    files = [write("tree.nwk", "(Finnish:5,Hungarian:5);"), "dated"]
    read = study(data, trees=files, unit="millennia", num_trees=4, ages="Germanic=2700")
    assert ages(read, "Germanic") == pytest.approx(2.7)
    assert ages(coded_only(read), "Germanic") == pytest.approx(2.7)
    assert "Slavic" not in coded_only(read).trees.clades


def test_a_clade_above_the_root_is_not_taken_for_a_younger_one():
    data = {"English": "x", "Swedish": "y"}
    for read in study(data, families="Germanic", num_trees=2), on_tree(TREE, data, families="Germanic"):
        with refused("Indo-European is older than Germanic"):
            find_clade(read, "Indo-European")
    assert ages(on_tree(TREE, data), "Indo-European") == pytest.approx(6)


def test_latest_common_ancestors():
    random = np.random.default_rng(0)
    forest = random_forest(random, 80)
    paths = [[tip] for tip in forest.tips]
    for path in paths:
        while forest.parent[path[-1]] >= 0:
            path.append(forest.parent[path[-1]])
    clades = [Clade("", 0, tuple(random.choice(len(paths), 2 + k % 3, replace=False))) for k in range(300)]
    (nodes,) = locate_clades(clades, TreeSample((forest,), ("",), (1,), ("",)))
    exists = are_exclusive(clades, forest, nodes)
    for clade, node, is_clade in zip(clades, nodes, exists, strict=True):
        assert node == min(set.intersection(*(set(paths[row]) for row in clade.rows)))
        assert is_clade == (sum(node in path for path in paths) == len(clade.rows))
