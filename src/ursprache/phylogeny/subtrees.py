"""Pruning, rerooting and adding nodes to supplied trees."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.forest import Forest, clade_sums
from ursprache.core.jit import hot
from ursprache.core.trait import Trait


def count_below(tree: Forest, chosen: Bools) -> Floats:
    """Count the chosen languages at or below each node."""
    return clade_sums(tree.parent, np.append(chosen, False)[tree.language].astype(float))


def ancestor(tree: Forest, chosen: Bools) -> int:
    """Return the latest node that has all the chosen languages below it."""
    return int(count_below(tree, chosen).argmax())


def prune(tree: Forest, rows: Ints, root: int) -> Forest:
    """Keep ``root`` and the tips below it, each as language ``rows[language]`` unless that is -1.

    Other nodes that are left with one child go, and their branches join.
    """
    return prune_keeping(tree, rows, root, np.zeros(0, np.int64))[0]


def prune_keeping(tree: Forest, rows: Ints, root: int, nodes: Ints) -> tuple[Forest, Ints]:
    """Prune, but keep the given nodes if they lead to a tip. Also return their new numbers, or -1."""
    language = np.append(rows, -1).astype(np.int32)[tree.language[: root + 1]]
    parent, time = tree.parent[: root + 1].copy(), tree.time[: root + 1].copy()
    weight, is_marked = np.zeros(root + 1, dtype=np.int32), np.zeros(len(tree), dtype=bool)
    is_marked[nodes] = True
    _bypass(parent, time, language, is_marked, weight)
    kept = np.flatnonzero(weight > 1)
    number = np.full(len(tree) + 1, -1, dtype=np.int32)
    number[kept] = np.arange(len(kept))
    return Forest(number[parent[kept]], time[kept], np.ones(len(kept)), language[kept]), number[nodes]


def without_single_children(tree: Forest) -> Forest:
    """Join the branches above and below each node of one child, but for the root. Their rates are averaged."""
    rows, root = np.arange(tree.language.max() + 1), len(tree) - 1
    plain = prune(tree, rows, root)
    length = prune(replace(tree, time=tree.length), rows, root).time
    return replace(plain, rate=np.divide(length, plain.time, out=plain.rate, where=plain.time > 0))


@hot
def _bypass(parent: Ints, time: Floats, language: Ints, is_marked: Bools, weight: Ints) -> None:
    """Give the nodes to keep a ``weight`` above 1, and link each to the next such node above it.

    The weight of a tip that stays is 2, and that of an inner node is the number of its children that have any.
    """
    root = len(parent) - 1
    for node in range(root):
        if language[node] >= 0 or (is_marked[node] and weight[node]):
            weight[node] = 2
        if weight[node] and parent[node] <= root:
            weight[parent[node]] += 1
    parent[root], time[root], weight[root] = -1, 0.0, 2
    for node in range(root - 1, -1, -1):
        above = parent[node]
        if above > root or weight[above] == 0:
            weight[node] = 0
        elif weight[above] == 1:
            parent[node], time[node] = parent[above], time[node] + time[above]


def with_tips_at(tree: Forest, nodes: Ints, rows: Ints) -> Forest:
    """Hang the languages ``rows`` from the given inner nodes, on branches of no length."""
    order = np.insert(np.arange(len(tree)), nodes, len(tree) + np.arange(len(nodes)))
    return _reordered(
        np.r_[tree.parent, nodes], np.r_[tree.time, np.zeros(len(nodes))], np.r_[tree.language, rows], order
    )


def with_nodes_above(tree: Forest, nodes: Ints, heights: Floats) -> tuple[Forest, Ints, Ints]:
    """Add a node of one child at each height above the given nodes, on their branches or above the root.

    Returns:
        The tree, the numbers in it of the old nodes, and those of the new. At no height above an inner node
        nothing is added, and that node serves.
    """
    is_added = (heights > 1e-12) | (tree.language[nodes] >= 0)
    owner = np.r_[np.arange(len(tree)), nodes[is_added]]
    height = np.r_[np.zeros(len(tree)), heights[is_added]]
    order = np.lexsort((height, owner))
    number = np.argsort(order)
    owner, height = owner[order], height[order]
    is_highest = np.diff(owner, append=-1) != 0
    above = np.append(number[: len(tree)], -1)[tree.parent]
    parent = np.where(is_highest, above[owner], np.arange(len(order)) + 1)
    time = np.maximum(np.where(is_highest, tree.time[owner], np.roll(height, -1)) - height, 0)
    language = np.append(tree.language, np.full(is_added.sum(), -1))[order]
    added = number[nodes]
    added[is_added] = number[len(tree) :]
    split = Forest(parent.astype(np.int32), time, np.ones(len(order)), language.astype(np.int32))
    return split, number[: len(tree)], added


def reroot(tree: Forest, node: int, distance: float) -> Forest:
    """Put a new root on the branch above ``node``, at a ``distance`` from it."""
    path = [node]
    while (above := tree.parent[path[-1]]) >= 0:
        path.append(above)
    root, turned = len(tree), path[1:]
    parent, time = np.append(tree.parent, -1), np.append(tree.time, 0)
    # On the way to the old root, each node becomes the child of its child.
    parent[path] = [root, root, *turned[:-1]]
    time[path] = [distance, tree.time[node] - distance, *tree.time[turned[:-1]]]
    order = np.r_[np.setdiff1d(np.arange(root), turned), turned[::-1], root]
    return _reordered(parent, time, np.append(tree.language, -1), order)


def _reordered(parent: Ints, time: Floats, language: Ints, order: Ints) -> Forest:
    """Make a tree whose nodes come in the given order."""
    number = np.append(np.argsort(order), -1).astype(np.int32)
    return Forest(number[parent[order]], time[order], np.ones(len(order)), language[order].astype(np.int32))


def root_at_midpoint(tree: Forest) -> Forest:
    """Root a tree halfway between the two tips that are farthest apart."""
    tree = reroot(tree, tree.tips[tree.depth[tree.tips].argmax()], 0)
    depth = tree.depth
    node = tree.tips[depth[tree.tips].argmax()]
    half = depth[node] / 2
    while depth[tree.parent[node]] > half:
        node = tree.parent[node]
    return reroot(tree, node, min(depth[node] - half, tree.time[node]))


def root_at_outgroup(tree: Forest, is_outgroup: Bools) -> Forest:
    """Root a tree in the middle of the branch that best parts the outgroup's languages from the others."""
    misplaced = count_below(tree, ~is_outgroup) + is_outgroup.sum() - count_below(tree, is_outgroup)
    # The outgroup may lie below the branch or above it.
    node = int(np.minimum(misplaced, len(is_outgroup) - misplaced)[:-1].argmin())
    return reroot(tree, node, tree.time[node] / 2)


def clashes(tree: Forest, traits: Sequence[Trait]) -> list[Ints]:
    """Find the groups of nodes that are no time apart, although their languages differ in a trait."""
    zero = np.flatnonzero(tree.time[:-1] == 0)
    if (tree.language[zero] >= 0).sum() < 2:
        return []
    top: dict[int, int] = {}
    groups: dict[int, list[int]] = {}
    for node, above in zip(zero[::-1].tolist(), tree.parent[zero[::-1]].tolist(), strict=True):
        top[node] = top.get(above, above)
        groups.setdefault(top[node], []).append(node)
    clashing = []
    for nodes in map(np.array, groups.values()):
        rows = tree.language[nodes][tree.language[nodes] >= 0]
        if len(rows) > 1 and any(
            trait.states and not trait.allowed[rows].all(axis=0).any() for trait in traits
        ):
            clashing.append(nodes)
    return clashing
