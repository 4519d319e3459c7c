"""Unrooted trees, and where they get their root."""

from pathlib import Path

import dendropy
import numpy as np
import pytest

from tests.formats.inputs import STATES, TREE, depths, notes, on_tree, refused, used, write
from ursprache.formats.trees.reader import read_trees
from ursprache.formats.trees.writer import newick
from ursprache.phylogeny.subtrees import root_at_midpoint

UNROOTED = "(A:1,B:2,(C:1,D:6):2);"
GERMANIC = {"English": "x", "Dutch": "y", "Swedish": "x", "Danish": "y"}


def undated(tree, data=STATES, **options):
    return on_tree(tree, data, unit="substitutions", **options)


@pytest.mark.parametrize("head", ["[&U] ", "#NEXUS begin trees; tree t = [&u] ", "begin trees; utree t = "])
def test_an_unrooted_tree_is_rooted_at_its_midpoint_with_a_caution(head):
    read = undated(head + UNROOTED)
    assert depths(read) == {"D": 5, "A B C": 1, "C": 2, "A B": 3, "A": 4, "B": 5, "A B C D": 0}
    assert "Caution: tree.nwk is marked as unrooted ([&U])" in notes(read)


@pytest.mark.parametrize("seed", range(20))
def test_the_midpoint_keeps_all_distances_and_halves_the_longest(seed):
    random = np.random.default_rng(seed)
    parts = [f"t{tip}" for tip in range(3 + seed)]
    while len(parts) > 1:
        joined = [
            parts.pop(random.integers(len(parts))) for _ in range(min(random.integers(2, 4), len(parts)))
        ]
        parts.append(f"({','.join(f'{part}:{random.integers(4)}' for part in joined)})")

    def distances(text):
        tree = dendropy.Tree.get(data=text, schema="newick", rooting="force-rooted")
        matrix, taxa = tree.phylogenetic_distance_matrix(), tree.taxon_namespace
        return {(a.label, b.label): matrix(a, b) for a in taxa for b in taxa}

    (sample,) = read_trees(Path(write("tree.nwk", f"{parts[0]};")))
    rooted, expected = root_at_midpoint(sample.trees[0]), distances(f"{parts[0]};")
    assert distances(newick(rooted, sample.labels)[0]) == expected
    assert rooted.heights[0] == max(expected.values()) / 2


@pytest.mark.parametrize(
    ("outgroup", "expected"),
    [("A", {"A": 0.5, "B C D": 0.5, "D": 8.5}), ("a,B", {"A B": 1, "C D": 1, "D": 7})],
)
def test_an_outgroup_places_the_root(outgroup, expected):
    read = undated(f"[&U] {UNROOTED}", outgroup=outgroup)
    assert expected.items() <= depths(read).items()
    assert "Caution" not in notes(read)


def test_an_outgroup_may_be_a_clade():
    read = undated(
        "(English:1,Swedish:1,(Danish:1,(Dutch:1,Irish:4):2):1);",
        GERMANIC | {"Irish": "x"},
        outgroup="Celtic",
    )
    assert depths(read)["Irish"] == depths(read)["Danish Dutch English Swedish"] == 2


def test_an_outgroup_of_another_family_roots_the_tree_and_is_dropped():
    tree = "[&U] (English:9,Dutch:1,(Finnish:1,(Swedish:1,Danish:1):1):1);"
    read = undated(tree, GERMANIC | {"Finnish": "x"}, outgroup="Finnish")
    assert used(read) == GERMANIC
    assert depths(read)["Dutch English"] == depths(read)["Danish Swedish"] == 1
    assert "Rooted tree.nwk on the branch to Finnish" in notes(read)


def test_a_name_inside_a_family_is_not_taken_for_a_stranger_of_that_name():
    # Glottolog's Yuki is Californian, and it spells the Tupian language Yuqui.
    others = ["Tapiete", "Guarayu", "Siriono", "Emerillon", "Tapirape"]
    tree = f"((Yuki:1,Siriono:1):1,{','.join(f'{name}:2' for name in others if name != 'Siriono')});"
    data = {"language": [*others, "stranger"], "glottocode": [""] * 5 + ["yuki1243"], "t": list("xyxyxy")}
    assert set(used(undated(tree, data))) == set(others)


def test_a_dated_tree_keeps_its_root():
    assert depths(on_tree(f"[&U] {UNROOTED}"))["D"] == 8
    with refused("--outgroup 'A' names no tip or clade of an undated tree"):
        on_tree(TREE, outgroup="A")


@pytest.mark.parametrize(("outgroup", "message"), [("Z", "names no tip"), ("A,B,C,D", "names every tip")])
def test_a_useless_outgroup_is_refused(outgroup, message):
    with refused(message):
        undated(UNROOTED, outgroup=outgroup)


def test_an_unmarked_tree_that_looks_unrooted_stays_and_is_pointed_out():
    read = undated(UNROOTED)
    assert depths(read)["D"] == 8
    assert "three branches at its root" in notes(read)
    assert "three branches" not in notes(undated("(A:2,B:2,(C:1,D:1):1);"))
