"""A family's other languages are attached to its supplied tree."""

import itertools

import numpy as np
import pytest

from tests.formats.inputs import fates, notes, refused, study, used, write
from ursprache.core.clades import are_exclusive, find_clade, locate_clades
from ursprache.core.forest import path_sums
from ursprache.phylogeny.subtrees import count_below

TREE = "(((English:1.5,Dutch:1.5):1,(Swedish:1,Danish:1):1.5):3,((Polish:1,Czech:1):0.5,Russian:1.5):4);"
TIPS = ["English", "Dutch", "Swedish", "Danish", "Polish", "Czech", "Russian"]
OTHERS = [
    "Afrikaans",
    "Icelandic",
    "Slovak",
    "Bulgarian",
    "Lithuanian",
    "Irish",
    "Welsh",
    "Hittite",
    "Gothic",
]


def grafted(names, trees=(TREE,), **options):
    files = [write(f"tree{number}.nwk", tree) for number, tree in enumerate(trees)]
    data = {name: "xy"[row % 2] for row, name in enumerate(names)}
    return study(data, trees=[*files, "dated"], **{"unit": "millennia", "num_trees": 12, **options})


def partings(read, number=0):
    """The age at which each two languages part, with the languages' own ages on the diagonal."""
    forest, size = read.trees.forests[number], len(read.languages)
    above = [count_below(forest, np.arange(size) == row) > 0 for row in range(size)]
    depths = [path_sums(forest.parent, forest.time * path)[forest.tips_by_language] for path in above]
    return forest.heights[0] - np.array(depths)


def parting(read, one, other):
    rows = read.languages.label.index(one), read.languages.label.index(other)
    return np.array([partings(read, number)[rows] for number in range(len(read.trees))])


def ages_of(read, name):
    nodes = locate_clades([find_clade(read, name)], read.trees)[:, 0]
    return np.array([f.heights[0] - f.depth[node] for f, node in zip(read.trees.forests, nodes, strict=True)])


def test_no_language_is_dropped_and_the_published_ages_stay():
    alone, read = grafted(TIPS), grafted(TIPS + OTHERS)
    assert set(used(read)) == {*TIPS, *OTHERS}
    assert fates(read)["Irish"].reason == "placed by its classification"
    assert "Grafted 9 languages onto tree0.nwk" in notes(read)
    rows = [read.languages.label.index(name) for name in alone.languages.label]
    for number, forest in enumerate(read.trees.forests):
        assert forest.time.min() >= 0
        assert (forest.parent[:-1] > np.arange(len(forest) - 1)).all()
        ages = partings(read, number)
        assert ages[np.ix_(rows, rows)] == pytest.approx(partings(alone), abs=1e-6)
        assert ages.diagonal() == pytest.approx(read.languages.years_ago / 1000, abs=1e-6)


def test_every_clade_of_the_classification_is_kept():
    read = grafted(TIPS + OTHERS)
    clades = [find_clade(read, name) for name in sorted(set().union(*read.languages.lineage))]
    for forest, nodes in zip(read.trees.forests, locate_clades(clades, read.trees), strict=True):
        assert list(itertools.compress(clades, ~are_exclusive(clades, forest, nodes))) == []


def test_languages_outside_the_tree_join_above_its_root():
    read = grafted([*TIPS, "Hittite"])
    assert read.trees.names == ("Indo-European",)
    assert set(read.languages.family) == {"Indo-European"}
    assert (parting(read, "Hittite", "English") > 5.5).all()
    assert ages_of(read, "Classical Indo-European") == pytest.approx(5.5)


def test_a_root_that_is_the_familys_ancestor_stays_the_root():
    read = grafted(["Finnish", "Hungarian", "Nganasan", "Estonian"], ["(Finnish:3,Hungarian:3);"])
    assert [forest.heights[0] for forest in read.trees.forests] == pytest.approx([3] * 12)


def test_an_attested_ancestor_is_grafted_at_its_date():
    read = grafted(["French", "Italian", "Irish", "Latin"], ["((French:1.2,Italian:1.2):4,Irish:5.2);"])
    spoken = read.languages.years_ago[read.languages.label.index("Latin")] / 1000
    assert parting(read, "Latin", "French") == pytest.approx(spoken, abs=0.1)


def test_a_tip_without_a_row_still_shows_where_its_relatives_belong():
    read = grafted(["English", "Afrikaans", "Polish"])
    assert parting(read, "English", "Afrikaans") == pytest.approx(1.5)


def test_each_tree_of_a_sample_is_used_as_often():
    sample = "".join(f"(Finnish:{age},Hungarian:{age});" for age in (3, 4, 5, 6, 7))
    read = grafted(["Finnish", "Hungarian", "Estonian"], [sample])
    assert parting(read, "Finnish", "Hungarian") == pytest.approx([3, 4, 5, 6, 7] * 2)


def test_families_on_one_tree_stay_apart():
    world = "(((English:1,Dutch:1):0.2,Finnish:1.2):20,(Turkish:1,Kazakh:1):20.2);"
    names = ["English", "Dutch", "Finnish", "Turkish", "Kazakh", "Hindi", "Hungarian", "Chuvash"]
    read = grafted(names, [world])
    assert len(read.trees.names) == 1
    for one, other in itertools.product(["English", "Hindi"], ["Finnish", "Hungarian"]):
        assert parting(read, one, other) == pytest.approx(1.2)


def test_trees_that_share_a_family_take_the_languages_of_their_own_clades():
    read = grafted(
        [*TIPS, "Icelandic", "Slovak", "Irish"], ["(English:2,Swedish:2);", "(Polish:1,Russian:1);"]
    )
    assert fates(read)["Icelandic"].family == fates(read)["English"].family != fates(read)["Slovak"].family
    assert fates(read)["Irish"].status == "dropped"


def test_an_undated_tree_takes_grafts_once_it_has_an_age():
    read = grafted([*TIPS, "Irish"], unit="substitutions")
    assert "no language was grafted" in notes(read)
    dated = grafted([*TIPS, "Irish"], unit="substitutions", ages="Classical Indo-European=11000")
    assert parting(dated, "English", "Dutch") == pytest.approx(3)
    assert "Irish" in used(dated)


def test_given_ages_hold_for_grafted_clades_and_cannot_move_published_ones():
    assert ages_of(grafted(TIPS + OTHERS, ages="Celtic=3300"), "Celtic") == pytest.approx(3.3)
    with refused("The age given for Slavic cannot hold, since tree0.nwk makes it 1,500 years old"):
        grafted([*TIPS, "Finnish"], ages="Slavic=3000")


def test_all_austronesian_languages_of_grambank_go_on_grays_tree(shared_data):
    options = {"trait": "GB020", "families": "Austronesian", "num_trees": 3}
    alone = study("grambank", trees="phlorest:gray_et_al2009", **options)
    read = study("grambank", trees=["phlorest:gray_et_al2009", "dated"], **options)
    assert read.languages.label == study("grambank", **options).languages.label
    rows = [read.languages.label.index(label) for label in alone.languages.label]
    assert partings(read, 2)[np.ix_(rows, rows)] == pytest.approx(partings(alone, 2), abs=1e-6)
