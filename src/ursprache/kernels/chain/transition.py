"""Transition probabilities by uniformisation, and their gradient.

With μ the largest rate of leaving a state, ``B = I + Q/μ`` is a stochastic matrix, and for ``x = μt``

    exp(Qt) = exp(−x) Σ xᵐ Cₘ,    Cₘ = Bᵐ/m!

All branches share the ``Cₘ``. No term is negative, so small probabilities keep their relative accuracy, and a
defective ``Q`` is nothing special. The factor ``exp(−x)`` is left to the caller, who sums the ``x``.

The sum serves only what is left of ``x`` after whole strides of ``STRIDE``, so it needs few terms. The strides
are taken by the digits of their number, through a table of powers of one stride's matrix. The more branches
share a table, the larger its base. The gradient is each of these sums and products run backwards.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import inline, unsigned
from ursprache.kernels.lanes import (
    accumulate,
    add_outer,
    aligned_zeros,
    apply,
    divide,
    load,
    scale,
    scale_add,
    store,
    transpose,
    width,
    zeros,
)

STRIDE = 1 / 64
TERMS = 5
"""Below one stride, these give the chance of a direct change to 5e-10 of itself, and any chance to 1e-11."""
MOST_BITS = 47
"""So a branch may hold up to 2⁴¹ expected changes. Beyond that the likelihood counts as zero."""
POWERS = 96
_MORE_FOR_STRIDE = 2
"""Further terms for the matrix of one stride, whose error a long branch repeats."""


class Tables(NamedTuple):
    """What the branches under each rate matrix share. Each matrix has ``slots`` places in the stacks.

    Attributes:
        columns: The powers of a stride, digit by digit and without the zeroth, then the ``Cₘ``.
        rows: Their transposes.
        adjoint: The gradient of the log-likelihood in each of them.
        speed: μ.
        detours: One less than the most changes that any state needs to reach another. So many more terms are
            taken. Whoever sets a rate to zero keeps this up to date.
        terms, powers: How many of each are filled in.
        bits: The binary logarithm of the base.
        stretch: For a matrix that is a multiple of the first, the gradient in the log factor, summed by lane.
        trail: Scratch: the vector before each digit of one branch.
    """

    columns: Floats
    rows: Floats
    adjoint: Floats
    slots: int
    speed: Floats
    detours: Ints
    terms: Ints
    powers: Ints
    bits: Ints
    stretch: Floats
    trail: Floats


def new_tables(count: int, distinct: int, size: int) -> Tables:
    """Allocate the tables of ``count`` rate matrices over ``size`` states, of which the first are ``distinct``."""
    slots = POWERS + TERMS + _MORE_FOR_STRIDE + size
    columns, rows, adjoint = (aligned_zeros(distinct * slots, size, width(size)) for _ in range(3))
    terms, powers, bits = np.zeros((3, count), np.int64)
    speed, detours, trail = np.zeros(count), np.zeros(1, np.int64), aligned_zeros(MOST_BITS, width(size))
    stretch = aligned_zeros(count, width(size))
    return Tables(columns, rows, adjoint, slots, speed, detours, terms, powers, bits, stretch, trail)


@inline
def fill(size: int, tables: Tables, matrix: int, rates: Floats, longest: float, branches: float) -> bool:
    """Fill the tables of ``rates[matrix]`` for so many branches up to ``longest``. Tell whether that was possible."""
    columns, first_power = tables.columns, matrix * tables.slots
    first = first_power + POWERS
    speed = 1e-200
    for source in range(size):
        leaving = 0.0
        for target in range(size):
            leaving += rates[matrix, source, target]
        if not leaving * longest < STRIDE * 2.0**MOST_BITS:
            return False
        speed = max(speed, leaving)
        columns[first + 1, source, source] = leaving
    for source in range(size):
        staying = speed - columns[first + 1, source, source]
        for target in range(size):
            columns[first + 1, target, source] = rates[matrix, source, target] * (1 / speed)
        columns[first, source, source] = 1.0
        columns[first + 1, source, source] = staying * (1 / speed)

    bits, powers = _choose_base(size, int(speed * longest / STRIDE), branches)
    terms = TERMS + tables.detours[0] + (_MORE_FOR_STRIDE if powers else 0)
    tables.speed[matrix], tables.terms[matrix] = speed, terms
    tables.bits[matrix], tables.powers[matrix] = bits, powers
    for term in range(2, terms):
        for column in range(size):
            before = load(size, columns, (first + term - 1) * size + column)
            store(columns, (first + term) * size + column, scale(apply(columns, first + 1, before), 1 / term))

    unit = first_power
    for power in range(first_power, first_power + powers):
        sums = zeros(size)
        for column in range(size):
            if power == first_power:
                entries = column_of(size, columns, first, terms - TERMS, STRIDE, column)
            else:
                entries = apply(columns, unit, load(size, columns, (power - 1) * size + column))
            store(columns, power * size + column, entries)
            sums = scale_add(entries, 1.0, sums)
        if power == first_power or power == unit + (1 << bits) - 1:
            unit = power
            # Rows that sum to one again keep rounding errors from growing with each digit.
            for row in range(power * size, (power + 1) * size):
                store(columns, row, divide(load(size, columns, row), sums))
    return True


@inline
def _choose_base(size: int, strides: int, branches: float) -> tuple[int, int]:
    """Return the bits per digit that cost least for up to so many strides, and how many powers they need."""
    best, least = (1, 0), math.inf
    for bits in range(1, 7):
        rest, lower = strides, 0
        while rest >> bits:
            rest, lower = rest >> bits, lower + 1
        powers = lower * ((1 << bits) - 1) + rest
        cost = powers * size + 0.5 * branches * lower
        if powers <= POWERS and cost < least:
            best, least = (bits, powers), cost
    return best


@inline
def start_gradient(size: int, tables: Tables, matrix: int) -> None:
    """Transpose the filled tables, and clear their gradient."""
    first_power, powers = matrix * tables.slots, tables.powers[matrix]
    for number in range(powers + tables.terms[matrix]):
        slot = first_power + (number if number < powers else number - powers + POWERS)
        transpose(size, tables.columns, slot, tables.rows)
        for column in range(size):
            store(tables.adjoint, slot * size + column, zeros(size))


@inline
def finish_gradient(size: int, tables: Tables, matrix: int, gradient: Floats) -> None:
    """Turn the gradient in the tables into ``gradient[matrix]``, that in the off-diagonal rates."""
    adjoint, first_power = tables.adjoint, matrix * tables.slots
    first, terms, powers = first_power + POWERS, tables.terms[matrix], tables.powers[matrix]
    per_digit = (1 << tables.bits[matrix]) - 1
    unit = first_power + powers // per_digit * per_digit
    for power in range(first_power + powers - 1, first_power, -1):
        while unit >= power:
            unit -= per_digit
        _reverse_product(size, tables, power, unit, power - 1, 1.0)
    if powers:
        for column in range(size):
            pull = scale(load(size, adjoint, first_power * size + column), math.exp(-STRIDE))
            reverse_column(size, adjoint, first, terms - TERMS, STRIDE, column, pull)
    for term in range(terms - 1, 1, -1):
        _reverse_product(size, tables, first + term, first + 1, first + term - 1, 1 / term)
    for source in range(size):
        for target in range(size):
            change = adjoint[first + 1, target, source] - adjoint[first + 1, source, source]
            gradient[matrix, source, target] = change * (1 / tables.speed[matrix])


@inline
def _reverse_product(size: int, tables: Tables, product: int, left: int, right: int, factor: float) -> None:
    """Pass the gradient in ``product = factor · left · right`` on to the two matrices."""
    for column in range(size):
        pull = scale(load(size, tables.adjoint, product * size + column), factor)
        add_outer(tables.adjoint, left, pull, load(size, tables.columns, right * size + column))
        accumulate(tables.adjoint, right * size + column, apply(tables.rows, left, pull))


@inline
def split_branch(tables: Tables, matrix: int, length: float) -> tuple[int, float]:
    """Return a branch's whole strides, and the rest of its ``x``."""
    x = tables.speed[unsigned(matrix)] * length
    strides = int(x / STRIDE)
    return strides, x - strides * STRIDE


# Each sum has ``TERMS + more`` terms. It is two loops, so that the compiler writes the usual ones out in full.


@inline
def column_of(size: int, columns: Floats, first: int, more: int, x: float, column: int) -> Any:
    """Return one column of ``Σ xᵐ Cₘ``, which is all that an observed tip needs."""
    result = load(size, columns, (first + TERMS - 1 + more) * size + column)
    for term in range(more - 1, -1, -1):
        result = scale_add(result, x, load(size, columns, (first + TERMS - 1 + term) * size + column))
    for term in range(TERMS - 1):
        result = scale_add(result, x, load(size, columns, (first + TERMS - 2 - term) * size + column))
    return result


@inline
def reverse_column(
    size: int, adjoint: Floats, first: int, more: int, x: float, column: int, pull: Any
) -> None:
    """Pass ``pull``, the gradient in the result of :func:`column_of`, on to the ``Cₘ``."""
    for term in range(1, TERMS):
        pull = scale(pull, x)
        accumulate(adjoint, (first + term) * size + column, pull)
    for term in range(more):
        pull = scale(pull, x)
        accumulate(adjoint, (first + TERMS + term) * size + column, pull)


@inline
def series(columns: Floats, first: int, more: int, x: float, vector: Any) -> Any:
    """Return ``Σ xᵐ Cₘ`` times a vector."""
    result, power = vector, 1.0
    for term in range(1, TERMS):
        power *= x
        result = scale_add(apply(columns, first + term, vector), power, result)
    for term in range(more):
        power *= x
        result = scale_add(apply(columns, first + TERMS + term, vector), power, result)
    return result


@inline
def reverse_series(
    rows: Floats, adjoint: Floats, first: int, more: int, x: float, vector: Any, pull: Any
) -> Any:
    """Pass the gradient in the result of :func:`series` on to the ``Cₘ``, and return that in the vector."""
    result, weighted = series(rows, first, more, x, pull), pull
    for term in range(1, TERMS):
        weighted = scale(weighted, x)
        add_outer(adjoint, first + term, weighted, vector)
    for term in range(more):
        weighted = scale(weighted, x)
        add_outer(adjoint, first + TERMS + term, weighted, vector)
    return result


@inline
def take_strides(tables: Tables, matrix: int, strides: int, vector: Any) -> Any:
    """Move a vector up by whole strides."""
    bits, before = tables.bits[unsigned(matrix)], matrix * tables.slots - 1
    per_digit = (1 << bits) - 1
    while strides:
        if strides & per_digit:
            vector = apply(tables.columns, before + (strides & per_digit), vector)
        strides, before = strides >> bits, before + per_digit
    return vector


@inline
def reverse_strides(size: int, tables: Tables, matrix: int, strides: int, vector: Any, pull: Any) -> Any:
    """Pass the gradient in the result of :func:`take_strides` on to the powers, and return that in the vector."""
    bits, before = tables.bits[unsigned(matrix)], matrix * tables.slots - 1
    per_digit, digit, highest = (1 << bits) - 1, 0, strides
    while highest > per_digit:
        store(tables.trail, digit, vector)
        if highest & per_digit:
            vector = apply(tables.columns, before + (highest & per_digit), vector)
        highest, digit, before = highest >> bits, digit + 1, before + per_digit
    add_outer(tables.adjoint, before + highest, pull, vector)
    pull = apply(tables.rows, before + highest, pull)
    for lower in range(digit - 1, -1, -1):
        value, before = (strides >> (lower * bits)) & per_digit, before - per_digit
        if value:
            add_outer(tables.adjoint, before + value, pull, load(size, tables.trail, lower))
            pull = apply(tables.rows, before + value, pull)
    return pull
