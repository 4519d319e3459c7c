"""The rows in which the page shows a summary tree."""

import pytest

from ursprache.analysis.past import summary_tree
from ursprache.commands.fit.sections import tree_rows

VALUES = {"t1": "x", "t2": "x", "t3": "y", "t4": "y"}
PAIRS, COMB = "((t1:1,t2:1):2,(t3:2,t4:2):1);", "(((t1:1,t2:1):1,t3:2):1,t4:3);"


def test_a_huge_tree_keeps_its_largest_clades_and_groups_its_tips(on_trees, monkeypatch):
    monkeypatch.setattr(summary_tree, "MOST_CLADES", 1)
    monkeypatch.setattr(tree_rows, "MOST_TIPS", 3)
    result = on_trees([COMB], VALUES)
    rows = tree_rows.outline(result, *result.summary_trees)
    assert [(row.name, row.parent) for row in rows] == [
        ("Sample", 0),
        ("t4", 0),
        ("", 0),
        ("t1 and 2 more", 2),
    ]
    assert rows[-1].shares == pytest.approx([2 / 3, 1 / 3])


def test_a_tree_that_spans_families_is_shown_family_by_family(on_trees, monkeypatch):
    monkeypatch.setattr(summary_tree, "MOST_CLADES", 1)
    table = {
        "language": list(VALUES),
        "family": ["East", "East", "West", "West"],
        "trait": list(VALUES.values()),
    }
    result = on_trees([PAIRS], VALUES, data=table)
    rows = {name: tree_rows.outline(result, root) for name, root in tree_rows.named_trees(result).items()}
    assert {name: {row.name for row in outline[1:]} for name, outline in rows.items()} == {
        "Sample": {"East", "West"},
        "East": {"t1", "t2"},
        "West": {"t3", "t4"},
    }
