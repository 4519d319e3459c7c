"""The one kernel: Felsenstein's pruning, with the exact gradient and every node's posterior."""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import address_of, call, hot, inline, signed, unsigned
from ursprache.kernels.chain.multiples import add_stretch, finish_multiples, measure_multiples
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.chain.transition import (
    POWERS,
    Tables,
    column_of,
    fill,
    finish_gradient,
    new_tables,
    reverse_column,
    reverse_series,
    reverse_strides,
    series,
    split_branch,
    start_gradient,
    take_strides,
)
from ursprache.kernels.lanes import (
    accumulate,
    aligned_zeros,
    divide,
    is_extreme,
    load,
    multiply,
    scale,
    store,
    total,
    width,
    zeros,
)


class Inputs(NamedTuple):
    """What a model gives the kernel; or the gradient of the log-likelihood in the same.

    Attributes:
        rates: Shape (matrices, states, states), with a zero diagonal.
        roots: Shape (matrices, lanes). The root prior that goes with each matrix.
        vectors: Shape (rows, lanes). Evidence about nodes. The gradient counts as zero where the evidence is.
    """

    rates: Floats
    roots: Floats
    vectors: Floats


class Buffers(NamedTuple):
    """Vectors per node. A tree's nodes lie from ``place[tree]`` on.

    Attributes:
        inside: The likelihood of all below a node and its own evidence, given its state, up to a factor.
        partway: The same, given the state at the point of its branch from which whole strides remain.
        message: The same, given the state of its parent.
        posterior: The probability of each state, given everything.
        spill: The logarithm of a further factor of ``inside``, if ``spilled``.
    """

    place: Ints
    inside: Floats
    partway: Floats
    message: Floats
    posterior: Floats
    spill: Floats
    spilled: np.ndarray


class Kernel(NamedTuple):
    """The kernel for one number of states, with all the memory that it needs. One thread may use it.

    Attributes:
        choice: The forest from which each tree is taken.
        log_likelihood: Of each tree, after a run.
        vectors_vary: Whether the gradient in the vectors is wanted.
        distinct: The rate matrices from this one on are multiples of the first.
    """

    address: int
    size: int
    trees: Packed
    choice: Ints
    inputs: Inputs
    gradient: Inputs
    log_likelihood: Floats
    vectors_vary: bool
    distinct: int
    tables: Tables
    buffers: Buffers


def new_kernel(
    trees: Packed, size: int, vectors: int, *, vectors_vary: bool, whole: bool = False, multiples: int = 0
) -> Kernel:
    """Allocate a kernel. With ``whole`` all trees' messages outlast a run; else the trees share their memory."""
    matrices, lanes = len(trees.longest), width(size)
    nodes = np.diff(trees.start).max(axis=0)
    place, room = (np.cumsum(nodes) - nodes, nodes.sum()) if whole else (0 * nodes, nodes.max())
    inside, partway, message, posterior, spill = (aligned_zeros(room, lanes) for _ in range(5))
    inputs, gradient = (
        Inputs(
            np.zeros((matrices, size, size)), aligned_zeros(matrices, lanes), aligned_zeros(vectors, lanes)
        )
        for _ in range(2)
    )
    inputs.vectors[0, :size] = 1.0
    buffers = Buffers(place, inside, partway, message, posterior, spill, np.zeros(room, np.bool_))
    choice, log_likelihood = np.zeros(len(nodes), np.int64), np.zeros(len(nodes))
    distinct = matrices - multiples
    tables = new_tables(matrices, distinct, size)
    kernel = Kernel(
        0, size, trees, choice, inputs, gradient, log_likelihood, vectors_vary, distinct, tables, buffers
    )
    if size not in _addresses:
        _addresses[size] = address_of(_prune, size, kernel, True)
    return kernel._replace(address=_addresses[size])


_addresses: dict[int, int] = {}


@inline
def prune(kernel: Kernel, with_gradient: bool) -> float:
    """Return the log-likelihood of the chosen trees. ``with_gradient`` fills the gradient and the posteriors.

    The call goes by address, so that only the kernel is compiled once per number of states, not its callers.
    """
    return float(call(kernel.address, kernel.size, kernel, with_gradient))


@hot
def _prune(size: int, kernel: Kernel, with_gradient: bool) -> float:
    trees, tables, gradient, rates = kernel.trees, kernel.tables, kernel.gradient, kernel.inputs.rates
    longest, branches = measure_multiples(size, tables, kernel.distinct, rates, trees)
    for matrix in range(len(rates)):
        store(gradient.roots, matrix, zeros(size))
        if matrix >= kernel.distinct:
            tables.speed[matrix] *= tables.speed[0]
            continue
        if matrix:
            longest, branches = trees.longest[matrix], trees.branches[matrix]
        if not fill(size, tables, matrix, rates, longest, branches):
            for tree in range(len(kernel.choice)):
                kernel.log_likelihood[tree] = -math.inf
            return -math.inf
        if with_gradient:
            start_gradient(size, tables, matrix)

    result = 0.0
    for tree in range(len(kernel.choice)):
        start, stop = trees.start[kernel.choice[tree], tree], trees.start[kernel.choice[tree], tree + 1]
        place = kernel.buffers.place[tree]
        kernel.log_likelihood[tree] = _go_up(size, kernel, start, stop, place)
        result += kernel.log_likelihood[tree]
        if with_gradient:
            _go_down(size, kernel, start, stop, place)

    if with_gradient:
        for matrix in range(kernel.distinct):
            finish_gradient(size, tables, matrix, gradient.rates)
        finish_multiples(size, tables, kernel.distinct, rates, gradient.rates)
    return result


@inline
def _go_up(size: int, kernel: Kernel, start: int, stop: int, place: int) -> float:
    """Fill one tree's inside vectors and messages, and return its log-likelihood."""
    trees, tables, buffers = kernel.trees, kernel.tables, kernel.buffers
    inside, more, shift = buffers.inside, tables.detours[0], place - start
    for index in range(start, stop):
        store(inside, index + shift, load(size, kernel.inputs.vectors, trees.vector[unsigned(index)]))

    log_scale = 0.0
    for index in range(start, stop - 1):
        node = unsigned(index)
        matrix, state = signed(trees.matrix[node]), signed(trees.state[node])
        table = matrix if matrix < kernel.distinct else 0
        first = table * tables.slots + POWERS
        strides, x = split_branch(tables, matrix, trees.length[node])
        if state >= 0:
            message = column_of(size, tables.columns, first, more, x, state)
        else:
            if buffers.spilled[unsigned(index + shift)]:
                log_scale += _take_back(size, buffers, index + shift)
            message = series(tables.columns, first, more, x, load(size, inside, index + shift))
        if strides:
            store(buffers.partway, index + shift, message)
            message = take_strides(tables, table, strides, message)
        log_scale -= x
        store(buffers.message, index + shift, message)
        parent = place + trees.parent[node]
        product = multiply(load(size, inside, parent), message)
        store(inside, parent, product)
        if is_extreme(product):
            _spill(size, buffers, parent)

    root = stop - 1 + shift
    if buffers.spilled[root]:
        log_scale += _take_back(size, buffers, root)
    prior = load(size, kernel.inputs.roots, trees.matrix[stop - 1])
    likelihood = total(multiply(prior, load(size, inside, root)))
    return log_scale + math.log(likelihood)


@inline
def _spill(size: int, buffers: Buffers, node: int) -> None:
    """Move a node's product to the log scale, state by state: a later child may reverse their ranking."""
    for state in range(size):
        earlier = buffers.spill[node, state] if buffers.spilled[node] else 0.0
        buffers.spill[node, state] = earlier + math.log(buffers.inside[node, state])
        buffers.inside[node, state] = 1.0
    buffers.spilled[node] = True


@inline
def _take_back(size: int, buffers: Buffers, node: int) -> float:
    """Return a spilled node to the plain scale, less a factor whose logarithm is returned."""
    _spill(size, buffers, node)
    largest = -1e300
    for state in range(size):
        largest = max(largest, buffers.spill[node, state])
    for state in range(size):
        buffers.inside[node, state] = math.exp(buffers.spill[node, state] - largest)
    buffers.spilled[node] = False
    return largest


@inline
def _go_down(size: int, kernel: Kernel, start: int, stop: int, place: int) -> None:
    """Fill one tree's posteriors, and add its part of the gradient.

    The gradient in a node's message is its parent's posterior divided by that message. It needs no product
    over siblings, so a polytomy costs no more than its children.
    """
    trees, tables, buffers = kernel.trees, kernel.tables, kernel.buffers
    posterior, more, shift = buffers.posterior, tables.detours[0], place - start
    below = load(size, buffers.inside, stop - 1 + shift)
    joint = multiply(load(size, kernel.inputs.roots, trees.matrix[stop - 1]), below)
    store(posterior, stop - 1 + shift, scale(joint, 1 / total(joint)))
    accumulate(kernel.gradient.roots, trees.matrix[stop - 1], scale(below, 1 / total(joint)))

    for index in range(stop - 2, start - 1, -1):
        node = unsigned(index)
        matrix, state = signed(trees.matrix[node]), signed(trees.state[node])
        table = matrix if matrix < kernel.distinct else 0
        first = table * tables.slots + POWERS
        strides, x = split_branch(tables, matrix, trees.length[node])
        message = load(size, buffers.message, index + shift)
        pull = divide(load(size, posterior, place + trees.parent[node]), message)
        if table != matrix:
            add_stretch(tables, matrix, trees.length[node], message, pull)
        if strides:
            partway = load(size, buffers.partway, index + shift)
            pull = reverse_strides(size, tables, table, strides, partway, pull)
        if state >= 0:
            reverse_column(size, tables.adjoint, first, more, x, state, pull)
        else:
            below = load(size, buffers.inside, index + shift)
            pull = reverse_series(tables.rows, tables.adjoint, first, more, x, below, pull)
            store(posterior, index + shift, multiply(pull, below))

    if kernel.vectors_vary:
        for index in range(start, stop):
            row = trees.vector[unsigned(index)]
            if row:
                evidence = load(size, kernel.inputs.vectors, row)
                store(kernel.gradient.vectors, row, divide(load(size, posterior, index + shift), evidence))
