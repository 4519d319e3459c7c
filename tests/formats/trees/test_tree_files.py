"""Newick and NEXUS as programs and people write them."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import dendropy
import pytest

from tests.formats.inputs import TREE, depths, notes, on_tree, refused, study, used, write
from ursprache.formats.trees.reader import read_trees
from ursprache.formats.trees.writer import newick, tip_labels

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


def numbers(read):
    return [depths(read, number)["A"] - 1 for number in range(len(read.trees))]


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
    read = on_tree(text, {f"t{tip}": "xy"[tip % 2] for tip in range(5000)}, unit="years")
    forest = read.trees.forests[0]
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
        (bytes(range(256)), "not text that can be read"),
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
    read = on_tree("((A:2,B:2):-0.03,(C:2,D:2):-0.01);")
    assert depths(read)["A"] == 2
    assert "Set 2 negative branches of tree.nwk to zero" in notes(read)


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
    read = on_tree("(A:1,B:1);(C:2,D:2);(A:3,B:3);(C:4,D:4);")
    assert [forest.heights.tolist() for forest in read.trees.forests] == [[1, 2], [3, 4]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_trees_may_have_any_encoding_of_a_table(encoding, pack):
    content = pack("(Guaraní:1,Xóõ:1,'Võro ’':1);\r\n".encode(encoding))
    assert read_trees(Path(write("tree.nwk", content)))[0].labels == ("Guaraní", "Võro ’", "Xóõ")


@pytest.mark.parametrize("start", ["", "#NEXUS\nbegin trees;\n"])
def test_a_last_tree_that_is_cut_off_anywhere_is_left_out(start):
    line = f"{'tree STATE_9 = ' if start else ''}((A[&rate=1]:1,'B':1):1,(C:1.5,D:1.5):0.5);\n"
    for end in range(1, len(line) - 2):
        (trees,) = read_trees(Path(write("run.trees", start + line * 2 + line[:end])))
        assert trees.available == 2
        assert trees.notes == ("The last tree of run.trees is cut off, and was left out.",)


def test_a_cut_leaves_whole_rounds_of_families():
    read = on_tree("(A:1,B:1);(C:2,D:2);(A:3,B:3);(C:4,D")
    assert [forest.heights.tolist() for forest in read.trees.forests] == [[1, 2]]


def test_an_open_quotation_in_the_middle_is_no_cut():
    with refused("a quotation mark is never closed"):
        on_tree(f"{TREE}\n(('A:1,B:1):1,C:1,D:1);\n{TREE}")


def chain(heights, name="STATE_{}"):
    trees = (f"tree {name.format(n)} = (A:{h},B:{h},C:{h},D:{h});" for n, h in enumerate(heights))
    return f"#NEXUS begin trees; {' '.join(trees)} end;"


@pytest.mark.parametrize("name", ["STATE_{}", "gen.{}"])
def test_the_unsettled_start_of_a_chain_is_left_out(name):
    settled = [5, 6, 7] * 6
    read = on_tree(chain([900, 20, *settled], name))
    assert [forest.heights[0] for forest in read.trees.forests] == settled
    assert "Left out 2 early trees" in notes(read)


def test_a_burn_in_of_the_users_own_is_respected():
    assert len(on_tree(chain([900, 20, *[5, 6, 7] * 6]), burn_in=1).trees) == 19


def test_lengths_of_mrbayes_are_divided_by_each_trees_clock_rate():
    read = on_tree(
        "#NEXUS begin trees;"
        "tree gen.100[&B Igrbrlens{all}] = [&R] [&clockrate=1.0e-01] (A:0.25[&B Igrbrlens{all} 0.3],B:0.25);"
        "tree gen.200[&B Igrbrlens{all}] = [&R] [&clockrate=0.2] (A:0.6,B:0.6); end;"
    )
    assert [forest.heights[0] for forest in read.trees.forests] == pytest.approx([2.5, 3])
    assert "by its clock rate" in notes(read)


@pytest.mark.parametrize("given", ["study", "study/posterior.trees"])
def test_taxa_csv_gives_tips_their_glottocodes(given):
    write("study/posterior.trees", "(T1:1,T2:1);(T1:2,T2:2);")
    write("study/summary.trees", "(T1:9,T2:9);")
    write("study/taxa.csv", "taxon,glottocode,soc_ids\nT1,iris1253,a\nT2,wels1247,\n")
    read = study({"Irish": "x", "Welsh": "y"}, trees=given, unit="millennia")
    assert used(read) == {"Irish": "x", "Welsh": "y"}
    assert (read.trees.origins, len(read.trees)) == (("study/posterior.trees",), 2)
    assert "taxa.csv gave Glottocodes to 2 tips" in notes(read)


@pytest.mark.parametrize("scaling", ["arbitrary", "none", "change"])
def test_a_phlorest_dataset_without_a_scale_is_undated(scaling):
    terms = "http://cldf.clld.org/v1.0/terms.rdf#"
    tables = {
        "TreeTable": ("ID,Tree_Type,Tree_Branch_Length_Unit,Media_ID", "summary,summary,,summary"),
        "MediaTable": ("ID,Download_URL", "summary,file:///summary.trees"),
        "LanguageTable": ("ID", "A"),
    }
    described = [
        {
            "url": Path(write(f"set/cldf/{name}.csv", f"{header}\n{row}\n")).name,
            "dc:conformsTo": terms + name,
            "tableSchema": {"columns": [{"name": title} for title in header.split(",")]},
        }
        for name, (header, row) in tables.items()
    ]
    metadata = {"dc:conformsTo": f"{terms}Generic", "dc:subject": {"scaling": scaling}, "tables": described}
    write("set/cldf/Generic-metadata.json", json.dumps(metadata))
    write("set/cldf/summary.trees", TREE)
    assert not study(trees="set").trees.dated


def test_names_are_written_as_distinct_words_without_quotation_marks():
    names = ["Ge'ez", "Old English", "Old_English", "Greek (Modern)", "Māori", "Sami, North"]
    words = ["Ge’ez", "Old_English_", "Old_English", "Greek_Modern", "Māori", "Sami_North"]
    assert tip_labels(names) == words
    (star,) = read_trees(Path(write("tree.nwk", "(a:1,b:1,c:1,d:1,e:1,f:1);")))
    assert newick(star.trees[0], words) == [f"({':1,'.join(words)}:1);"]
    assert tip_labels(["a'b(c)", "=1+1"]) == ["a'b(c)", "=1+1"]
