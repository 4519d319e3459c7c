"""Transition probabilities by uniformisation, and their gradient.

With μ the largest rate of leaving a state, ``B = I + Q/μ`` is a stochastic matrix, and for ``x = μt``

    exp(Qt) = exp(−x) Σ xᵐ Cₘ,    Cₘ = Bᵐ/m!

All branches share the ``Cₘ``. No term is negative, so small probabilities keep their relative accuracy, and a
defective ``Q`` is nothing special. The factor ``exp(−x)`` is left to the caller, who sums the ``x``.

To need few terms, ``x`` is split as ``n · STRIDE + r`` with ``r < STRIDE``, and the series is summed only for ``r``.
With ``S = exp(Q · STRIDE/μ)``, the matrix of one stride, and the digits ``dₖ`` of ``n`` in a base ``b``,

    exp(Qt) = Sⁿ exp(Qr/μ),    Sⁿ = Πₖ S^(dₖ bᵏ)

Every ``S^(d bᵏ)`` is in a table. The more branches share the table, the larger its base.

The gradient is reverse-mode differentiation by hand. ``reverse_f`` takes ``d_result``, the gradient of the
log-likelihood with respect to the result of ``f``, and adds that with respect to the tables to ``adjoint``.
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
"""Slots for the powers of ``S``. A matrix's ``Cₘ`` follow them: ``c0`` is the slot of ``C₀``."""
_EXTRA_FOR_STRIDE = 2
"""Further terms for the matrix of one stride, whose error a long branch repeats."""


class Tables(NamedTuple):
    """What the branches under each rate matrix share. Each matrix has ``slots`` places in the stacks.

    Attributes:
        columns: The ``S^(d bᵏ)``, by ``k`` and then by ``d`` from 1 to ``b − 1``; then the ``Cₘ``.
        rows: Their transposes.
        adjoint: The gradient of the log-likelihood with respect to each of them.
        speed: μ.
        extra_terms: Terms beyond ``TERMS``. A state that is ``m`` changes away first appears in ``Cₘ``, so this is
            the largest such ``m``, less 1.
        terms, powers: How many of each are filled in.
        bits: The binary logarithm of the base.
        d_log_factor: For a multiple of the first matrix, the gradient with respect to its log factor, by lane.
        before_digit: Scratch: one branch's vector before each digit's power is applied.
    """

    columns: Floats
    rows: Floats
    adjoint: Floats
    slots: int
    speed: Floats
    extra_terms: Ints
    terms: Ints
    powers: Ints
    bits: Ints
    d_log_factor: Floats
    before_digit: Floats


def new_tables(count: int, distinct: int, size: int) -> Tables:
    """Allocate the tables of ``count`` rate matrices over ``size`` states, of which the first are ``distinct``."""
    slots = POWERS + TERMS + _EXTRA_FOR_STRIDE + size
    columns, rows, adjoint = (aligned_zeros(distinct * slots, size, width(size)) for _ in range(3))
    terms, powers, bits = np.zeros((3, count), np.int64)
    speed, extra_terms, before_digit = (
        np.zeros(count),
        np.zeros(1, np.int64),
        aligned_zeros(MOST_BITS, width(size)),
    )
    d_log_factor = aligned_zeros(count, width(size))
    return Tables(
        columns, rows, adjoint, slots, speed, extra_terms, terms, powers, bits, d_log_factor, before_digit
    )


@inline
def fill(size: int, tables: Tables, matrix: int, rates: Floats, longest: float, branches: float) -> bool:
    """Fill the tables of ``rates[matrix]`` for so many branches up to ``longest``. Tell whether that was possible."""
    columns, power_slot = tables.columns, matrix * tables.slots
    c0 = power_slot + POWERS
    speed = 1e-200
    for source in range(size):
        leaving = 0.0
        for target in range(size):
            leaving += rates[matrix, source, target]
        if not leaving * longest < STRIDE * 2.0**MOST_BITS:
            return False
        speed = max(speed, leaving)
        columns[c0 + 1, source, source] = leaving
    for source in range(size):
        staying = speed - columns[c0 + 1, source, source]
        for target in range(size):
            columns[c0 + 1, target, source] = rates[matrix, source, target] * (1 / speed)
        columns[c0, source, source] = 1.0
        columns[c0 + 1, source, source] = staying * (1 / speed)

    bits, powers = _choose_base(size, int(speed * longest / STRIDE), branches)
    terms = TERMS + tables.extra_terms[0] + (_EXTRA_FOR_STRIDE if powers else 0)
    tables.speed[matrix], tables.terms[matrix] = speed, terms
    tables.bits[matrix], tables.powers[matrix] = bits, powers
    for term in range(2, terms):
        for column in range(size):
            previous = load(size, columns, (c0 + term - 1) * size + column)
            store(columns, (c0 + term) * size + column, scale(apply(columns, c0 + 1, previous), 1 / term))

    # Each power is the one before it times ``S^(bᵏ)``, which is in the slot ``digit_one``.
    digit_one = power_slot
    for power in range(power_slot, power_slot + powers):
        sums = zeros(size)
        for column in range(size):
            if power == power_slot:
                entries = column_of(size, columns, c0, terms - TERMS, STRIDE, column)
            else:
                entries = apply(columns, digit_one, load(size, columns, (power - 1) * size + column))
            store(columns, power * size + column, entries)
            sums = scale_add(entries, 1.0, sums)
        if power == power_slot or power == digit_one + (1 << bits) - 1:
            digit_one = power
            # Rows that sum to one again keep rounding errors from growing with each digit.
            for row in range(power * size, (power + 1) * size):
                store(columns, row, divide(load(size, columns, row), sums))
    return True


@inline
def _choose_base(size: int, strides: int, branches: float) -> tuple[int, int]:
    """Return the bits per digit that cost least for up to so many strides, and how many powers they need."""
    best, least_cost = (1, 0), math.inf
    for bits in range(1, 7):
        top_digit, lower_digits = strides, 0
        while top_digit >> bits:
            top_digit, lower_digits = top_digit >> bits, lower_digits + 1
        powers = lower_digits * ((1 << bits) - 1) + top_digit
        cost = powers * size + 0.5 * branches * lower_digits
        if powers <= POWERS and cost < least_cost:
            best, least_cost = (bits, powers), cost
    return best


@inline
def start_gradient(size: int, tables: Tables, matrix: int) -> None:
    """Transpose the filled tables, and clear their gradient."""
    power_slot, powers = matrix * tables.slots, tables.powers[matrix]
    for number in range(powers + tables.terms[matrix]):
        slot = power_slot + (number if number < powers else number - powers + POWERS)
        transpose(size, tables.columns, slot, tables.rows)
        for column in range(size):
            store(tables.adjoint, slot * size + column, zeros(size))


@inline
def finish_gradient(size: int, tables: Tables, matrix: int, gradient: Floats) -> None:
    """Reverse :func:`fill`: turn ``adjoint`` into ``gradient[matrix]``, with respect to the off-diagonal rates."""
    adjoint, power_slot = tables.adjoint, matrix * tables.slots
    c0, terms, powers = power_slot + POWERS, tables.terms[matrix], tables.powers[matrix]
    per_digit = (1 << tables.bits[matrix]) - 1
    digit_one = power_slot + powers // per_digit * per_digit
    for power in range(power_slot + powers - 1, power_slot, -1):
        while digit_one >= power:
            digit_one -= per_digit
        _reverse_product(size, tables, power, digit_one, power - 1, 1.0)
    if powers:
        for column in range(size):
            d_column = scale(load(size, adjoint, power_slot * size + column), math.exp(-STRIDE))
            reverse_column(size, adjoint, c0, terms - TERMS, STRIDE, column, d_column)
    for term in range(terms - 1, 1, -1):
        _reverse_product(size, tables, c0 + term, c0 + 1, c0 + term - 1, 1 / term)
    for source in range(size):
        for target in range(size):
            change = adjoint[c0 + 1, target, source] - adjoint[c0 + 1, source, source]
            gradient[matrix, source, target] = change * (1 / tables.speed[matrix])


@inline
def _reverse_product(size: int, tables: Tables, product: int, left: int, right: int, factor: float) -> None:
    """Reverse ``product = factor · left · right``, where the three matrices are given by their slots."""
    for column in range(size):
        d_result = scale(load(size, tables.adjoint, product * size + column), factor)
        add_outer(tables.adjoint, left, d_result, load(size, tables.columns, right * size + column))
        accumulate(tables.adjoint, right * size + column, apply(tables.rows, left, d_result))


@inline
def split_branch(tables: Tables, matrix: int, length: float) -> tuple[int, float]:
    """Return ``n`` and ``r`` of ``x = n · STRIDE + r``."""
    x = tables.speed[unsigned(matrix)] * length
    strides = int(x / STRIDE)
    return strides, x - strides * STRIDE


# Each sum has ``TERMS + extra`` terms. It is two loops, so that the compiler writes the usual ones out in full.


@inline
def column_of(size: int, columns: Floats, c0: int, extra: int, x: float, column: int) -> Any:
    """Return one column of ``Σ xᵐ Cₘ``, which is all that an observed tip needs."""
    result = load(size, columns, (c0 + TERMS - 1 + extra) * size + column)
    for term in range(extra - 1, -1, -1):
        result = scale_add(result, x, load(size, columns, (c0 + TERMS - 1 + term) * size + column))
    for term in range(TERMS - 1):
        result = scale_add(result, x, load(size, columns, (c0 + TERMS - 2 - term) * size + column))
    return result


@inline
def reverse_column(
    size: int, adjoint: Floats, c0: int, extra: int, x: float, column: int, d_result: Any
) -> None:
    """Reverse :func:`column_of`: add ``xᵐ d_result`` to that column of the adjoint of each ``Cₘ``."""
    for term in range(1, TERMS):
        d_result = scale(d_result, x)
        accumulate(adjoint, (c0 + term) * size + column, d_result)
    for term in range(extra):
        d_result = scale(d_result, x)
        accumulate(adjoint, (c0 + TERMS + term) * size + column, d_result)


@inline
def series(columns: Floats, c0: int, extra: int, x: float, vector: Any) -> Any:
    """Return ``Σ xᵐ Cₘ`` times a vector."""
    result, power = vector, 1.0
    for term in range(1, TERMS):
        power *= x
        result = scale_add(apply(columns, c0 + term, vector), power, result)
    for term in range(extra):
        power *= x
        result = scale_add(apply(columns, c0 + TERMS + term, vector), power, result)
    return result


@inline
def reverse_series(
    rows: Floats, adjoint: Floats, c0: int, extra: int, x: float, vector: Any, d_result: Any
) -> Any:
    """Reverse :func:`series`, and return the gradient with respect to the vector: ``Σ xᵐ Cₘᵀ d_result``."""
    result, weighted = series(rows, c0, extra, x, d_result), d_result
    for term in range(1, TERMS):
        weighted = scale(weighted, x)
        add_outer(adjoint, c0 + term, weighted, vector)
    for term in range(extra):
        weighted = scale(weighted, x)
        add_outer(adjoint, c0 + TERMS + term, weighted, vector)
    return result


@inline
def take_strides(tables: Tables, matrix: int, strides: int, vector: Any) -> Any:
    """Return ``Sⁿ`` times a vector, for ``n = strides``."""
    bits, slot = tables.bits[unsigned(matrix)], matrix * tables.slots - 1
    per_digit = (1 << bits) - 1
    while strides:
        if strides & per_digit:
            vector = apply(tables.columns, slot + (strides & per_digit), vector)
        strides, slot = strides >> bits, slot + per_digit
    return vector


@inline
def reverse_strides(size: int, tables: Tables, matrix: int, strides: int, vector: Any, d_result: Any) -> Any:
    """Reverse :func:`take_strides`, and return the gradient with respect to the vector: ``(Sⁿ)ᵀ d_result``."""
    bits, slot = tables.bits[unsigned(matrix)], matrix * tables.slots - 1
    per_digit, digit, highest = (1 << bits) - 1, 0, strides
    while highest > per_digit:
        store(tables.before_digit, digit, vector)
        if highest & per_digit:
            vector = apply(tables.columns, slot + (highest & per_digit), vector)
        highest, digit, slot = highest >> bits, digit + 1, slot + per_digit
    add_outer(tables.adjoint, slot + highest, d_result, vector)
    d_result = apply(tables.rows, slot + highest, d_result)
    for lower in range(digit - 1, -1, -1):
        value, slot = (strides >> (lower * bits)) & per_digit, slot - per_digit
        if value:
            add_outer(tables.adjoint, slot + value, d_result, load(size, tables.before_digit, lower))
            d_result = apply(tables.rows, slot + value, d_result)
    return d_result
