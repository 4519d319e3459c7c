"""Rate matrices that are multiples of the first, and so use its tables at a speed of their own.

Filling a matrix's tables costs as much as some twenty branches do, which is more than most families have.
"""

import math
from typing import Any

from ursprache.core.arrays import Floats
from ursprache.core.jit import inline
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.chain.transition import POWERS, Tables
from ursprache.kernels.lanes import accumulate, apply, load, multiply, scale, scale_add, store, total, zeros


@inline
def _sum_of(size: int, rates: Floats, matrix: int) -> float:
    result = 1e-300
    for source in range(size):
        for target in range(size):
            result += rates[matrix, source, target]
    return result


@inline
def measure_multiples(
    size: int, tables: Tables, distinct: int, rates: Floats, trees: Packed
) -> tuple[float, float]:
    """Put each multiple's factor in place of its speed. Return the first tables' longest branch, and their count."""
    longest, branches, unit = trees.longest[0], trees.branches[0], _sum_of(size, rates, 0)
    for matrix in range(distinct, len(rates)):
        factor = _sum_of(size, rates, matrix) / unit
        tables.speed[matrix] = math.inf if math.isnan(factor) else factor
        # The margin covers rounding, since the kernel multiplies in another order.
        longest = max(longest, trees.longest[matrix] * tables.speed[matrix] * (1 + 1e-12))
        branches += trees.branches[matrix]
        store(tables.stretch, matrix, zeros(size))
    return longest, branches


@inline
def add_stretch(tables: Tables, matrix: int, length: float, message: Any, pull: Any) -> None:
    """Add a branch's part of the gradient in its matrix's log factor, which is ``x pullᵀ (B − I) message``."""
    change = scale_add(message, -1.0, apply(tables.columns, POWERS + 1, message))
    accumulate(tables.stretch, matrix, scale(multiply(pull, change), tables.speed[matrix] * length))


@inline
def finish_multiples(size: int, tables: Tables, distinct: int, rates: Floats, gradient: Floats) -> None:
    """Pass the gradient in each factor on to the two matrices of whose sums it is the ratio."""
    on_first, unit = 0.0, _sum_of(size, rates, 0)
    for matrix in range(distinct, len(rates)):
        pull = total(load(size, tables.stretch, matrix))
        on_first, on_own = on_first + pull / unit, pull / _sum_of(size, rates, matrix)
        for source in range(size):
            for target in range(size):
                gradient[matrix, source, target] = on_own * (source != target)
    for source in range(size):
        for target in range(size):
            gradient[0, source, target] -= on_first * (source != target)
