"""Rate matrices ``Qₖ = cₖ Q₀``, which are multiples of the base matrix ``Q₀`` and so can use its tables.

A branch of length ``t`` under ``Qₖ`` is one of length ``cₖt`` under ``Q₀``. The factor is ``cₖ = ΣQₖ / ΣQ₀``, summed
off the diagonal. Filling a matrix's tables costs as much as some twenty branches do, more than most families have.
"""

import math
from typing import Any

from ursprache.core.arrays import Floats
from ursprache.core.jit import inline
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.chain.transition import POWERS, Tables
from ursprache.kernels.lanes import accumulate, apply, load, multiply, scale, scale_add, store, total, zeros


@inline
def _sum_of_rates(size: int, rates: Floats, matrix: int) -> float:
    result = 1e-300
    for source in range(size):
        for target in range(size):
            result += rates[matrix, source, target]
    return result


@inline
def measure_multiples(
    size: int, tables: Tables, distinct: int, rates: Floats, trees: Packed
) -> tuple[float, float]:
    """Write each ``cₖ`` to ``tables.speed``. Return the longest branch that uses the base tables, and their count."""
    longest, branches, base_sum = trees.longest[0], trees.branches[0], _sum_of_rates(size, rates, 0)
    for matrix in range(distinct, len(rates)):
        factor = _sum_of_rates(size, rates, matrix) / base_sum
        tables.speed[matrix] = math.inf if math.isnan(factor) else factor
        # The margin covers rounding, since the kernel multiplies in another order.
        longest = max(longest, trees.longest[matrix] * tables.speed[matrix] * (1 + 1e-12))
        branches += trees.branches[matrix]
        store(tables.d_log_factor, matrix, zeros(size))
    return longest, branches


@inline
def add_factor_gradient(tables: Tables, matrix: int, length: float, message: Any, d_message: Any) -> None:
    """Add a branch's term of the gradient with respect to ``log cₖ``: ``x · d_messageᵀ (B − I) message``."""
    change = scale_add(message, -1.0, apply(tables.columns, POWERS + 1, message))
    accumulate(tables.d_log_factor, matrix, scale(multiply(d_message, change), tables.speed[matrix] * length))


@inline
def finish_multiples(size: int, tables: Tables, distinct: int, rates: Floats, gradient: Floats) -> None:
    """Apply the chain rule to ``log cₖ = log ΣQₖ − log ΣQ₀``, for the gradient with respect to the rates."""
    d_base, base_sum = 0.0, _sum_of_rates(size, rates, 0)
    for matrix in range(distinct, len(rates)):
        d_log_factor = total(load(size, tables.d_log_factor, matrix))
        d_base += d_log_factor / base_sum
        d_multiple = d_log_factor / _sum_of_rates(size, rates, matrix)
        for source in range(size):
            for target in range(size):
                gradient[matrix, source, target] = d_multiple if source != target else 0.0
    for source in range(size):
        for target in range(size):
            gradient[0, source, target] -= d_base if source != target else 0.0
