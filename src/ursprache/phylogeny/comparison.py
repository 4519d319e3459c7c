"""How alike two trees of the same languages are."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest
from ursprache.core.jit import hot
from ursprache.core.languages import Languages

Number = TypeVar("Number", bound=np.generic)


class Phylogeny(NamedTuple):
    """The languages of one family, and a published sample of trees that join them."""

    languages: Languages
    trees: Sequence[Forest]


def common_ancestors(tree: Forest) -> Ints:
    """Return the lowest node above each pair of tips, which stand in the order of their languages."""
    tips = tree.tips_by_language
    ancestors = np.empty((len(tips), len(tips)), np.int32)
    _fill_ancestors(tree.parent, tips, np.empty(len(tree), np.int32), ancestors)
    return ancestors


@hot
def _fill_ancestors(parent: Ints, tips: Ints, junction: Ints, ancestors: Ints) -> None:
    for row in range(len(tips)):
        for node in range(len(parent)):
            junction[node] = -1
        node = tips[row]
        while node >= 0:
            junction[node] = node
            node = parent[node]
        for node in range(len(parent) - 1, -1, -1):
            if junction[node] < 0:
                junction[node] = junction[parent[node]]
        for column in range(len(tips)):
            ancestors[row, column] = junction[tips[column]]


def path_lengths(tree: Forest) -> Floats:
    """Return the time along the tree between each pair of languages."""
    shared = tree.depth[common_ancestors(tree)]
    return np.asarray(np.add.outer(shared.diagonal(), shared.diagonal()) - 2 * shared)


def pairs(matrix: NDArray[Number]) -> NDArray[Number]:
    """Return each pair of a symmetric matrix once."""
    return np.asarray(matrix[np.tri(len(matrix), k=-1, dtype=bool)])


def correlation(x: Floats, y: Floats) -> float:
    """Return Pearson's correlation, or 0 if either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) > 1e-12 and np.ptp(y) > 1e-12 else 0.0


def clades(tree: Forest) -> set[frozenset[int]]:
    """Return the languages under each node, where they are more than one and fewer than all."""
    below = [{language} - {-1} for language in tree.language.tolist()]
    for node, above in enumerate(tree.parent[:-1].tolist()):
        below[above] |= below[node]
    return {frozenset(clade) for clade in below if 1 < len(clade) < len(below[-1])}


def share_of_clades(trees: Sequence[Forest], published: Sequence[Forest]) -> float:
    """Return the share of a published tree's clades that one of the ``trees`` has, on average over both."""
    references = [clades(tree) for tree in published]
    shares = [len(ours & theirs) / len(theirs) for ours in map(clades, trees) for theirs in references]
    return float(np.mean(shares))
