"""Which row goes on which tip, what the root is called, and how that is told."""

import itertools

import pytest

from tests.formats.inputs import STATES, TREE, depths, fates, notes, on_tree, refused, study, used, write

GERMANIC = {"English": "x", "Dutch": "y", "Swedish": "x", "Danish": "y"}
GERMANIC_TREE = "((English:1,Dutch:1):1,(Swedish:1,Danish:1):1)"


def tips(study):
    return {label: fate.tip for label, fate in fates(study).items() if fate.status != "dropped"}


def test_case_accents_and_underscores_do_not_matter():
    found = on_tree("(Maori:1,Old_Irish:1,Xoo:1);", {"maori": "x", "Old Irish": "y", "Xóõ": "x"})
    assert tips(found) == {"maori": "Maori", "Old Irish": "Old_Irish", "Xóõ": "Xoo"}


def test_a_loose_match_must_be_unambiguous():
    found = on_tree("(A:1,B:1,Zzq_a:1,zzqa:1);", {"A": "x", "B": "y", "Zzq a": "x"})
    assert tips(found) == {"A": "A", "B": "B"}


@pytest.mark.parametrize(
    "labels",
    [("stan1293", "dutc1256"), ("eng", "nld"), ("English", "Dutch"), ("En [stan1293]", "Nl_dutc1256")],
)
@pytest.mark.parametrize("rows", [("stan1293", "dutc1256"), ("eng", "nld"), ("English", "Dutch")])
def test_glottocodes_iso_codes_and_names_find_each_other(labels, rows):
    found = on_tree("('{}':1,'{}':1);".format(*labels), dict(zip(rows, "xy", strict=True)))
    assert tips(found) == dict(zip(rows, labels, strict=True))


def test_what_stays_unmatched_is_listed_for_both_sides_with_near_names():
    found = on_tree("(A:1,B:1,Qwertish:1,Zzz:1);", {"A": "x", "B": "y", "Qwertisch": "x"})
    assert "Unmatched rows: Qwertisch (near Qwertish)." in found.notes
    assert "Unmatched tips: Qwertish (near Qwertisch), Zzz." in found.notes
    assert set(fates(found, "tip")) == {"Qwertish", "Zzz"}


def test_no_match_at_all_is_an_error():
    with refused("No tip of tree.nwk matches.*Tips: A, B, C, D. Languages: E, F"):
        on_tree(TREE, {"E": "x", "F": "y"})


def test_a_dialect_finds_its_language():
    found = on_tree("(stan1293:1,dutc1256:1);", {"sing1272": "x", "dutc1256": "y"})
    assert fates(found)["sing1272"].tip == "stan1293"


def test_a_language_wins_over_its_dialect_in_any_order():
    for rows in itertools.permutations([("sing1272", "y"), ("stan1293", "x"), ("dutc1256", "y")]):
        found = on_tree("(stan1293:1,dutc1256:1);", dict(rows))
        assert used(found) == {"dutc1256": "y", "stan1293": "x"}
        assert "went to stan1293" in fates(found)["sing1272"].reason


def test_rows_that_disagree_give_either_value_in_any_order():
    for rows in itertools.permutations(["A,x\n", "A,y\n", "B,z\n"]):
        found = on_tree(TREE, write("table.csv", "language,trait\n" + "".join(rows)))
        assert used(found) == {"A": "x|y", "B": "z"}
        assert [fate.status for fate in found.fates if fate.language == "A"] == ["dropped", "used"]


def test_an_observation_counts_once_when_tips_share_a_glottocode():
    for labels in itertools.permutations(["US_stan1293:1", "UK_stan1293:1", "dutc1256:1"]):
        found = on_tree(f"({','.join(labels)});", {"stan1293": "x", "dutc1256": "y"})
        assert tips(found) == {"stan1293": "UK_stan1293", "dutc1256": "dutc1256"}
        assert "counts once" in fates(found, "tip")["US_stan1293"].reason


def test_rows_without_a_value_stay_to_be_predicted():
    found = on_tree(TREE, STATES | {"C": "?"})
    assert fates(found)["C"].status == "predicted"
    assert found.notes[0] == "Used 3 of 4 languages in the table; 1 without a value will be predicted."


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
        found = on_tree(tree, data, families=families)
        assert (found.trees.names, depths(found)["English"]) == (("+".join(families),), height)


def test_outgroups_are_dropped_and_told_unless_kept():
    tree, data = f"({GERMANIC_TREE}:7,Finnish:9);", GERMANIC | {"Finnish": "x"}
    found = on_tree(tree, data)
    assert used(found) == GERMANIC
    assert depths(found)["English"] == 2
    assert "Dropped 1 outgroup from tree.nwk: Finnish. --keep-outgroups" in notes(found)
    assert depths(on_tree(tree, data, keep_outgroups=True))["Finnish"] == 9


def test_a_tree_that_spans_families_keeps_them_apart():
    data = GERMANIC | {"Finnish": "x", "Estonian": "y", "Hungarian": "x"}
    found = on_tree(f"({GERMANIC_TREE}:7,((Finnish:1,Estonian:1):3,Hungarian:4):5);", data)
    assert len(found.trees.names) == 1
    assert {name: len(rows) for name, rows in found.languages.by_family().items()} == {
        "Indo-European": 4,
        "Uralic": 3,
    }


def test_a_method_builds_the_families_that_files_do_not_touch():
    data = GERMANIC | {"Finnish": "x", "Hungarian": "y", "Hindi": "x"}
    files = [write("tree.nwk", GERMANIC_TREE)]
    assert used(study(data, trees=files, unit="millennia")) == GERMANIC
    mixed = study(data, trees=[*files, "dated"], unit="millennia", num_trees=3)
    assert (mixed.trees.origins, mixed.trees.distinct) == (("tree.nwk", "dated"), (1, 3))
    assert used(mixed) == GERMANIC | {"Finnish": "x", "Hungarian": "y"}
    assert fates(mixed)["Hindi"].status == "dropped"


def test_two_files_for_one_family_are_refused():
    with refused("already on an earlier tree"):
        study(trees=[write("one.nwk", TREE), write("two.nwk", TREE)], unit="millennia")


def test_a_misspelt_file_or_method_gets_a_suggestion():
    write("sample.trees", TREE)
    with refused("Did you mean 'sample.trees'"):
        study(trees="sample.tree")
    with refused("Did you mean 'combination'"):
        study(trees="combinaton")
