"""Compiled steps from a classification to a dated binary tree.

The steps work on a table ``clade`` with a row per node and the columns named below.
"""

import math

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.jit import hot, inline
from ursprache.phylogeny.constants import Branching

# Columns 0 to 2 hold the languages' mean place. FLOOR is the oldest date within the node, SCORE its standard
# normal departure from the model of ages, and AGE is 0 until it is known.
SIZE, IS_NAMED, FLOOR, SCORE, AGE = range(3, 8)
COLUMNS = AGE + 1

POOL = 64
"""The lineages of a larger polytomy enter a pool of this size one by one, which keeps the work linear."""

NEAR = (30 / 6371) ** 2
"""A language is no point: 30 km, squared and in radii of the Earth, is added to every squared distance."""

SHORTEST_STEP = 0.005
"""Keeps every branch above zero where a clade is as large as its parent."""

FORGETTING = 0.25
"""A node's score is correlated with its parent's by the ratio of their sizes to this power."""


@inline
def _separation(clade: Floats, left: int, right: int) -> float:
    """The mean squared chord between the languages of two clades, which follows from their mean places."""
    cosine = (
        clade[left, 0] * clade[right, 0] + clade[left, 1] * clade[right, 1] + clade[left, 2] * clade[right, 2]
    )
    return float(2 - 2 * cosine + NEAR)


@inline
def _choose(odds: Floats, count: int, chance: float) -> tuple[int, int]:
    """Pick a pair by the lower triangle of ``odds``, at the quantile ``chance``."""
    total = 0.0
    for row in range(1, count):
        for column in range(row):
            total += odds[row, column]
    total *= chance
    for row in range(1, count):
        for column in range(row):
            total -= odds[row, column]
            if total < 0:
                return row, column
    return 1, 0


@hot
def resolve(
    children: Ints,
    starts: Ints,
    tops: Ints,
    closeness: float,
    chance: Floats,
    clade: Floats,
    parent: Ints,
    pool: Ints,
    odds: Floats,
) -> None:
    """Join each polytomy's children in pairs, with odds of their distance to the power of -``closeness``.

    Polytomy ``p`` has the nodes ``children[starts[p] : starts[p + 1]]``. Its joins make the nodes that end with
    ``tops[p]``, the polytomy's own. ``chance`` holds a uniform draw per node. Writes ``parent`` and what
    depends on the joins in ``clade``; ``pool`` and ``odds`` are scratch.
    """
    for polytomy in range(len(tops)):
        waiting, end, top = starts[polytomy], starts[polytomy + 1], tops[polytomy]
        count = cached = 0
        for node in range(top - max(end - waiting - 2, 0), top + 1):
            while waiting < end and count < POOL:
                pool[count] = children[waiting]
                count += 1
                waiting += 1
            left = right = 0
            if count > 2:
                for row in range(cached, count):
                    for column in range(row):
                        odds[row, column] = _separation(clade, pool[row], pool[column]) ** (-closeness / 2)
                left, right = _choose(odds, count, chance[node])
            else:
                left = count - 1
            _merge(clade, pool[left], pool[right], node, top)
            parent[pool[left]] = parent[pool[right]] = node
            # Remove the joined pair from the pool and from the odds, and put the new lineage last.
            cached = 0
            for row in range(count):
                if row != left and row != right:
                    pool[cached] = pool[row]
                    for column in range(cached):
                        skip = column + (column >= right)
                        odds[cached, column] = odds[row, skip + (skip >= left)]
                    cached += 1
            pool[cached] = node
            count = cached + 1


@inline
def _merge(clade: Floats, left: int, right: int, node: int, top: int) -> None:
    """Describe the parent of two nodes, or of one node given twice."""
    clade[node, FLOOR] = max(clade[left, FLOOR], clade[right, FLOOR], clade[left, AGE], clade[right, AGE])
    if node == top:
        return
    size = clade[node, SIZE] = clade[left, SIZE] + clade[right, SIZE]
    for axis in range(3):
        clade[node, axis] = (
            clade[left, axis] * clade[left, SIZE] + clade[right, axis] * clade[right, SIZE]
        ) / size


@hot
def date(parent: Ints, leaves: int, model: Branching, noise: Floats, clade: Floats) -> None:
    """Give an age to each inner node that has none, from the top down. ``noise`` is standard normal.

    1 / age = 1 / parent's age + growth, as :class:`Branching` states it. That makes the age a share of the
    parent's, and the share is applied to √(age² - floor²), so that no node is younger than its floor.
    """
    clade[len(parent) - 1, SCORE] = noise[len(parent) - 1]
    for node in range(len(parent) - 2, leaves - 1, -1):
        above, size = parent[node], clade[node, SIZE]
        if clade[node, AGE] > 0:
            clade[node, SCORE] = noise[node]
            continue
        memory = (size / clade[above, SIZE]) ** FORGETTING
        clade[node, SCORE] = memory * clade[above, SCORE] + math.sqrt(1 - memory**2) * noise[node]
        growth = model.scale * (size**-model.size - clade[above, SIZE] ** -model.size)
        growth += model.stem * clade[node, IS_NAMED] * size**-model.size
        growth *= math.exp(model.scatter * clade[node, SCORE])
        share = (1 - SHORTEST_STEP) / (1 + growth * clade[above, AGE] / 1000)
        floor = clade[node, FLOOR]
        clade[node, AGE] = math.sqrt(floor**2 + (clade[above, AGE] ** 2 - floor**2) * share**2)


@hot
def keep_sampled(
    parent: Ints, clade: Floats, is_marked: Bools, number: Ints, kept_parent: Ints, kept_time: Floats
) -> None:
    """Cut the tree down to the marked nodes and the nodes at which their lines meet, in the same order.

    Writes each node's new ``number``, or -1, and the new tree's parents and times in millennia. Overwrites
    ``parent``.
    """
    for node in range(len(parent)):
        number[node] = 0
    kept = 0
    for node in range(len(parent)):
        lines = number[node]
        if (lines or is_marked[node]) and parent[node] >= 0:
            number[parent[node]] += 1
        number[node] = kept if lines > 1 or is_marked[node] else -1
        kept += number[node] >= 0
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0 and number[parent[node]] < 0:
            parent[node] = parent[parent[node]]
        if number[node] >= 0 and parent[node] < 0:
            kept_parent[number[node]] = -1
        elif number[node] >= 0:
            kept_parent[number[node]] = number[parent[node]]
            kept_time[number[node]] = (clade[parent[node], AGE] - clade[node, AGE]) / 1000
