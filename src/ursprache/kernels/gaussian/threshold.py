"""Which state a language shows, given a normal value for each state: that of the largest value.

With two states one value suffices, and the second state is shown if it is above zero.
"""

import math

import numpy as np

from ursprache.core.arrays import Bools, Floats
from ursprache.core.jit import hot, inline, jit

POINTS, _WEIGHTS = np.polynomial.hermite_e.hermegauss(20)
_WEIGHTS /= _WEIGHTS.sum()
_FARTHEST = 30.0
"""In standard deviations. Beyond it the normal distribution would underflow."""


@inline
def _normal(x: float) -> tuple[float, float]:
    """Return the standard normal distribution function and density."""
    x = max(x, -_FARTHEST)
    return 0.5 * math.erfc(-x / math.sqrt(2)), math.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)


@hot
def chance_of(
    allowed: Bools, mean: Floats, variance: Floats, slope: Floats, bend: Floats, scratch: Floats
) -> float:
    """Return the probability ``Z`` of an allowed state. Fill ``∂ ln Z / ∂ mean`` and ``−∂² ln Z / ∂ mean²``.

    State ``k`` has the probability ``E[Π Φ((z − mean[j]) / sd[j])]``, over the other states ``j`` and over its own
    value ``z``, which is integrated by Gauss–Hermite quadrature. ``scratch`` has three rows.
    """
    if len(mean) == 1:
        scale = (1.0 if allowed[1] else -1.0) / math.sqrt(variance[0])
        x = max(scale * mean[0], -_FARTHEST)
        chance, density = _normal(x)
        slope[0] = scale * density / chance
        bend[0] = slope[0] * (slope[0] + scale * x)
        return chance

    chance, (inverse_sd, first, second) = 1e-300, (scratch[0], scratch[1], scratch[2])
    for j in range(len(mean)):
        inverse_sd[j], slope[j], bend[j] = 1 / math.sqrt(variance[j]), 0.0, 0.0
    for k in range(len(mean)):
        for point in range(len(POINTS) if allowed[k] else 0):
            z, term = mean[k] + POINTS[point] / inverse_sd[k], _WEIGHTS[point]
            # The term's first and second derivatives in each mean, over the term itself.
            first[k], second[k] = POINTS[point], POINTS[point] ** 2 - 1
            for j in range(len(mean)):
                if j != k:
                    x = (z - mean[j]) * inverse_sd[j]
                    below, density = _normal(x) if x < 6 else (1.0, 0.0)
                    term, first[j], second[j] = term * below, -density / below, -x * density / below
            chance += term
            for j in range(len(mean)):
                slope[j] += term * first[j]
                bend[j] += term * second[j]
    for j in range(len(mean)):
        slope[j] *= inverse_sd[j] / chance
        bend[j] = slope[j] ** 2 - bend[j] * inverse_sd[j] ** 2 / chance
    return chance


@jit
def state_probabilities(mean: Floats, variance: Floats) -> Floats:
    """From means and variances by value and language, return the probabilities by language and state."""
    values, languages = mean.shape
    states = max(values, 2)
    result, scratch, only = (
        np.zeros((languages, states)),
        np.zeros((7, values)),
        np.eye(states, dtype=np.bool_),
    )
    for language in range(languages):
        total = 0.0
        for value in range(values):
            scratch[0, value], scratch[1, value] = mean[value, language], variance[value, language]
        for state in range(states):
            result[language, state] = chance_of(
                only[state], scratch[0], scratch[1], scratch[2], scratch[3], scratch[4:]
            )
            total += result[language, state]
        for state in range(states):
            result[language, state] /= total
    return result
