"""One tree to stand for a sample: the majority-rule consensus, with the probable states at its nodes.

A node is the ancestor of a named clade, or else the latest common ancestor of its languages. Its age and its states
are averages over all trees, those without the clade too, so they are what ``Findings.ancestor`` gives.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ursprache.analysis.past.ancestors import ancestor_states, clade_facts
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, tree_of_language
from ursprache.core.forest import clade_sums, path_sums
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


def summary_trees(posterior: Posterior) -> list[Node]:
    """Return the root of each tree's summary, in the order of the study's trees."""
    study, trees = posterior.study, tree_of_language(posterior.study)
    roots = [
        Clade(name, tree, tuple(np.flatnonzero(trees == tree).tolist()), True)
        for tree, name in enumerate(study.trees.names)
    ]
    named = {root: (root.name,) for root in roots} | _majority_clades(posterior, trees)
    clades = list(named)
    tips = [Clade("", tree, (row,)) for row, tree in enumerate(trees.tolist())]
    facts, shares = clade_facts(posterior, [*clades, *tips]), ancestor_states(posterior, clades).to_numpy()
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
    return nodes[: len(roots)]


def _majority_clades(posterior: Posterior, trees: Ints) -> dict[Clade, tuple[str, ...]]:
    """Return the clades below a root that more than half of the trees have, the largest first, and their names."""
    forests, choices = (
        posterior.study.trees.forests,
        posterior.choices.reshape(-1, posterior.choices.shape[-1]),
    )
    voters = choices[np.arange(_VOTERS) * len(choices) // _VOTERS]
    # A clade is known by the sum of its languages' random keys. Such sums are exact in double precision.
    keys = np.random.default_rng(0).integers(1, 2**53 // len(trees), len(trees)).astype(float)
    votes: Counter[float] = Counter()
    seen: dict[float, tuple[int, int, int, int, int]] = {}
    families = np.unique(posterior.study.languages.family, return_inverse=True)[1].astype(float)
    for number in np.unique(voters).tolist():
        forest, weights = forests[number], (voters == number).sum(axis=0).tolist()
        is_tip = forest.language >= 0
        own = families[forest.language]
        parts = keys[forest.language], 1.0, own, own**2
        sums, sizes, first, second = (clade_sums(forest.parent, is_tip * part) for part in parts)
        # A clade lies within one family if its languages' family numbers have no variance.
        family = np.where((first / sizes) ** 2 == second / sizes, first / sizes, -1).astype(int)
        inner = np.flatnonzero((sizes > 1) & (forest.parent >= 0))
        # Nodes with one child repeat their child's clade.
        inner = inner[np.unique(sums[inner], return_index=True)[1]]
        columns = (
            part.tolist()
            for part in (inner, sums[inner], sizes[inner], forest.tree_of_node[inner], family[inner])
        )
        for node, key, size, tree, within in zip(*columns, strict=True):
            votes[key] += weights[tree]
            seen.setdefault(key, (-int(size), tree, within, number, node))

    names, clades, kept = _names(posterior, keys, trees), {}, Counter[tuple[int, int]]()
    for key in sorted((key for key, count in votes.items() if count > _VOTERS / 2), key=seen.__getitem__):
        _, tree, within, number, node = seen[key]
        kept[tree, within] += 1
        if kept[tree, within] <= MOST_CLADES:
            forest = forests[number]
            below = forest.language[path_sums(forest.parent, 1.0 * (np.arange(len(forest)) == node)) > 0]
            named = names.get(key, ())
            clades[Clade(named[-1] if named else "", tree, tuple(np.sort(below[below >= 0]).tolist()))] = (
                named
            )
    return clades


def _names(posterior: Posterior, keys: Floats, trees: Ints) -> dict[float, tuple[str, ...]]:
    """Name sums of keys by the families and the levels of the classification that have them."""
    study = posterior.study
    sums: dict[tuple[int, str], float] = {}
    for key, tree, family, lineage in zip(
        keys.tolist(), trees.tolist(), study.languages.family, study.languages.lineage, strict=True
    ):
        path = lineage[lineage.index(family) :] if family in lineage else (family, *lineage)
        for name in dict.fromkeys(path):
            if name != study.trees.names[tree]:
                sums[tree, name] = sums.get((tree, name), 0) + key
    names: dict[float, tuple[str, ...]] = {}
    for (_, name), key in sums.items():
        names[key] = (*names.get(key, ()), name)
    return names
