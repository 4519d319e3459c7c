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
"""The series over the number of jumps stops once its remaining terms are below this share of its sum."""
_SPARE_TERMS = 200


class Branches(NamedTuple):
    """A forest as :func:`draw_history` takes it.

    Attributes:
        parent, time, length: As the forest has them.
        matrix: The rate matrix of the branch above each node.
        inside_row: The row of the node's inside vector.
        family: The row under which the time on its branch is summed.
    """

    parent: Ints
    time: Floats
    length: Floats
    matrix: Ints
    inside_row: Ints
    family: Ints


@jit
def draw_history(
    branches: Branches,
    rates: Floats,
    roots: Floats,
    inside: Floats,
    time_in_state: Floats,
    random: np.random.Generator,
) -> tuple[Ints, Floats]:
    """Return the state of each node, and a row for each change, from the top of each branch downwards.

    ``roots`` has a row for each tree.
    A change has the node below the branch, the share of the branch above the change, the source and the target.
    The time in each state is added to ``time_in_state``. Hidden classes, which are the states beyond its
    columns, are drawn with the rest and then left out.
    """
    parent, size, visible = branches.parent, rates.shape[1], time_in_state.shape[1]
    speeds, jumps = _uniformise(rates)
    most_jumps = 0.0
    for node in range(len(parent)):
        most_jumps = max(most_jumps, speeds[branches.matrix[node]] * branches.length[node])
    most_terms = int(most_jumps + 40 * math.sqrt(most_jumps)) + _SPARE_TERMS
    powers, weights, scratch = np.empty((most_terms, size)), np.empty(most_terms), np.empty(size)
    states, changes, count = np.empty(len(parent), np.int64), np.empty((len(parent), 4)), 0
    tree = len(roots)

    for node in range(len(parent) - 1, -1, -1):
        matrix, below = branches.matrix[node], inside[branches.inside_row[node]]
        if parent[node] < 0:
            tree -= 1
            states[node] = _pick_product(roots[tree], below, scratch, random.random())
            continue
        state, x = int(states[parent[node]]), speeds[matrix] * branches.length[node]
        terms, total = _weigh_jumps(jumps[matrix], x, state, below, powers, weights)
        family, time = branches.family[node], branches.time[node]
        position = last_change = 0.0
        for remaining in range(pick(weights[:terms], random.random() * total), 0, -1):
            # The earliest of m uniform points lies a share 1 − U^(1/m) into what is left of the branch.
            position += (1 - position) * -math.expm1(-random.standard_exponential() / remaining)
            target = _pick_product(jumps[matrix, state], powers[remaining - 1], scratch, random.random())
            if target % visible != state % visible:
                if count == len(changes):
                    changes = np.concatenate((changes, changes))
                changes[count, 0], changes[count, 1] = node, position
                changes[count, 2], changes[count, 3] = state % visible, target % visible
                time_in_state[family, state % visible] += (position - last_change) * time
                count, last_change = count + 1, position
            state = target
        time_in_state[family, state % visible] += (1 - last_change) * time
        states[node] = state
    return (states % visible).astype(np.int8), changes[:count].copy()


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
    jump: Floats, x: float, state: int, inside: Floats, powers: Floats, weights: Floats
) -> tuple[int, float]:
    """Fill ``powers[n]`` with ``Bⁿv``, and the weight of each ``n``. Return how many there are, and their sum."""
    size, largest = len(jump), 0.0
    for target in range(size):
        powers[0, target] = inside[target]
        largest = max(largest, inside[target])
    poisson = math.exp(-x)
    weights[0] = total = poisson * inside[state]
    for n in range(1, len(weights)):
        # On a long branch exp(−x) underflows, and the recurrence would stay at zero.
        can_recur = poisson > 1e-290 or n > x
        poisson = poisson * x / n if can_recur else math.exp(n * math.log(x) - x - math.lgamma(n + 1))
        # Past the mode the Poisson terms fall faster than a geometric series, and no entry of Bⁿv grows.
        if n > x and poisson * largest * (n + 1) <= _TOLERANCE * total * (n + 1 - x):
            return n, total
        for source in range(size):
            entry = 0.0
            for target in range(size):
                entry += jump[source, target] * powers[n - 1, target]
            powers[n, source] = entry
        weights[n] = poisson * powers[n, state]
        total += weights[n]
    return len(weights), total


@inline
def _pick_product(left: Floats, right: Floats, scratch: Floats, uniform: float) -> int:
    """Draw a state in proportion to the product of two vectors."""
    total = 0.0
    for state in range(len(scratch)):
        scratch[state] = left[state] * right[state]
        total += scratch[state]
    return pick(scratch, uniform * total)
