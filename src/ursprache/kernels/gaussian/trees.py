"""A Gaussian process down the trees plus a weighted sum of shared weights, with every tip's exact posterior.

Each node has a value ``u = kept × (its parent's) + normal(0, added)``, where ``kept`` is 0 at a root. A tip shows
``z = u + b · w``. The weights ``w`` are normal, and a tip's loadings ``b`` are zero but for a few columns. What is
known of a tip is a factor ``exp(−τ z² / 2 + ν z)``, with the *precision* τ and the *shift* ν.

All below a node then says ``exp(−P u² / 2 + u (h − c · w))`` of it, where ``c`` has only the columns that its
tips have. So one pass up removes the nodes, a small dense system gives the weights, and one pass down gives the
rest. Relatives are mostly neighbours and share their columns, so the cost is linear in the tips.
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import hot, jit, unsigned
from ursprache.kernels.gaussian.dense import factorise, invert_factorised


class Pattern(NamedTuple):
    """Trees, children before parents, with the columns that each node has.

    Attributes:
        row: The number of the tip at each node, or -1. A tip has no children.
        start: Where each node's entries start in the two arrays below. A tip's are in the order of its loadings.
        column: Of each entry.
        above: The parent's entry for the same column.
    """

    parent: Ints
    row: Ints
    start: Ints
    column: Ints
    above: Ints


class Process(NamedTuple):
    """The prior.

    Attributes:
        kept, added: By node.
        loadings: By tip, for each of its columns.
        precision: The inverse of the weights' covariance.
        log_determinant: That of ``precision``.
    """

    kept: Floats
    added: Floats
    loadings: Floats
    precision: Floats
    log_determinant: float


class Memory(NamedTuple):
    """Scratch for one thread.

    Attributes:
        curvature, slope: ``P`` and ``h`` of each node.
        coupling: ``c``, by entry.
        mean, variance: Of each node's value.
        covariance: Of a node's value with the weight of each of its entries.
        system, weights, weight_covariance: The weights' posterior precision, mean and covariance.
    """

    curvature: Floats
    slope: Floats
    coupling: Floats
    mean: Floats
    variance: Floats
    covariance: Floats
    system: Floats
    weights: Floats
    weight_covariance: Floats


@jit
def new_pattern(parent: Ints, row: Ints, columns: Ints) -> Pattern:
    """Find each node's columns, given those of each tip."""
    count = len(parent)
    last_child, sibling = np.full(count, -1), np.full(count, -1)
    start, entry_of = np.zeros(count + 1, np.int32), np.full(columns.max() + 1, -1)
    column, above = np.zeros(4 * columns.size, np.int16), np.zeros(4 * columns.size, np.int32)
    for node in range(count):
        used, child = start[node], last_child[node]
        if used + columns.shape[1] + len(entry_of) > len(column):
            room = len(column) + columns.shape[1] + len(entry_of)
            column, above = (
                np.append(column, np.zeros(room, np.int16)),
                np.append(above, np.zeros(room, np.int32)),
            )
        if row[node] >= 0:
            for own_column in columns[row[node]]:
                column[used], used = own_column, used + 1
        while child >= 0:
            for entry in range(start[child], start[child + 1]):
                if entry_of[column[entry]] < start[node]:
                    entry_of[column[entry]], column[used], used = used, column[entry], used + 1
                above[entry] = entry_of[column[entry]]
            child = sibling[child]
        start[node + 1] = used
        if parent[node] >= 0:
            sibling[node], last_child[parent[node]] = last_child[parent[node]], node
    return Pattern(parent, row, start, column[: start[-1]].copy(), above[: start[-1]].copy())


def new_memory(pattern: Pattern, weights: int) -> Memory:
    """Allocate the scratch for a pattern."""
    curvature, slope, mean, variance = np.zeros((4, len(pattern.parent)))
    coupling, covariance = np.zeros((2, len(pattern.column)))
    system, inverse = np.zeros((2, weights, weights))
    return Memory(curvature, slope, coupling, mean, variance, covariance, system, np.zeros(weights), inverse)


@hot
def integrate(pattern: Pattern, process: Process, precision: Floats, shift: Floats, memory: Memory) -> float:
    """Return the logarithm of the prior mean of the product of all tips' factors."""
    curvature, slope, system, weights = memory.curvature, memory.slope, memory.system, memory.weights
    for array in (curvature, slope, memory.coupling, weights, system.reshape(-1)):
        for index in range(len(array)):
            array[index] = 0.0
    result, product = 0.0, 1.0
    for node in range(len(pattern.parent)):
        entries = slice(pattern.start[node], pattern.start[node + 1])
        columns, coupling, row = pattern.column[entries], memory.coupling[entries], pattern.row[node]
        if row >= 0:
            curvature[node], slope[node] = precision[row], shift[row]
        divisor = 1 + process.added[node] * curvature[node]
        gain = process.added[node] / divisor
        # Removing the node leaves a term of rank one in the weights.
        vector, on_system, on_weights = coupling, -gain, -gain * slope[node]
        if row >= 0:
            vector, on_system, on_weights = (
                process.loadings[row],
                precision[row] / divisor,
                shift[row] / divisor,
            )
            for a in range(len(columns)):
                coupling[a] = precision[row] * vector[a]
        if curvature[node] == 0 and slope[node] == 0:
            continue
        for a in range(len(columns)):
            line, scaled = system[unsigned(columns[a])], on_system * vector[a]
            weights[unsigned(columns[a])] += on_weights * vector[a]
            line[unsigned(columns[a])] += 0.5 * scaled * vector[a]
            for b in range(a):
                line[unsigned(columns[b])] += scaled * vector[b]
        result, product = result + 0.5 * gain * slope[node] ** 2, product * divisor
        if product > 1e200:
            result, product = result - 0.5 * math.log(product), 1.0
        parent, passed = pattern.parent[node], process.kept[node] / divisor
        if parent >= 0:
            curvature[parent] += passed * process.kept[node] * curvature[node]
            slope[parent] += passed * slope[node]
            for a, entry in enumerate(pattern.above[entries]):
                memory.coupling[unsigned(entry)] += passed * coupling[a]

    for i in range(len(weights)):
        for j in range(i, len(weights)):
            system[i, j] += system[j, i] + process.precision[i, j]
    result += 0.5 * (process.log_determinant - factorise(system, weights) - math.log(product))
    for i in range(len(weights)):
        result += 0.5 * weights[i] ** 2 / system[i, i]
    return result


@hot
def find_marginals(
    pattern: Pattern, process: Process, memory: Memory, mean: Floats, variance: Floats
) -> None:
    """After :func:`integrate`, fill the posterior mean and variance of each tip's ``z``."""
    invert_factorised(memory.system, memory.weights, memory.weight_covariance)
    for node in range(len(pattern.parent) - 1, -1, -1):
        entries = slice(pattern.start[node], pattern.start[node + 1])
        columns, above, parent, row = (
            pattern.column[entries],
            pattern.above[entries],
            pattern.parent[node],
            pattern.row[node],
        )
        # Given its parent and the weights, the node is normal, with the variance ``gain`` and the mean
        # ``passed × parent + gain × (h − c · w)``. For a tip's z, that has ``b / divisor`` in place of ``−gain × c``.
        divisor = 1 + process.added[node] * memory.curvature[node]
        passed, gain = process.kept[node] / divisor, process.added[node] / divisor
        vector, factor = (
            (process.loadings[row], 1 / divisor) if row >= 0 else (memory.coupling[entries], -gain)
        )
        node_mean, node_variance = gain * memory.slope[node], gain
        if parent >= 0:
            node_mean += passed * memory.mean[parent]
            node_variance += passed**2 * memory.variance[parent]
        for a in range(len(columns)):
            line, with_weights = memory.weight_covariance[unsigned(columns[a])], 0.0
            for b in range(len(columns)):
                with_weights += line[unsigned(columns[b])] * vector[b]
            with_parent = passed * memory.covariance[unsigned(above[a])] if parent >= 0 else 0.0
            memory.covariance[entries.start + a] = with_parent + factor * with_weights
            node_mean += factor * vector[a] * memory.weights[unsigned(columns[a])]
            node_variance += factor * vector[a] * (2 * with_parent + factor * with_weights)
        memory.mean[node], memory.variance[node] = node_mean, node_variance
        if row >= 0:
            mean[row], variance[row] = node_mean, node_variance
