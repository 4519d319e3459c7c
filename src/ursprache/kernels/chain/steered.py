"""Pruning where every branch has a rate matrix of its own: its group's, with each column multiplied.

With ``R`` as the group's rates and ``c`` as the branch's multipliers, the rate from ``i`` to ``j`` is ``Rᵢⱼ cⱼ``. No
table of powers can be shared, so each branch sums its own series. With μ as the largest rate of leaving a state,
``S = t (Q + μ I)`` has no negative entry, and by Horner's rule::

    exp(Qt) v = exp(−μt) r₀,    rₘ₋₁ = v + S rₘ / m,    r_M = v
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import inline, signed, unsigned
from ursprache.core.limits import MAX_STATES
from ursprache.kernels.chain.pruning import (
    Kernel,
    finish_downward_pass,
    finish_node,
    finish_root,
    send_up,
    start_downward_pass,
    start_upward_pass,
)
from ursprache.kernels.chain.stationary import diameter
from ursprache.kernels.lanes import (
    add_outer,
    aligned_zeros,
    apply,
    divide,
    largest,
    load,
    multiply,
    scale,
    scale_add,
    store,
    total,
    transpose,
    width,
    zeros,
)
from ursprache.kernels.steps import Constant, Step, step

MOST_CHANGES = 400.0
"""A branch with a larger ``μt`` makes the likelihood zero."""
_TOLERANCE = 1e-5
"""The first term that is left out, relative to the chance of a direct change."""
_REACH = np.array([0.0, *(math.exp((math.lgamma(m + 2) + math.log(_TOLERANCE)) / m) for m in range(1, 1200))])
"""The largest ``μt`` for which each number of terms is enough."""
_LONGEST = len(_REACH) + MAX_STATES


class Steering(NamedTuple):
    """What this kernel needs beyond a :class:`Kernel`.

    Attributes:
        multipliers, gradient: A row for each node of the chosen trees, in their packed order.
        steers_roots: Whether a root's multipliers apply to its prior, which is then normalised again.
        columns, rows, adjoint: Scratch: the rate matrices, their transposes and their gradients, as vectors.
        series, first_row: Scratch: the ``rₘ`` of one tree's branches, and where each branch's start. Those for
            which there is no room start at 0, and are summed again on the way down.
    """

    multipliers: Floats
    gradient: Floats
    steers_roots: int
    columns: Floats
    rows: Floats
    adjoint: Floats
    series: Floats
    first_row: Ints


def new_steering(kernel: Kernel, multipliers: Floats, gradient: Floats, *, steers_roots: bool) -> Steering:
    """Allocate the scratch."""
    matrices, size, _ = kernel.inputs.rates.shape
    columns, rows, adjoint = (aligned_zeros(matrices, size, width(size)) for _ in range(3))
    nodes = len(kernel.buffers.inside)
    series, first_row = (
        aligned_zeros(3 * _LONGEST + min(16 * nodes, 20_000), width(size)),
        np.zeros(nodes, np.int64),
    )
    return Steering(multipliers, gradient, int(steers_roots), columns, rows, adjoint, series, first_row)


def steered_pruning(kernel: Kernel, steering: Steering, *, with_gradient: bool) -> Step:
    """Return the step that fills ``kernel.log_likelihood`` and, ``with_gradient``, the gradients and posteriors."""
    return _prune(Constant(kernel.inputs.rates.shape[1]), kernel, steering, with_gradient)


@step
def _prune(size: int, kernel: Kernel, steering: Steering, with_gradient: bool) -> None:
    trees, rates = kernel.trees, kernel.inputs.rates
    for matrix in range(len(rates)):
        store(kernel.gradient.roots, matrix, zeros(size))
        for source in range(size):
            store(steering.adjoint, matrix * size + source, zeros(size))
            for target in range(size):
                steering.rows[matrix, source, target] = rates[matrix, source, target]
        transpose(size, steering.rows, matrix, steering.columns)

    extra, row = diameter(rates[0])[0] - 1, signed(0)
    for tree in range(len(kernel.choice)):
        start, stop = trees.start[kernel.choice[tree], tree], trees.start[kernel.choice[tree], tree + 1]
        offset = kernel.buffers.offset[tree]
        kernel.log_likelihood[tree] = _upward_pass(size, kernel, steering, start, stop, offset, row, extra)
        if with_gradient and kernel.log_likelihood[tree] > -math.inf:
            _downward_pass(size, kernel, steering, start, stop, offset, row, extra)
        row += stop - start

    for matrix in range(len(rates) if with_gradient else 0):
        for source in range(size):
            for target in range(size):
                kernel.gradient.rates[matrix, source, target] = steering.adjoint[matrix, target, source]


@inline
def _plan_series(
    size: int, kernel: Kernel, steering: Steering, matrix: int, scaled: Any
) -> tuple[float, int, Any]:
    """Return ``μt``, the number of terms and the diagonal of ``S``. ``scaled`` is ``t c``."""
    leaving = apply(steering.columns, matrix, scaled)
    x, terms = largest(leaving), 1
    while min(x, MOST_CHANGES) > _REACH[terms]:
        terms += 1
    # Row 0 of the evidence is all ones.
    return x, terms, scale_add(leaving, -1.0, scale(load(size, kernel.inputs.vectors, 0), x))


@inline
def _sum_series(
    steering: Steering, matrix: int, scaled: Any, diagonal: Any, below: Any, terms: int, first: int
) -> Any:
    """Return ``r₀``, and keep the others in the rows after ``first``."""
    result = below
    for term in range(terms, 0, -1):
        store(steering.series, first + term, result)
        moved = scale_add(
            apply(steering.columns, matrix, multiply(scaled, result)), 1.0, multiply(diagonal, result)
        )
        result = scale_add(moved, 1 / term, below)
    return result


@inline
def _root_prior(size: int, kernel: Kernel, steering: Steering, matrix: int, row: int) -> tuple[Any, Any]:
    """Return a root's prior, and its ratio to the prior of its matrix."""
    prior, factor = load(size, kernel.inputs.roots, matrix), load(size, kernel.inputs.vectors, 0)
    if steering.steers_roots:
        factor = load(size, steering.multipliers, row)
        factor = scale(factor, 1 / total(multiply(prior, factor)))
    return multiply(prior, factor), factor


@inline
def _upward_pass(
    size: int, kernel: Kernel, steering: Steering, start: int, stop: int, offset: int, row: int, extra: int
) -> float:
    trees, buffers, log_scale = kernel.trees, kernel.buffers, 0.0
    used = signed(_LONGEST)
    start_upward_pass(size, kernel, start, stop, offset)
    for index in range(start, stop - 1):
        node, place = unsigned(index), index - start + offset
        log_scale += finish_node(size, buffers, place)
        scaled = scale(load(size, steering.multipliers, index - start + row), trees.length[node])
        below = load(size, buffers.inside, place)
        matrix = signed(trees.matrix[node])
        x, terms, diagonal = _plan_series(size, kernel, steering, matrix, scaled)
        steering.first_row[place] = first = used if used + _LONGEST < len(steering.series) else 0
        used += terms + extra
        message = _sum_series(steering, matrix, scaled, diagonal, below, terms + extra, first)
        log_scale -= x if x <= MOST_CHANGES else math.inf
        store(buffers.message, place, message)
        if x > 100:
            message, log_scale = scale(message, math.exp(-x)), log_scale + x
        send_up(size, buffers, offset + trees.parent[node], message)
    prior, _ = _root_prior(size, kernel, steering, signed(trees.matrix[stop - 1]), stop - 1 - start + row)
    return log_scale + finish_root(size, buffers, stop - 1 - start + offset, prior)


@inline
def _downward_pass(
    size: int, kernel: Kernel, steering: Steering, start: int, stop: int, offset: int, row: int, extra: int
) -> None:
    trees, buffers = kernel.trees, kernel.buffers
    matrix, root_row, root = signed(trees.matrix[stop - 1]), stop - 1 - start + row, stop - 1 - start + offset
    prior, factor = _root_prior(size, kernel, steering, matrix, root_row)
    # The prior sums to 1 whatever moves it, so 1 comes off the gradient in each of its entries.
    in_prior = scale_add(
        load(size, kernel.inputs.vectors, 0),
        -1.0 * steering.steers_roots,
        start_downward_pass(size, buffers, root, prior),
    )
    store(
        kernel.gradient.roots,
        matrix,
        scale_add(multiply(in_prior, factor), 1.0, load(size, kernel.gradient.roots, matrix)),
    )
    in_multipliers = divide(multiply(in_prior, prior), load(size, steering.multipliers, root_row))
    store(steering.gradient, root_row, scale(in_multipliers, 1.0 * steering.steers_roots))

    for index in range(stop - 2, start - 1, -1):
        node, place = unsigned(index), index - start + offset
        matrix, length = signed(trees.matrix[node]), trees.length[node]
        scaled = scale(load(size, steering.multipliers, index - start + row), length)
        below = load(size, buffers.inside, place)
        _, terms, diagonal = _plan_series(size, kernel, steering, matrix, scaled)
        first = steering.first_row[place]
        if not first:
            _sum_series(steering, matrix, scaled, diagonal, below, terms + extra, first)
        adjoint = divide(
            load(size, buffers.posterior, offset + trees.parent[node]), load(size, buffers.message, place)
        )
        in_below, in_scaled, in_diagonal = adjoint, zeros(size), zeros(size)
        for term in range(1, terms + extra + 1):
            adjoint, earlier = scale(adjoint, 1 / term), load(size, steering.series, first + term)
            add_outer(steering.adjoint, matrix, adjoint, multiply(scaled, earlier))
            arriving = apply(steering.rows, matrix, adjoint)
            in_scaled = scale_add(multiply(arriving, earlier), 1.0, in_scaled)
            in_diagonal = scale_add(multiply(adjoint, earlier), -1.0, in_diagonal)
            adjoint = scale_add(multiply(arriving, scaled), 1.0, multiply(diagonal, adjoint))
            in_below = scale_add(adjoint, 1.0, in_below)
        # The diagonal falls with the rates of leaving. μ cancels against the factor exp(−μt).
        add_outer(steering.adjoint, matrix, in_diagonal, scaled)
        in_scaled = scale_add(apply(steering.rows, matrix, in_diagonal), 1.0, in_scaled)
        store(steering.gradient, index - start + row, scale(in_scaled, length))
        store(buffers.posterior, place, multiply(in_below, below))
    finish_downward_pass(size, kernel, start, stop, offset)
