"""The commands data and trees."""

import csv
from pathlib import Path

import dendropy
import pytest

from tests.formats.inputs import depths, refused, study, write
from ursprache.cli import main
from ursprache.commands.data.command import sources
from ursprache.commands.trees.command import sample_trees

TABLE = "language,order\nEnglish,SVO\nWelsh,VSO\nHindi,SOV\nFinnish,SVO\nHungarian,SOV\nBasque,SOV\n"
AWKWARD = {"language": ["<script>", "=1+1", "a'b(c)"], "family": ["../x"] * 3, "t": ["x", "y", "x"]}


@pytest.mark.parametrize("out", ["sample.nwk", "sample.nex", "folder"])
def test_written_trees_are_those_of_a_fit_and_read_back(out, capsys):
    assert main(["trees", "--data", write("table.csv", TABLE), "--num-trees", "3", "--out", out]) == 0
    assert "Used 6 of 6 languages" in capsys.readouterr().out
    generated, read = study("table.csv", num_trees=3), study("table.csv", trees=out, unit="millennia")
    root = "Indo-European" if out == "folder" else "Pre-Classical Indo-European"
    # Finnish and Hungarian part at the root of Uralic in some trees, and below it in others.
    assert set(read.trees.names) - {"Uralic", "Pre-Uralic"} == {root, "Basque"}
    assert len(read.trees.names) == 3
    for number in range(3):
        assert depths(read, number) == pytest.approx(depths(generated, number))


def test_names_stay_text_in_trees_tables_and_file_names():
    sample_trees(data=AWKWARD, num_trees=1, out="out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["_x.nwk", "languages.csv", "summary.json"]
    tree = dendropy.Tree.get(path="out/_x.nwk", schema="newick")
    assert {taxon.label for taxon in tree.taxon_namespace} == set(AWKWARD["language"])
    with Path("out/languages.csv").open(encoding="utf-8") as file:
        assert {row["language"] for row in csv.DictReader(file)} == {"<script>", "'=1+1", "a'b(c)"}


@pytest.mark.parametrize("out", ["folder", "sample.nwk"])
def test_nothing_is_overwritten_unasked(out):
    sample_trees(data=AWKWARD, num_trees=1, out=out)
    with refused("--overwrite"):
        sample_trees(data=AWKWARD, num_trees=1, out=out)
    sample_trees(data=AWKWARD, num_trees=2, out=out, overwrite=True)
    assert len(next(Path().rglob("*.nwk")).read_text().splitlines()) == 2


def test_sources_are_listed_with_their_place(capsys):
    places = dict(sources()[["name", "place"]].to_numpy())
    assert (places["uriel"], places["wals"]) == ("embedded", "to download")
    assert main(["data"]) == 0
    assert "phlorest:gray_et_al2009" in capsys.readouterr().out


def test_a_table_lists_its_states_and_counts(capsys):
    assert main(["data", write("table.csv", TABLE)]) == 0
    assert "SOV: 3; SVO: 2; VSO: 1" in capsys.readouterr().out


def test_traits_are_searched(shared_data):
    found = sources("wals", "order subject object verb").set_index("trait")
    assert found.loc["81A", "states"]["SOV"] == 564
    assert "1A" not in found.index


def test_bad_input_exits_with_status_2(capsys):
    assert main(["data", "gramank"]) == 2
    assert "Did you mean 'grambank'" in capsys.readouterr().err
