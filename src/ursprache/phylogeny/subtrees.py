"""Cutting supplied trees down to the languages that are used."""

from collections.abc import Sequence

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
    language = np.append(rows, -1).astype(np.int32)[tree.language[: root + 1]]
    parent, time = tree.parent[: root + 1].copy(), tree.time[: root + 1].copy()
    weight = np.zeros(root + 1, dtype=np.int32)
    _bypass(parent, time, language, weight)
    kept = weight > 1
    number = np.append(np.cumsum(kept) - 1, -1).astype(np.int32)
    return Forest(number[parent[kept]], time[kept], np.ones(kept.sum()), language[kept])


@hot
def _bypass(parent: Ints, time: Floats, language: Ints, weight: Ints) -> None:
    """Give the nodes to keep a ``weight`` above 1, and link each to the next such node above it."""
    root = len(parent) - 1
    for node in range(root):
        if language[node] >= 0:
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
    found = []
    for nodes in map(np.array, groups.values()):
        rows = tree.language[nodes][tree.language[nodes] >= 0]
        if len(rows) > 1 and any(
            trait.states and not trait.allowed[rows].all(axis=0).any() for trait in traits
        ):
            found.append(nodes)
    return found
