"""Compiled steps from a classification to a dated binary tree.

Both steps work on a table ``clade`` with a row per node and the columns named below.
"""

import math

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import hot, inline

# The sampled languages' mean place is in columns 0 to 2.
TIPS, SIZE, BRANCH_SIZE, LEVELS, DEPTH, FLOOR, AGE = range(3, 10)
COLUMNS = AGE + 1

POOL = 64
"""The lineages of a larger polytomy enter a pool of this size one by one, which keeps the work linear."""

NEAR = (30 / 6371) ** 2
"""A language is no point: 30 km, squared and in radii of the Earth, is added to every squared distance."""

SHORTEST_STEP = 0.005
"""Keeps every branch above zero where the measures of a clade and its parent are equal."""


@inline
def _separation(clade: Floats, one: int, other: int) -> float:
    """The mean squared chord between the languages of two clades, which follows from their mean places."""
    cosine = (
        clade[one, 0] * clade[other, 0] + clade[one, 1] * clade[other, 1] + clade[one, 2] * clade[other, 2]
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
    first: Ints,
    last: Ints,
    closeness: float,
    chance: Floats,
    clade: Floats,
    parent: Ints,
    pool: Ints,
    odds: Floats,
) -> None:
    """Join each polytomy's children in pairs, with odds of their distance to the power of -``closeness``.

    Polytomy ``p`` has the nodes ``children[first[p] : first[p + 1]]``. Its joins make the nodes that end with
    ``last[p]``, the polytomy's own. ``chance`` holds a uniform draw per node. Writes ``parent`` and what
    depends on the joins in ``clade``; ``pool`` and ``odds`` are scratch.
    """
    for polytomy in range(len(last)):
        waiting, end, own = first[polytomy], first[polytomy + 1], last[polytomy]
        count = stale = 0
        for node in range(own - max(end - waiting - 2, 0), own + 1):
            while waiting < end and count < POOL:
                pool[count] = children[waiting]
                count += 1
                waiting += 1
            one = other = 0
            if count > 2:
                for row in range(stale, count):
                    for column in range(row):
                        odds[row, column] = _separation(clade, pool[row], pool[column]) ** (-closeness / 2)
                one, other = _choose(odds, count, chance[node])
            else:
                one = count - 1
            _merge(clade, pool[one], pool[other], node, own)
            parent[pool[one]] = parent[pool[other]] = node
            # The joined pair leaves, the others close ranks, and the new lineage comes last.
            stale = 0
            for row in range(count):
                if row != one and row != other:
                    pool[stale] = pool[row]
                    for column in range(stale):
                        skip = column + (column >= other)
                        odds[stale, column] = odds[row, skip + (skip >= one)]
                    stale += 1
            pool[stale] = node
            count = stale + 1


@inline
def _merge(clade: Floats, one: int, other: int, node: int, own: int) -> None:
    """Describe the parent of two nodes, or of one node given twice."""
    tips = clade[one, TIPS] + clade[other, TIPS]
    for axis in range(3):
        clade[node, axis] = (
            clade[one, axis] * clade[one, TIPS] + clade[other, axis] * clade[other, TIPS]
        ) / tips
    clade[node, TIPS] = tips if one != other else tips / 2
    clade[node, FLOOR] = max(clade[one, FLOOR], clade[other, FLOOR], clade[one, AGE], clade[other, AGE])
    if node != own:
        clade[node, SIZE] = clade[node, BRANCH_SIZE] = clade[one, BRANCH_SIZE] + clade[other, BRANCH_SIZE]


@inline
def _log_measure(clade: Floats, node: int, powers: Floats) -> float:
    """The logarithm of the measure with which a clade's age grows. No clade's is above its parent's."""
    size = clade[node, SIZE]
    # A clade that nobody has subdivided has at least the levels of a balanced binary tree.
    levels = max(clade[node, LEVELS], 1 + math.log2(size))
    grows = powers[0] * math.log(math.log1p(size)) + powers[1] * math.log(levels)
    return float(grows - powers[2] * math.log(clade[node, DEPTH]))


@hot
def date(parent: Ints, tips: int, powers: Floats, scatter: Floats, clade: Floats, time: Floats) -> None:
    """Give an age to each inner node that has none, from the top down, and write the branches to ``time``.

    A node lies between its floor, the oldest date within it, and its parent. Its share of that span is the
    ratio of its measure to the parent's, to the power of the node's ``scatter``.
    """
    for node in range(len(parent) - 2, -1, -1):
        above = parent[node]
        if node >= tips and clade[node, AGE] == 0:
            step = _log_measure(clade, above, powers) - _log_measure(clade, node, powers)
            share = math.exp(-step * scatter[node] - SHORTEST_STEP)
            floor = clade[node, FLOOR]
            clade[node, AGE] = floor + (clade[above, AGE] - floor) * share
        time[node] = clade[above, AGE] - clade[node, AGE]
