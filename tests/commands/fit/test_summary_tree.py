"""The consensus tree, against sets of tips counted one tree at a time."""

from collections import Counter

import pytest

from ursprache.analysis.past import summary_tree
from ursprache.analysis.past.summary_tree import summary_trees
from ursprache.commands.fit.sections import tree_rows

VALUES = {"t1": "x", "t2": "x", "t3": "y", "t4": "y"}
PAIRS, COMB = "((t1:1,t2:1):2,(t3:2,t4:2):1);", "(((t1:1,t2:1):1,t3:2):1,t4:3);"


def naive_clades(forest):
    below = {}
    for tip in forest.tips:
        node = forest.parent[tip]
        while node >= 0 and forest.parent[node] >= 0:
            below.setdefault(node, set()).add(int(forest.language[tip]))
            node = forest.parent[node]
    return {frozenset(rows) for rows in below.values() if len(rows) > 1}


def descendants(root):
    found = list(root.clades)
    for node in found:
        found += node.clades
    return found


@pytest.mark.parametrize("name", ["fixed", "hostile"])
def test_the_clades_are_those_of_most_trees(name, request):
    result = request.getfixturevalue(name)
    forests = result.study.trees.forests
    counts = Counter(clade for forest in forests for clade in naive_clades(forest))
    expected = {clade: count / len(forests) for clade, count in counts.items() if count > len(forests) / 2}
    roots = summary_trees(result.posterior)
    nodes = [node for root in roots for node in descendants(root)]
    assert {frozenset(node.rows): node.support for node in nodes} == pytest.approx(expected)
    for node in [*roots, *nodes]:
        assert sorted([*node.tips, *(row for clade in node.clades for row in clade.rows)]) == list(node.rows)
        assert all(clade.age <= node.age for clade in node.clades)


def test_nodes_agree_with_the_ancestors_of_the_same_name(fixed):
    roots = summary_trees(fixed.posterior)
    named = [node for root in roots for node in [root, *descendants(root)] if node.names]
    assert {"Indo-European", "Slavic", "Samoyedic"} <= {name for node in named for name in node.names}
    for node in named[::4]:
        ancestor = fixed.ancestor(node.names[-1])
        assert node.shares == pytest.approx(list(ancestor.probabilities.values()))
        assert node.age == pytest.approx(ancestor.age)


@pytest.mark.parametrize(
    ("trees", "expected"),
    [
        ([PAIRS, COMB], {(0, 1): (1, 1000)}),
        ([PAIRS, COMB, PAIRS], {(0, 1): (1, 1000), (2, 3): (2 / 3, 7000 / 3)}),
    ],
)
def test_a_tie_is_no_majority_and_ages_average_over_all_trees(on_trees, trees, expected):
    (root,) = summary_trees(on_trees(trees, VALUES, unit="millennia").posterior)
    assert {node.rows for node in descendants(root)} == expected.keys()
    for node in descendants(root):
        assert (node.support, node.age) == pytest.approx(expected[node.rows])


def test_a_huge_tree_keeps_its_largest_clades_and_groups_its_tips(on_trees, monkeypatch):
    monkeypatch.setattr(summary_tree, "MOST_CLADES", 1)
    monkeypatch.setattr(tree_rows, "MOST_TIPS", 3)
    result = on_trees([COMB], VALUES)
    rows = tree_rows.outline(result, *summary_trees(result.posterior))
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
