"""Trees rearranged into the order in which the kernel visits their nodes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest
from ursprache.core.jit import jit


class Marked(NamedTuple):
    """A forest with what the kernel must know of each node.

    Attributes:
        vector: The row of the node's evidence vector. Row 0 is all ones, and stands for no evidence.
        state: The one state that this vector allows, if it is fixed and the node is a tip; else -1.
        matrix: The rate matrix of the branch above the node. At a root, the matrix whose root prior applies.
        label: If given, any number that the packed node is to keep.
    """

    forest: Forest
    vector: Ints
    state: Ints
    matrix: Ints
    label: Ints | None = None


class Packed(NamedTuple):
    """Alternative forests, tree by tree. Within a tree, leaves come first, by length, and then each level above.

    A node's level is the most branches between it and a leaf below it.
    That order keeps the number of terms per branch predictable, and neighbours independent of each other.

    Attributes:
        start: Shape (forests, trees + 1). Where each tree starts in the arrays below.
        parent: Counted from the start of the tree.
        length: Of the branch up to that parent.
        vector, state, matrix, label: As in :class:`Marked`.
        longest: The longest branch under each matrix.
        branches: How many branches there are under each matrix, in a forest on average.
    """

    start: Ints
    parent: Ints
    length: Floats
    vector: Ints
    state: Ints
    matrix: Ints
    label: Ints
    longest: Floats
    branches: Floats


def pack(forests: Iterable[Marked], matrices: int, *, keep_all: bool = False) -> tuple[Packed, list[Ints]]:
    """Pack forests, and with ``keep_all`` also return the place of each original node within its tree.

    An inner branch of length zero is always collapsed. Unless ``keep_all``, so is all that cannot affect the
    likelihood: clades without evidence, and nodes with one child. A root never moves.
    """
    starts, parts, places, packed_nodes = [], [], [], 0
    longest = np.zeros(matrices)
    for forest, vector, state, matrix, label in forests:
        matrix = matrix.astype(np.int16)
        above, length, level = _simplify(forest.parent, forest.length, vector > 0, matrix, keep_all, longest)
        tree = forest.tree_of_node
        kept = np.flatnonzero(level >= 0)
        # Sort by tree, then level, then length, as one number: the length's term stays below 1.
        rank = level[kept] + 0.5 * length[kept] / (longest.max() or 1.0)
        order = kept[np.argsort(tree[kept] * (level.max() + 1.0) + rank, kind="stable")]
        start = np.searchsorted(tree[order], np.arange(len(forest.roots) + 1))
        place = np.zeros(len(forest), np.int32)
        place[order] = np.arange(len(order)) - start[tree[order]]
        if keep_all:
            places.append(np.where(level >= 0, place, place[above]))
        columns = place[above[order]], length[order], vector[order].astype(np.int32)
        labels = order[:0] if label is None else label[order]
        parts.append((*columns, state[order].astype(np.int16), matrix[order], labels.astype(np.int32)))
        starts.append(start + packed_nodes)
        packed_nodes += len(order)
    parent, length, vector, state, matrix, label = (
        np.concatenate(column) for column in zip(*parts, strict=True)
    )
    branches = np.bincount(matrix, minlength=matrices) / len(starts)
    return Packed(np.array(starts), parent, length, vector, state, matrix, label, longest, branches), places


@jit
def _simplify(
    parent: Ints, length: Floats, has_evidence: np.ndarray, matrix: Ints, keep_all: bool, longest: Floats
) -> tuple[Ints, Floats, Ints]:
    """Return each node's nearest kept ancestor, the distance to it, and its level (-1 if it is not kept)."""
    count = len(parent)
    # By node: the children that matter, and how many of those are under another rate matrix than its own.
    children = np.zeros(count, np.int64)
    other_matrix = np.zeros(count, np.int64)
    for node in range(count):
        if parent[node] >= 0 and (keep_all or has_evidence[node] or children[node]):
            children[parent[node]] += 1
            other_matrix[parent[node]] += matrix[node] != matrix[parent[node]]

    above, level, distance = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count)
    for node in range(count - 1, -1, -1):
        direct_parent = parent[node]
        if direct_parent < 0:
            continue
        is_parent_kept = level[direct_parent] == 0
        above[node] = direct_parent if is_parent_kept else above[direct_parent]
        distance[node] = length[node] + (0.0 if is_parent_kept else distance[direct_parent])
        is_needed = keep_all or other_matrix[node] > 0 or children[node] > 1
        if not (has_evidence[node] or (is_needed and distance[node] > 0)):
            level[node] = -1

    for node in range(count):
        if parent[node] >= 0 and level[node] >= 0:
            level[above[node]] = max(level[above[node]], level[node] + 1)
            longest[matrix[node]] = max(longest[matrix[node]], distance[node])
    return above, distance, level
