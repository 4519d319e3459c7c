"""Drawing a whole history of changes, given the kernel's inside vectors (Nielsen 2002; Hobolth & Stone 2009).

With μ and ``B`` as in :mod:`ursprache.kernels.chain.transition`, a branch of length ``t`` holds a Poisson number of
jumps of ``B``, with mean ``x = μt``, at uniform times. Given the state ``a`` above it and the inside vector
``v`` below it, ``n`` jumps have the weight ``Poisson(n; x) (Bⁿv)ₐ``, and a jump with ``m`` more to come leads
from ``i`` to ``j`` with the weight ``Bᵢⱼ (Bᵐv)ⱼ``. Nothing is ever rejected, so an unlikely change is as quick
to draw as any other.
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import inline, jit
from ursprache.kernels.chain.simulate import pick

_TOLERANCE = 1e-8
"""The most weight, relative to the whole, that the numbers of jumps which are left out may have."""
_SPARE_TERMS = 200


class Branches(NamedTuple):
    """A forest as :func:`draw_history` takes it.

    Attributes:
        parent, time, length: As the forest has them.
        matrix: The rate matrix of the branch above each node. At a root, the row of its prior.
        place: The row of the node's inside vector.
        family: The row under which the time on its branch is summed.
    """

    parent: Ints
    time: Floats
    length: Floats
    matrix: Ints
    place: Ints
    family: Ints


@jit
def draw_history(
    branches: Branches,
    rates: Floats,
    roots: Floats,
    inside: Floats,
    dwell: Floats,
    random: np.random.Generator,
) -> tuple[Ints, Floats]:
    """Return the state of each node, and a row for each change, from the top of each branch downwards.

    A row holds the node below the branch, the share of the branch above the change, the source and the target.
    The time in each state is added to ``dwell``. Hidden classes, which are the states beyond its columns, are
    drawn with the rest and then left out.
    """
    parent, size, shown = branches.parent, rates.shape[1], dwell.shape[1]
    speeds, jumps = _uniformise(rates)
    most = 0.0
    for node in range(len(parent)):
        most = max(most, speeds[branches.matrix[node]] * branches.length[node])
    room = int(most + 40 * math.sqrt(most)) + _SPARE_TERMS
    ahead, weights, scratch = np.empty((room, size)), np.empty(room), np.empty(size)
    states, changes, count = np.empty(len(parent), np.int64), np.empty((len(parent), 4)), 0

    for node in range(len(parent) - 1, -1, -1):
        matrix, place = branches.matrix[node], branches.place[node]
        if parent[node] < 0:
            states[node] = _pick_product(roots[matrix], inside[place], scratch, random.random())
            continue
        state, x = int(states[parent[node]]), speeds[matrix] * branches.length[node]
        terms, whole = _weigh_jumps(jumps[matrix], x, state, inside[place], ahead, weights)
        here = since = 0.0
        for left in range(pick(weights[:terms], random.random() * whole), 0, -1):
            here += (1 - here) * -math.expm1(-random.standard_exponential() / left)
            target = _pick_product(jumps[matrix, state], ahead[left - 1], scratch, random.random())
            if target % shown != state % shown:
                if count == len(changes):
                    changes = np.concatenate((changes, changes))
                changes[count, 0], changes[count, 1] = node, here
                changes[count, 2], changes[count, 3] = state % shown, target % shown
                dwell[branches.family[node], state % shown] += (here - since) * branches.time[node]
                count, since = count + 1, here
            state = target
        dwell[branches.family[node], state % shown] += (1 - since) * branches.time[node]
        states[node] = state
    return (states % shown).astype(np.int8), changes[:count].copy()


@jit
def _uniformise(rates: Floats) -> tuple[Floats, Floats]:
    """Return μ and ``B`` of each matrix."""
    leaving, speeds, jumps = rates.sum(axis=2), np.zeros(len(rates)), rates.copy()
    for matrix in range(len(rates)):
        speeds[matrix] = speed = max(leaving[matrix].max(), 1e-200)
        for source in range(rates.shape[1]):
            jumps[matrix, source, source] = speed - leaving[matrix, source]
            for target in range(rates.shape[1]):
                jumps[matrix, source, target] /= speed
    return speeds, jumps


@inline
def _weigh_jumps(
    jump: Floats, x: float, state: int, below: Floats, ahead: Floats, weights: Floats
) -> tuple[int, float]:
    """Fill ``ahead[n]`` with ``Bⁿv``, and the weight of each ``n``. Return how many there are, and their sum."""
    size, largest = len(jump), 0.0
    for target in range(size):
        ahead[0, target] = below[target]
        largest = max(largest, below[target])
    poisson = math.exp(-x)
    weights[0] = whole = poisson * below[state]
    for n in range(1, len(weights)):
        is_exact = poisson > 1e-290 or n > x
        poisson = poisson * x / n if is_exact else math.exp(n * math.log(x) - x - math.lgamma(n + 1))
        # Past the mode the Poisson terms fall faster than a geometric series, and no entry of Bⁿv grows.
        if n > x and poisson * largest * (n + 1) <= _TOLERANCE * whole * (n + 1 - x):
            return n, whole
        for source in range(size):
            entry = 0.0
            for target in range(size):
                entry += jump[source, target] * ahead[n - 1, target]
            ahead[n, source] = entry
        weights[n] = poisson * ahead[n, state]
        whole += weights[n]
    return len(weights), whole


@inline
def _pick_product(first: Floats, second: Floats, scratch: Floats, chance: float) -> int:
    """Draw a state in proportion to the product of two vectors."""
    whole = 0.0
    for state in range(len(scratch)):
        scratch[state] = first[state] * second[state]
        whole += scratch[state]
    return pick(scratch, chance * whole)
