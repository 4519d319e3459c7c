"""One tree to stand for a sample: the majority-rule consensus, with the probable states at its nodes.

A node is the ancestor of a named clade, or else the latest common ancestor of its languages. Its age and its states
are averages over all trees, those without the clade too, so they are what ``Findings.ancestor`` gives.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.intervals import pooled
from ursprache.analysis.past.ancestors import clade_facts
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, tree_of_language
from ursprache.core.forest import Forest, clade_sums, path_sums
from ursprache.models.groups import group_of_language, group_of_node
from ursprache.models.posterior import Posterior

MOST_CLADES = 600
"""Within one family, and between the families of one tree, only so many of the largest clades are kept."""
_VOTERS = 1000
"""So many evenly spaced draws vote, by their trees, on which clades there are."""


class Node(NamedTuple):
    """An ancestor in a summary tree.

    Attributes:
        names: The tree's name at the root, and else the named clades with just these languages, from the highest
            to the lowest. The node is the ancestor of the lowest.
        rows: All its languages.
        age: The mean, in years if the trees are dated.
        support: The share of trees in which it has no other descendants.
        shares: The probability of each state.
        clades: The nodes just below it.
        tips: The languages just below it, each with its mean age.
    """

    names: tuple[str, ...]
    rows: tuple[int, ...]
    age: float
    support: float
    shares: Floats
    clades: list["Node"]
    tips: dict[int, float]


def summary_clades(posterior: Posterior) -> dict[Clade, tuple[str, ...]]:
    """Return the ancestors of all summary trees with their names: the roots, then the others by size."""
    trees = tree_of_language(posterior.study)
    roots = [
        Clade(name, tree, tuple(np.flatnonzero(trees == tree).tolist()), True)
        for tree, name in enumerate(posterior.study.trees.names)
    ]
    return {root: (root.name,) for root in roots} | _majority_clades(posterior, trees)


def summary_trees(posterior: Posterior, named: dict[Clade, tuple[str, ...]], shares: Floats) -> list[Node]:
    """Return the root of each tree's summary, given ``summary_clades`` and their probabilities by state."""
    trees = tree_of_language(posterior.study)
    clades = list(named)
    tips = [Clade("", tree, (row,)) for row, tree in enumerate(trees.tolist())]
    facts = clade_facts(posterior, [*clades, *tips])
    ages, support = facts["age"].tolist(), facts["share_of_trees"].tolist()

    nodes: list[Node] = []
    lowest = np.zeros(len(trees), np.int64)
    for number, clade in enumerate(clades):
        nodes.append(Node(named[clade], clade.rows, ages[number], support[number], shares[number], [], {}))
        if not clade.is_root:
            nodes[lowest[clade.rows[0]]].clades.append(nodes[number])
        lowest[list(clade.rows)] = number
    for row, number in enumerate(lowest.tolist()):
        nodes[number].tips[row] = ages[len(clades) + row]
    return nodes[: len(posterior.study.trees.names)]


def _majority_clades(posterior: Posterior, trees: Ints) -> dict[Clade, tuple[str, ...]]:
    """Return the clades below a root that more than half of the trees have, the largest first, and their names."""
    study, choices = posterior.study, pooled(posterior.choices)
    voters = choices[np.arange(_VOTERS) * len(choices) // _VOTERS]
    # A clade is known by the sum of its languages' random keys. Such sums are exact in double precision.
    keys = np.random.default_rng(0).integers(1, 2**53 // len(trees), len(trees)).astype(float)
    language_family = group_of_language(("", *sorted(set(study.languages.family))), study)
    parts = []
    for number in np.unique(voters).tolist():
        nodes = _inner_nodes(study.trees.forests[number], keys, language_family)
        parts.append(nodes.assign(forest=number, votes=(voters == number).sum(axis=0)[nodes["tree"]]))
    nodes = pd.concat(parts)
    majority = nodes[nodes.groupby("key")["votes"].transform("sum") > _VOTERS / 2].drop_duplicates("key")
    majority = majority.sort_values(["size", "tree", "family", "forest"], ascending=[False, True, True, True])
    kept = majority.groupby(["tree", "family"]).head(MOST_CLADES)

    names, clades = _names(posterior, keys, trees), {}
    for key, tree, number, node in kept[["key", "tree", "forest", "node"]].itertuples(index=False):
        forest = study.trees.forests[number]
        below = forest.language[path_sums(forest.parent, 1.0 * (np.arange(len(forest)) == node)) > 0]
        rows, named = tuple(np.sort(below[below >= 0]).tolist()), names.get(key, ())
        clades[Clade(named[-1] if named else "", tree, rows)] = named
    return clades


def _inner_nodes(forest: Forest, keys: Floats, language_family: Ints) -> pd.DataFrame:
    """Return a row for each clade below a root: its node, key, size, tree, and family, or 0 if it spans several."""
    is_tip, has_parent = forest.language >= 0, forest.parent >= 0
    sums = clade_sums(forest.parent, np.where(is_tip, keys[forest.language], 0.0))
    sizes = clade_sums(forest.parent, is_tip.astype(float))
    # A branch has the family of the clade at its upper end.
    family = np.zeros(len(forest), np.int64)
    family[forest.parent[has_parent]] = group_of_node(forest, language_family)[has_parent]
    nodes = pd.DataFrame({"key": sums, "size": sizes, "tree": forest.tree_of_node, "family": family})
    # A node with one child repeats that child's clade.
    return nodes[(sizes > 1) & has_parent].drop_duplicates("key").reset_index(names="node")


def _names(posterior: Posterior, keys: Floats, trees: Ints) -> dict[float, tuple[str, ...]]:
    """Map the key of each family and each level of the classification to the names that have that key."""
    study = posterior.study
    sums: dict[tuple[int, str], float] = defaultdict(float)
    for row, family in enumerate(study.languages.family):
        lineage = study.languages.lineage[row]
        path = lineage[lineage.index(family) :] if family in lineage else (family, *lineage)
        for name in dict.fromkeys(path):
            if name != study.trees.names[trees[row]]:
                sums[trees[row], name] += keys[row]
    names: dict[float, tuple[str, ...]] = {}
    for (_, name), key in sums.items():
        names[key] = (*names.get(key, ()), name)
    return names
