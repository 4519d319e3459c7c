"""Which state a language shows, given a normal value for each state but the last.

It shows the first state whose value is above zero, or else the last. So one question follows another: is it this
state, or a later one? An observed state then says something separate of each value, and the values stay independent.

A language that uses several states lies near the thresholds between them. Where it answers a question with yes in
a share ``q`` of its use, its value is measured as ``BLUR × ln(q / (1 − q))``, with a normal error of ``BLUR``.
"""

import math

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.jit import hot, jit

_FARTHEST = 8.0
"""In standard deviations. No value counts as more certain than that."""
BLUR = 0.2
"""The width of a threshold, for values whose variance among languages is 1."""


@hot
def chance_of(
    allowed: Floats, mean: Floats, variance: Floats, slope: Floats, bend: Floats, scratch: Floats
) -> float:
    """Return the probability ``Z`` of an allowed state. Fill ``∂ ln Z / ∂ mean`` and ``−∂² ln Z / ∂ mean²``.

    With ``x = mean / sd``, the chance of an allowed state from ``k`` on is ``Zₖ = Φ(xₖ) allowedₖ + Φ(−xₖ) Zₖ₊₁``.
    A state may be allowed in part, by a likelihood between 0 and 1.
    """
    chance, passed = 1.0 * allowed[len(mean)], scratch
    for k in range(len(mean) - 1, -1, -1):
        slope[k] = bend[k] = passed[k] = 0.0
        if allowed[k] != chance:
            sd = math.sqrt(variance[k])
            x = min(max(mean[k] / sd, -_FARTHEST), _FARTHEST)
            tail = 0.5 * math.erfc(abs(x) / math.sqrt(2))
            above, passed[k] = (1 - tail, tail) if x > 0 else (tail, 1 - tail)
            slope[k] = (allowed[k] - chance) * math.exp(-0.5 * x * x) / math.sqrt(2 * math.pi) / sd
            bend[k] = x / sd
            chance = above * allowed[k] + passed[k] * chance
        elif chance:
            passed[k] = 0.5 * math.erfc(mean[k] / math.sqrt(2 * variance[k]))
    reached = 1 / chance
    for k in range(len(mean)):
        slope[k] *= reached
        bend[k] = slope[k] * (slope[k] + bend[k])
        reached *= passed[k]
    return float(chance)


@hot
def log_density_of_shares(
    shares: Floats, mean: Floats, variance: Floats, slope: Floats, bend: Floats
) -> float:
    """Return ``ln Z`` for a language that uses states in proportion to ``shares``, and fill the same derivatives."""
    result, later = 0.0, shares[len(mean)]
    for k in range(len(mean) - 1, -1, -1):
        slope[k] = bend[k] = 0.0
        if shares[k] > 0 and later > 0:
            error = BLUR * math.log(shares[k] / later) - mean[k]
            bend[k] = 1 / (variance[k] + BLUR**2)
            slope[k] = error * bend[k]
            result += 0.5 * (math.log(bend[k] / (2 * math.pi)) - error * slope[k])
        elif shares[k] > 0 or later > 0:
            scale = (1.0 if shares[k] > 0 else -1.0) / math.sqrt(variance[k])
            x = min(max(scale * mean[k], -_FARTHEST), _FARTHEST)
            chance = 0.5 * math.erfc(-x / math.sqrt(2))
            slope[k] = scale * math.exp(-0.5 * x * x) / math.sqrt(2 * math.pi) / chance
            bend[k] = slope[k] * (slope[k] + scale * x)
            result += math.log(chance)
        later += shares[k]
    return result


@jit
def state_probabilities(mean: Floats, variance: Floats) -> Floats:
    """From means and variances by value and language, return the probabilities by language and state."""
    values, languages = mean.shape
    result = np.ones((languages, values + 1))
    for language, k in np.ndindex(languages, values):
        x = mean[k, language] / math.sqrt(2 * variance[k, language])
        result[language, k + 1] = result[language, k] * 0.5 * math.erfc(x)
        result[language, k] *= 0.5 * math.erfc(-x)
    return result
