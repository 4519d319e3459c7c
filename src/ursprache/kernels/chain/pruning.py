"""The one kernel: Felsenstein's pruning, with the exact gradient and every node's posterior."""

import math
from typing import Any, NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.jit import inline, signed, unsigned
from ursprache.kernels.chain.multiples import add_factor_gradient, finish_multiples, measure_multiples
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.chain.stationary import diameter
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
    """What a model gives the kernel, or the gradient of the log-likelihood with respect to those arrays.

    Attributes:
        rates: Shape (matrices, states, states), with a zero diagonal.
        roots: Shape (matrices, lanes). The root prior that goes with each matrix.
        vectors: Shape (rows, lanes). Evidence about nodes. Where an entry is zero, its gradient is given as zero.
    """

    rates: Floats
    roots: Floats
    vectors: Floats


class Buffers(NamedTuple):
    """Vectors per node. A tree's nodes start at row ``offset[tree]``.

    Attributes:
        inside: The likelihood of all below a node and its own evidence, given its state, up to a factor.
        before_strides: ``exp(Qr) · inside``, where ``r`` is what the branch has beyond a whole number of strides.
        message: ``exp(Qt) · inside``, for a branch of length ``t``: that likelihood, given the parent's state.
        posterior: The probability of each state, given everything.
        log_inside: While ``has_log_part``, a node's product so far is ``inside · exp(log_inside)``.
    """

    offset: Ints
    has_log_part: Bools
    inside: Floats
    before_strides: Floats
    message: Floats
    posterior: Floats
    log_inside: Floats


class Kernel(NamedTuple):
    """The kernel's inputs and outputs, with all the memory that it needs. One thread may use it.

    Attributes:
        choice: The forest from which each tree is taken.
        gradient: Of the log-likelihood. Its ``vectors`` have no rows if they are not wanted.
        log_likelihood: Of each tree, after a run.
        distinct: How many rate matrices have tables of their own. The rest are multiples of the first.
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
    offset, rows = (np.cumsum(nodes) - nodes, nodes.sum()) if keep_messages else (0 * nodes, nodes.max())
    vectors = (aligned_zeros(rows, width(size)) for _ in range(5))
    buffers = Buffers(offset, np.zeros(rows, np.bool_), *vectors)
    distinct = matrices - multiples
    tables = new_tables(matrices, distinct, size)
    return Kernel(trees, choice, inputs, gradient, log_likelihood, distinct, tables, buffers)


def pruning(kernel: Kernel, *, with_gradient: bool) -> Step:
    """Return the step that fills ``kernel.log_likelihood`` and, ``with_gradient``, the gradient and posteriors."""
    return _prune(Constant(kernel.inputs.rates.shape[1]), kernel, with_gradient)


@step
def _prune(size: int, kernel: Kernel, with_gradient: bool) -> None:
    trees, tables, gradient, rates = kernel.trees, kernel.tables, kernel.gradient, kernel.inputs.rates
    tables.extra_terms[0] = diameter(rates[0])[0] - 1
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
        offset = kernel.buffers.offset[tree]
        kernel.log_likelihood[tree] = _upward_pass(size, kernel, start, stop, offset)
        if with_gradient:
            _downward_pass(size, kernel, start, stop, offset)

    if with_gradient:
        for matrix in range(kernel.distinct):
            finish_gradient(size, tables, matrix, gradient.rates)
        finish_multiples(size, tables, kernel.distinct, rates, gradient.rates)


@inline
def _upward_pass(size: int, kernel: Kernel, start: int, stop: int, offset: int) -> float:
    """Fill one tree's inside vectors and messages, and return its log-likelihood."""
    trees, tables, buffers = kernel.trees, kernel.tables, kernel.buffers
    inside, extra, shift = buffers.inside, tables.extra_terms[0], offset - start
    start_upward_pass(size, kernel, start, stop, offset)

    log_scale = 0.0
    for index in range(start, stop - 1):
        node = unsigned(index)
        matrix, state = signed(trees.matrix[node]), signed(trees.state[node])
        table = matrix if matrix < kernel.distinct else 0
        c0 = table * tables.slots + POWERS
        strides, x = split_branch(tables, matrix, trees.length[node])
        if state >= 0:
            message = column_of(size, tables.columns, c0, extra, x, state)
        else:
            log_scale += finish_node(size, buffers, index + shift)
            message = series(tables.columns, c0, extra, x, load(size, inside, index + shift))
        if strides:
            store(buffers.before_strides, index + shift, message)
            message = take_strides(tables, table, strides, message)
        log_scale -= x
        store(buffers.message, index + shift, message)
        send_up(size, buffers, offset + trees.parent[node], message)
    prior = load(size, kernel.inputs.roots, trees.matrix[stop - 1])
    return log_scale + finish_root(size, buffers, stop - 1 + shift, prior)


@inline
def start_upward_pass(size: int, kernel: Kernel, start: int, stop: int, offset: int) -> None:
    """Start each node's inside vector as its own evidence."""
    for index in range(start, stop):
        evidence = load(size, kernel.inputs.vectors, kernel.trees.vector[unsigned(index)])
        store(kernel.buffers.inside, index - start + offset, evidence)


@inline
def send_up(size: int, buffers: Buffers, parent: int, message: Any) -> None:
    """Multiply a parent's inside vector by a child's message."""
    product = multiply(load(size, buffers.inside, parent), message)
    store(buffers.inside, parent, product)
    if is_extreme(product):
        _move_to_logs(size, buffers, parent)


@inline
def finish_node(size: int, buffers: Buffers, node: int) -> float:
    """Once all its children are in, put a node's whole product in ``inside``, less a factor whose log is returned."""
    return _return_from_logs(size, buffers, node) if buffers.has_log_part[unsigned(node)] else 0.0


@inline
def finish_root(size: int, buffers: Buffers, root: int, prior: Any) -> float:
    """Return the root's part of the log-likelihood."""
    log_scale = finish_node(size, buffers, root)
    return log_scale + math.log(total(multiply(prior, load(size, buffers.inside, root))))


@inline
def _move_to_logs(size: int, buffers: Buffers, node: int) -> None:
    """Move a node's product to the log scale, state by state: a later child may reverse their ranking."""
    for state in range(size):
        earlier = buffers.log_inside[node, state] if buffers.has_log_part[node] else 0.0
        buffers.log_inside[node, state] = earlier + math.log(buffers.inside[node, state])
        buffers.inside[node, state] = 1.0
    buffers.has_log_part[node] = True


@inline
def _return_from_logs(size: int, buffers: Buffers, node: int) -> float:
    """Set ``inside`` to the node's whole product divided by its largest entry, and return that entry's logarithm."""
    _move_to_logs(size, buffers, node)
    largest = -1e300
    for state in range(size):
        largest = max(largest, buffers.log_inside[node, state])
    for state in range(size):
        buffers.inside[node, state] = math.exp(buffers.log_inside[node, state] - largest)
    buffers.has_log_part[node] = False
    return largest


@inline
def _downward_pass(size: int, kernel: Kernel, start: int, stop: int, offset: int) -> None:
    """Fill one tree's posteriors, and add its part of the gradient.

    ``∂ log L / ∂ message = the parent's posterior / message``. This needs no product over siblings, so a
    polytomy costs no more than its children. ``adjoint`` carries that gradient down the branch, to ``inside``.
    """
    trees, tables, buffers = kernel.trees, kernel.tables, kernel.buffers
    posterior, extra, shift = buffers.posterior, tables.extra_terms[0], offset - start
    prior = load(size, kernel.inputs.roots, trees.matrix[stop - 1])
    in_prior = start_downward_pass(size, buffers, stop - 1 + shift, prior)
    accumulate(kernel.gradient.roots, trees.matrix[stop - 1], in_prior)

    for index in range(stop - 2, start - 1, -1):
        node = unsigned(index)
        matrix, state = signed(trees.matrix[node]), signed(trees.state[node])
        table = matrix if matrix < kernel.distinct else 0
        c0 = table * tables.slots + POWERS
        strides, x = split_branch(tables, matrix, trees.length[node])
        message = load(size, buffers.message, index + shift)
        adjoint = divide(load(size, posterior, offset + trees.parent[node]), message)
        if table != matrix:
            add_factor_gradient(tables, matrix, trees.length[node], message, adjoint)
        if strides:
            before_strides = load(size, buffers.before_strides, index + shift)
            adjoint = reverse_strides(size, tables, table, strides, before_strides, adjoint)
        if state >= 0:
            reverse_column(size, tables.adjoint, c0, extra, x, state, adjoint)
        else:
            below = load(size, buffers.inside, index + shift)
            adjoint = reverse_series(tables.rows, tables.adjoint, c0, extra, x, below, adjoint)
            store(posterior, index + shift, multiply(adjoint, below))
    finish_downward_pass(size, kernel, start, stop, offset)


@inline
def start_downward_pass(size: int, buffers: Buffers, root: int, prior: Any) -> Any:
    """Fill the root's posterior, and return the gradient in its prior."""
    below = load(size, buffers.inside, root)
    gradient = scale(below, 1 / total(multiply(prior, below)))
    store(buffers.posterior, root, multiply(prior, gradient))
    return gradient


@inline
def finish_downward_pass(size: int, kernel: Kernel, start: int, stop: int, offset: int) -> None:
    """If it is wanted, fill the gradient in the evidence, which is the posterior over the evidence."""
    for index in range(start, stop if len(kernel.gradient.vectors) else start):
        row = kernel.trees.vector[unsigned(index)]
        if row:
            posterior = load(size, kernel.buffers.posterior, index - start + offset)
            store(kernel.gradient.vectors, row, divide(posterior, load(size, kernel.inputs.vectors, row)))
