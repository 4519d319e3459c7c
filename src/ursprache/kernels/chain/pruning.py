"""The one kernel: Felsenstein's pruning, with the exact gradient and every node's posterior."""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import inline, signed, unsigned
from ursprache.kernels.chain.multiples import add_stretch, finish_multiples, measure_multiples
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.chain.stationary import explore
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
from ursprache.kernels.steps import Constant, Step, step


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
    """The kernel's inputs and outputs, with all the memory that it needs. One thread may use it.

    Attributes:
        choice: The forest from which each tree is taken.
        gradient: That of the log-likelihood. Its ``vectors`` have no rows if they are not wanted.
        log_likelihood: Of each tree, after a run.
        distinct: The rate matrices from this one on are multiples of the first.
    """

    trees: Packed
    choice: Ints
    inputs: Inputs
    gradient: Inputs
    log_likelihood: Floats
    distinct: int
    tables: Tables
    buffers: Buffers


def new_kernel(
    trees: Packed,
    choice: Ints,
    inputs: Inputs,
    gradient: Inputs,
    log_likelihood: Floats,
    *,
    keep_messages: bool = False,
    multiples: int = 0,
) -> Kernel:
    """Allocate a kernel around the given arrays. Unless ``keep_messages``, the trees share their buffers."""
    matrices, size, _ = inputs.rates.shape
    nodes = np.diff(trees.start).max(axis=0)
    place, room = (np.cumsum(nodes) - nodes, nodes.sum()) if keep_messages else (0 * nodes, nodes.max())
    inside, partway, message, posterior, spill = (aligned_zeros(room, width(size)) for _ in range(5))
    buffers = Buffers(place, inside, partway, message, posterior, spill, np.zeros(room, np.bool_))
    distinct = matrices - multiples
    tables = new_tables(matrices, distinct, size)
    return Kernel(trees, choice, inputs, gradient, log_likelihood, distinct, tables, buffers)


def pruning(kernel: Kernel, *, with_gradient: bool) -> Step:
    """Return the step that fills ``kernel.log_likelihood`` and, ``with_gradient``, the gradient and posteriors."""
    return _prune(Constant(kernel.inputs.rates.shape[1]), kernel, with_gradient)


@step
def _prune(size: int, kernel: Kernel, with_gradient: bool) -> None:
    trees, tables, gradient, rates = kernel.trees, kernel.tables, kernel.gradient, kernel.inputs.rates
    tables.detours[0] = explore(rates[0])[0] - 1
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
            return
        if with_gradient:
            start_gradient(size, tables, matrix)

    for tree in range(len(kernel.choice)):
        start, stop = trees.start[kernel.choice[tree], tree], trees.start[kernel.choice[tree], tree + 1]
        place = kernel.buffers.place[tree]
        kernel.log_likelihood[tree] = _go_up(size, kernel, start, stop, place)
        if with_gradient:
            _go_down(size, kernel, start, stop, place)

    if with_gradient:
        for matrix in range(kernel.distinct):
            finish_gradient(size, tables, matrix, gradient.rates)
        finish_multiples(size, tables, kernel.distinct, rates, gradient.rates)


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

    if len(kernel.gradient.vectors):
        for index in range(start, stop):
            row = trees.vector[unsigned(index)]
            if row:
                evidence = load(size, kernel.inputs.vectors, row)
                store(kernel.gradient.vectors, row, divide(load(size, posterior, index + shift), evidence))
