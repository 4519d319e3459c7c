"""Small symmetric, positive definite matrices. Unlike LAPACK, this starts no threads beside the workers."""

import math

from ursprache.core.arrays import Floats
from ursprache.core.jit import hot, inline


@inline
def _subtract(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] -= factor * source[i]


@hot
def factorise(matrix: Floats, vector: Floats) -> float:
    """Overwrite the upper triangle of ``A = Uᵀ D U`` with ``D U``, and ``vector`` with ``U⁻ᵀ vector``.

    ``U`` is upper triangular with a unit diagonal. Returns the logarithm of the determinant.
    """
    log_determinant = 0.0
    for k in range(len(matrix)):
        log_determinant += math.log(matrix[k, k])
        for i in range(k + 1, len(matrix)):
            factor = matrix[k, i] / matrix[k, k]
            # Starting at a multiple of 8 spoils only the lower triangle, and keeps the vector registers full.
            _subtract(matrix[i, i & -8 :], factor, matrix[k, i & -8 :])
            vector[i] -= factor * vector[k]
    return log_determinant


@hot
def invert_factorised(factor: Floats, vector: Floats, inverse: Floats) -> None:
    """From what :func:`factorise` left, fill ``A⁻¹``, and turn ``vector`` into ``A⁻¹`` times the original one.

    The rows come from the last to the first, by Takahashi's equation ``A⁻¹ = D⁻¹ U⁻ᵀ + (I − U) A⁻¹``.
    """
    for i in range(len(factor) - 1, -1, -1):
        row, diagonal = inverse[i, i + 1 :], 1.0
        for j in range(len(row)):
            row[j] = 0.0
        for k in range(i + 1, len(factor)):
            _subtract(row, factor[i, k] / factor[i, i], inverse[k, i + 1 :])
        for k in range(i + 1, len(factor)):
            inverse[k, i] = inverse[i, k]
            diagonal -= factor[i, k] * inverse[i, k]
            vector[i] -= factor[i, k] * vector[k]
        inverse[i, i] = diagonal / factor[i, i]
        vector[i] /= factor[i, i]
