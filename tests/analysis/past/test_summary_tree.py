"""The consensus tree, against sets of tips counted one tree at a time."""

from collections import Counter

import pytest

import ursprache
from tests.analysis.cases import on_trees, rate_table

VALUES = {"t1": "x", "t2": "x", "t3": "y", "t4": "y"}
PAIRS, COMB = "((t1:1,t2:1):2,(t3:2,t4:2):1);", "(((t1:1,t2:1):1,t3:2):1,t4:3);"


@pytest.fixture(scope="module")
def fixed():
    """Real languages under fixed rates, so nothing is sampled."""
    rates = rate_table([[0, 0.02], [0.04, 0]], ["SOV", "SVO"])
    families = ["Indo-European", "Uralic", "Basque"]
    return ursprache.fit(families=families, main_states=2, rates=rates, num_trees=5, workers=1)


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


def test_the_clades_are_those_of_most_trees(fixed):
    forests = fixed.study.trees.forests
    counts = Counter(clade for forest in forests for clade in naive_clades(forest))
    expected = {clade: count / len(forests) for clade, count in counts.items() if count > len(forests) / 2}
    roots = fixed.summary_trees
    nodes = [node for root in roots for node in descendants(root)]
    assert {frozenset(node.rows): node.support for node in nodes} == pytest.approx(expected)
    for node in [*roots, *nodes]:
        assert sorted([*node.tips, *(row for clade in node.clades for row in clade.rows)]) == list(node.rows)
        assert all(clade.age <= node.age for clade in node.clades)


def test_nodes_agree_with_the_ancestors_of_the_same_name(fixed):
    roots = fixed.summary_trees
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
def test_a_tie_is_no_majority_and_ages_average_over_all_trees(trees, expected):
    options = on_trees("\n".join(trees), VALUES, rates=rate_table([[0, 0.05], [0.05, 0]]))
    (root,) = ursprache.fit(**options).summary_trees
    assert {node.rows for node in descendants(root)} == expected.keys()
    for node in descendants(root):
        assert (node.support, node.age) == pytest.approx(expected[node.rows])
