"""Large inputs are read, larger ones refused, and memory follows the trees that are used."""

import gzip
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from tests.formats.inputs import TREE, on_tree, refused, study, table, write
from ursprache.core.limits import MAX_STATES, MAX_TIPS, MAX_TREES
from ursprache.formats.tables.lines import MAX_ROWS
from ursprache.formats.trees.reader import read_trees


def star(size):
    return f"({','.join(f't{tip}:1' for tip in range(size))});\n"


def test_50000_tips_are_read_and_matched():
    data = write("table.csv", "language,t\n" + "".join(f"t{tip},{tip % 2}\n" for tip in range(50_000)))
    assert on_tree(star(50_000), data).traits[0].counts.tolist() == [25_000, 25_000]


@pytest.mark.parametrize("size", [MAX_TIPS + 1, 5 * MAX_TIPS])
def test_too_many_tips_are_refused(size):
    with refused("more than 100,000 tips"):
        on_tree(star(size))


def test_too_many_languages_are_refused_before_trees_are_built(monkeypatch):
    monkeypatch.setattr("ursprache.study.attach.MAX_TIPS", 3)
    monkeypatch.delattr("ursprache.study.attach.generate")
    with refused("has 4 languages, and trees may have 3 tips"):
        study({"Irish": "x", "Welsh": "y", "Hindi": "x", "Zulu": "y"})


def test_the_most_states_are_read_and_one_more_is_refused():
    assert len(on_tree(star(99), {f"t{i}": f"s{i}" for i in range(MAX_STATES)}).traits[0].states) == 64
    with refused("has 65 states .* the limit is 64"):
        study({f"t{i}": f"s{i}" for i in range(MAX_STATES + 1)})


def test_10000_trees_are_used_and_too_many_refused():
    assert len(on_tree(TREE * 10_000, num_trees=10_000).trees) == 10_000
    with refused("from 1 to 20,000"):
        study(num_trees=MAX_TREES + 1)


def test_a_sample_too_large_for_memory_is_refused_before_it_is_parsed():
    with refused("Give --num-trees 3000 or fewer"):
        on_tree(star(10_000) * 2 + "(t0:never parsed);" * 4000, num_trees=4000)


def test_too_many_rows_are_refused():
    with refused("more than 200,000 rows"):
        table("language,t\n" + "a,x\n" * MAX_ROWS)


def test_a_stray_cell_far_out_in_a_sheet_is_named():
    book = openpyxl.Workbook()
    for row in (["language", "t"], ["a", "x"], ["b", "y"]):
        book.active.append(row)
    book.active["XFD1048576"] = "stray"
    book.save("book.xlsx")
    with refused("XFD1048576"):
        study("book.xlsx")


def test_memory_does_not_follow_the_size_of_the_file():
    megabyte = gzip.compress(f"[{'x' * 10_000}]{TREE}\n".encode() * 100)
    path = Path(write("sample.trees.gz", megabyte * 60))
    read_trees(Path(write("tree.nwk", TREE)))
    tracemalloc.start()
    try:
        (trees,) = read_trees(path, 10)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (len(trees.trees), trees.available) == (10, 6000)
    assert peak < 30e6
