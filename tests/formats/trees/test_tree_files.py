"""Newick and NEXUS as programs and people write them."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import dendropy
import pytest

from tests.formats.inputs import TREE, depths, notes, on_tree, refused, write
from ursprache.formats.trees.reader import read_trees

DEPTHS = {"A": 2, "B": 2, "C": 2, "D": 2, "A B": 1, "C D": 0.5, "A B C D": 0}
NUMBERED = "((1:1,2:1):1,(7:1.5,4:1.5):0.5);"
SPELLINGS = {
    "plain": TREE,
    "no semicolon": TREE[:-1],
    "spaces and line ends": "(\r\n (A : 1 , B : 1) : 1,\r\n\t(C:1.5,\rD:1.5):0.5\r\n) ;\r\n\r\n",
    "byte-order mark": f"\ufeff{TREE}",
    "exponents": "((A:1000E-3,B:1e0):+1.,(C:.15E+1,D:1.5):5e-1);",
    "inner labels": "((A:1,B:1)100:1,(C:1.5,D:1.5)100:0.5)root:9;",
    "one-child node": "(((A:0.25):0.75,B:1):1,(C:1.5,D:1.5):0.5);",
    "comments": "[&R] ((A[&a={1,2},b='(;']:1,B:[&rate=1,c={0.1,{2}}]1):1[x],(C:1.5,D[a[b]]:1.5)[&p=1]:0.5);",
    "no table": f"#NEXUS\nbegin trees;\ntree one = [&R] {TREE}\nend;",
    "keys with gaps": f"#NEXUS\nBEGIN TREES;\nTRANSLATE\n1 A,\n2 B,\n7 C,\n4 D\n;\nTREE t = {NUMBERED}\nEND;",
    "table on one line": f"#nexus begin trees; translate 1 A,2 'B',7 C,4 D; tree * t [&lnP=-1.5] ={NUMBERED}",
    "numbered taxa": "#NEXUS begin taxa; taxlabels A B D C; end; begin trees;"
    'tree t = ((1:1,2:1):1,(4:1.5,3:1.5):0.5); end; begin figtree; set a.b="c;d"; end;',
}


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/sample.trees", content)
        archive.writestr("__MACOSX/folder/._sample.trees", "")
    return buffer.getvalue()


def numbered_sample(count):
    """Trees whose number can be read off the depth of A."""
    return "".join(f"((A:{number},B:1):1,(C:1.5,D:1.5):0.5);\n" for number in range(count))


def numbers(study):
    return [depths(study, number)["A"] - 1 for number in range(len(study.trees))]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_tree(spelling):
    assert depths(on_tree(SPELLINGS[spelling])) == DEPTHS


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_packed_files_are_read_and_cut_ones_refused(pack):
    packed = pack(SPELLINGS["keys with gaps"].encode())
    assert depths(on_tree(packed)) == DEPTHS
    with refused("cut short or damaged"):
        on_tree(packed[:-12])


def test_labels_are_kept_exactly():
    text = "('Old Irish':1,'Māori':1,'Ge''ez':1,'English [stan1293]':1,Old_Norse:1,K'iche':1,'a:b,(c);':1);"
    (trees,) = read_trees(Path(write("tree.nwk", text)))
    expected = {"Old Irish", "Māori", "Ge'ez", "English [stan1293]", "Old_Norse", "K'iche'", "a:b,(c);"}
    assert set(trees.labels) == expected


def test_a_published_tree_agrees_with_dendropy(shared_data):
    path = shared_data / "phlorest/bouckaert_et_al2012/cldf/summary.trees"
    (trees,) = read_trees(path)
    tree = trees.trees[0]
    ours = {trees.labels[tree.language[tip]]: tree.depth[tip] for tip in tree.tips}
    oracle = dendropy.Tree.get(path=path, schema="nexus", preserve_underscores=True)
    oracle.seed_node.edge.length = 0
    assert ours == pytest.approx({tip.taxon.label: tip.distance_from_root() for tip in oracle.leaf_nodes()})


def test_a_ladder_of_5000_tips_is_read():
    text = "(" * 4999 + "t0:1" + "".join(f",t{tip}:{tip}):1" for tip in range(1, 5000))
    study = on_tree(text, {f"t{tip}": "xy"[tip % 2] for tip in range(5000)}, unit="years")
    forest = study.trees.forests[0]
    assert len(forest) == 9999
    assert forest.depth[forest.tips] == pytest.approx(4.999)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((A,B),(C,D));", "no length for its branches"),
        ("((A:1,B:1),(C:1,D:1):1);", "no length for the branch above A, B"),
        ("(A:1,\n (B:1,(C:1,D:1):1;", r"line 2, column 2: a bracket \( is never closed"),
        ("(A:1,B:1):1,(C:1,D:1));", "line 1, column 12: an unbalanced bracket"),
        ("(A:1,'B:1,C:1);", "column 6: a quotation mark is never closed"),
        ("(A:1,B[&x:1,C:1);", r"column 7: a comment \[ is never closed"),
        ("(A:1,B:one);", "'one' is no branch length"),
        (TREE.encode("utf-16"), "not UTF-8 text"),
        ("(A:1,5,B:1,5,C:1,5);", "decimal commas"),
        ("(A:1e308,(B:1e308,C:1):1e308);", "too long"),
        ("(A:1,A:1,B:1);", "several tips with one label: A"),
        ("(A:1,,B:1);", "a tip without a label"),
        (f"{TREE[:-1]}\n{TREE}", "line 2, column 1: .* semicolon missing"),
        (f"{TREE}\n(A:1,B:1,C:1,E:1);", "tree 2 differs in its tips .*: D, E"),
        ("#NEXUS\nbegin trees; translate 1 A, 1 B; tree t = (1:1,2:1);", "TRANSLATE must give one label"),
        ("language,order\nA,x\n", "no Newick or NEXUS tree"),
        ("", "holds no tree"),
    ],
)
def test_faults_are_named_with_their_place(text, message):
    with refused(message):
        on_tree(text)


def test_small_negative_branches_become_zero_and_are_counted():
    study = on_tree("((A:2,B:2):-0.03,(C:2,D:2):-0.01);")
    assert depths(study)["A"] == 2
    assert "Set 2 negative branches of tree.nwk to zero" in notes(study)


def test_a_large_negative_branch_is_named():
    with refused("tree 2: the branch above C, D has the negative length -0.05"):
        on_tree(f"{TREE}\n((A:1,B:1):1,(C:2,D:2):-0.05);")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, list(range(20))),
        ({"burn_in": 15}, [15, 16, 17, 18, 19]),
        ({"burn_in": 0.5, "thin": 4}, [10, 14, 18]),
        ({"num_trees": 4}, [2, 7, 12, 17]),
        ({"num_trees": 2, "burn_in": 12}, [14, 18]),
    ],
)
def test_burn_in_and_thinning_choose_evenly(options, expected):
    assert numbers(on_tree(numbered_sample(20), **options)) == expected


def test_a_burn_in_must_leave_a_tree():
    with refused("leaves none of the 20 trees"):
        on_tree(numbered_sample(20), burn_in=20)


def test_families_may_take_turns_in_one_file():
    study = on_tree("(A:1,B:1);(C:2,D:2);(A:3,B:3);(C:4,D:4);")
    assert [forest.heights.tolist() for forest in study.trees.forests] == [[1, 2], [3, 4]]
