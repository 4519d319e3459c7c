"""Which row goes on which tip, what the root is called, and how that is told."""

import itertools

import pytest

from tests.formats.inputs import STATES, TREE, depths, fates, notes, on_tree, refused, study, used, write

GERMANIC = {"English": "x", "Dutch": "y", "Swedish": "x", "Danish": "y"}
GERMANIC_TREE = "((English:1,Dutch:1):1,(Swedish:1,Danish:1):1)"


def tips(study):
    return {label: fate.tip for label, fate in fates(study).items() if fate.status != "dropped"}


def test_case_accents_and_underscores_do_not_matter():
    read = on_tree("(Maori:1,Old_Irish:1,Xoo:1);", {"maori": "x", "Old Irish": "y", "Xóõ": "x"})
    assert tips(read) == {"maori": "Maori", "Old Irish": "Old_Irish", "Xóõ": "Xoo"}


def test_a_loose_match_must_be_unambiguous():
    read = on_tree("(A:1,B:1,Zzq_a:1,zzqa:1);", {"A": "x", "B": "y", "Zzq a": "x"})
    assert tips(read) == {"A": "A", "B": "B"}


@pytest.mark.parametrize(
    "labels",
    [("stan1293", "dutc1256"), ("eng", "nld"), ("English", "Dutch"), ("En [stan1293]", "Nl_dutc1256")],
)
@pytest.mark.parametrize("rows", [("stan1293", "dutc1256"), ("eng", "nld"), ("English", "Dutch")])
def test_glottocodes_iso_codes_and_names_find_each_other(labels, rows):
    read = on_tree("('{}':1,'{}':1);".format(*labels), dict(zip(rows, "xy", strict=True)))
    assert tips(read) == dict(zip(rows, labels, strict=True))


def test_what_stays_unmatched_is_listed_for_both_sides_with_near_names():
    read = on_tree("(A:1,B:1,Qwertish:1,Zzz:1);", {"A": "x", "B": "y", "Qwertisch": "x"})
    assert "Unmatched rows: Qwertisch (near Qwertish)." in read.notes
    assert "Unmatched tips: Qwertish (near Qwertisch), Zzz." in read.notes
    assert set(fates(read, "tip")) == {"Qwertish", "Zzz"}


def test_no_match_at_all_is_an_error():
    with refused("No tip of tree.nwk matches.*Tips: A, B, C, D. Languages: E, F"):
        on_tree(TREE, {"E": "x", "F": "y"})


def test_no_match_names_the_column_that_was_read_and_the_remedies():
    with refused("from the column 'Site'.*title it 'language'.*taxa.csv"):
        on_tree(TREE, write("table.csv", "Site,Sample,t\nE,A,x\nF,B,y\n"), trait="t")


GLOTTOLOG_TREE = (
    "(('Old Czech [oldc1253]':1,Moravian:1)'Czech [czec1258][ces]-l-':1,"
    "('Manx English [manx1244]':1)'English [stan1293][eng]-l-':2,'Manx [manx1243][glv]-l-':3);"
)


def test_a_row_whose_glottocode_labels_an_inner_node_is_that_node():
    read = on_tree(GLOTTOLOG_TREE, {"czec1258": "x", "sing1272": "y", "manx1243": "y"})
    assert depths(read) == {"czec1258": 1, "sing1272": 2, "manx1243": 3, "czec1258 manx1243 sing1272": 0}


def test_a_language_at_an_inner_node_is_the_ancestor_of_the_tips_below():
    data = {"French": "x", "Italian": "x", "Latin": "y", "Irish": "y"}
    depth = depths(on_tree("((French:2,Italian:2)Latin:3,Irish:5);" * 2, data), 1)
    assert depth["Latin"] == depth["French Italian Latin"] == 3


def test_a_dialect_finds_its_language():
    read = on_tree("(stan1293:1,dutc1256:1);", {"sing1272": "x", "dutc1256": "y"})
    assert fates(read)["sing1272"].tip == "stan1293"


def test_a_language_wins_over_its_dialect_in_any_order():
    for rows in itertools.permutations([("sing1272", "y"), ("stan1293", "x"), ("dutc1256", "y")]):
        read = on_tree("(stan1293:1,dutc1256:1);", dict(rows))
        assert used(read) == {"dutc1256": "y", "stan1293": "x"}
        assert "went to English" in fates(read)["sing1272"].reason


def test_rows_that_disagree_give_either_value_in_any_order():
    for rows in itertools.permutations(["A,x\n", "A,y\n", "B,z\n"]):
        read = on_tree(TREE, write("table.csv", "language,trait\n" + "".join(rows)))
        assert used(read) == {"A": "x|y", "B": "z"}
        assert [fate.status for fate in read.fates if fate.language == "A"] == ["dropped", "used"]


def test_an_observation_counts_once_when_tips_share_a_glottocode():
    for labels in itertools.permutations(["US_stan1293:1", "UK_stan1293:1", "dutc1256:1"]):
        read = on_tree(f"({','.join(labels)});", {"stan1293": "x", "dutc1256": "y"})
        assert tips(read) == {"stan1293": "UK_stan1293", "dutc1256": "dutc1256"}
        assert "counts once" in fates(read, "tip")["US_stan1293"].reason


def test_rows_without_a_value_stay_to_be_predicted():
    read = on_tree(TREE, STATES | {"C": "?"})
    assert fates(read)["C"].status == "predicted"
    assert read.notes[0] == "Used 3 of 4 languages in the table; 1 without a value will be predicted."


def test_pruning_never_moves_the_root():
    assert depths(on_tree(TREE, {"A": "x", "B": "y"})) == {"A": 2, "B": 2, "A B": 1}


def test_the_root_is_named_by_family_column_then_glottolog_then_file():
    with_family = {"language": list(GERMANIC), "family": ["Ours"] * 4, "trait": list("xyxy")}
    assert on_tree(GERMANIC_TREE, with_family).trees.names == ("Ours",)
    assert on_tree(GERMANIC_TREE, GERMANIC).trees.names == ("Northwest Germanic",)
    assert on_tree(TREE, name="mine.trees").trees.names == ("mine",)


def test_a_root_above_the_first_split_is_not_called_by_the_clade_below_it():
    tree = f"({GERMANIC_TREE}:4);"
    assert on_tree(tree, GERMANIC).trees.names == ("Pre-Northwest Germanic",)
    assert on_tree(tree, GERMANIC, name="Indo-European.nwk").trees.names == ("Indo-European",)


def test_chosen_families_cut_their_part_out_of_a_tree():
    tree = f"(({GERMANIC_TREE}:2,(Polish:1,Czech:1):3):2,Hindi:6);"
    data = GERMANIC | {"Polish": "x", "Czech": "y", "Hindi": "x"}
    for families, height in (["Germanic"], 2), (["Germanic", "Slavic"], 4):
        read = on_tree(tree, data, families=families)
        assert (read.trees.names, depths(read)["English"]) == (("+".join(families),), height)


def test_outgroups_are_dropped_and_told_unless_kept():
    tree, data = f"({GERMANIC_TREE}:7,Finnish:9);", GERMANIC | {"Finnish": "x"}
    read = on_tree(tree, data)
    assert used(read) == GERMANIC
    assert depths(read)["English"] == 2
    assert "Dropped 1 outgroup from tree.nwk: Finnish. --keep-outgroups" in notes(read)
    assert depths(on_tree(tree, data, keep_outgroups=True))["Finnish"] == 9


def test_a_tree_that_spans_families_keeps_them_apart():
    data = GERMANIC | {"Finnish": "x", "Estonian": "y", "Hungarian": "x"}
    read = on_tree(f"({GERMANIC_TREE}:7,((Finnish:1,Estonian:1):3,Hungarian:4):5);", data)
    assert len(read.trees.names) == 1
    assert {name: len(rows) for name, rows in read.languages.by_family().items()} == {
        "Indo-European": 4,
        "Uralic": 3,
    }


def test_a_method_builds_the_families_that_files_do_not_touch():
    data = GERMANIC | {"Finnish": "x", "Hungarian": "y", "Hindi": "x"}
    files = [write("tree.nwk", GERMANIC_TREE)]
    assert used(study(data, trees=files, unit="millennia")) == GERMANIC
    mixed = study(data, trees=[*files, "dated"], unit="millennia", num_trees=3)
    assert (mixed.trees.origins, mixed.trees.distinct) == (("tree.nwk", "dated"), (3, 3))
    assert used(mixed) == GERMANIC | {"Finnish": "x", "Hungarian": "y", "Hindi": "x"}


def test_two_files_for_one_family_are_refused():
    with refused("already on an earlier tree"):
        study(trees=[write("one.nwk", TREE), write("two.nwk", TREE)], unit="millennia")


def test_a_misspelt_file_or_method_gets_a_suggestion():
    write("sample.trees", TREE)
    with refused("Did you mean 'sample.trees'"):
        study(trees="sample.tree")
    with refused("Did you mean 'combination'"):
        study(trees="combinaton")
