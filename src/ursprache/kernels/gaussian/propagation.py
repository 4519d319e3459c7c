"""Expectation propagation (Minka 2001): each language's state is replaced by the normal factor that acts most like it.

A language's *cavity* is the distribution of its values given all other languages, and so also its prediction. Its
factor is chosen so that cavity × factor has the same means and variances as cavity × (the observed state).
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats
from ursprache.core.jit import jit
from ursprache.kernels.gaussian.threshold import chance_of, log_density_of_shares
from ursprache.kernels.gaussian.trees import Memory, Pattern, Process, find_marginals, integrate

_MOST_ROUNDS = 200
_FIRST_STEP = 0.8
"""How far the factors move towards their new values. All move at once, so a whole step could overshoot."""


class Sites(NamedTuple):
    """Each tip's factors and cavities, by value and tip."""

    precision: Floats
    shift: Floats
    mean: Floats
    variance: Floats


@jit
def propagate(
    pattern: Pattern,
    process: Process,
    allowed: Floats,
    observed: Bools,
    uses_several: Bools,
    sites: Sites,
    memory: Memory,
    tolerance: float,
) -> tuple[float, float]:
    """Update the factors until the tips' means are off by less than ``tolerance`` standard deviations on average.

    A tip's row of ``allowed`` is the likelihood of each state or, if it ``uses_several``, its share of each.

    Returns:
        The log probability of all observed states, and how far off the means still are.
    """
    values, tips = sites.mean.shape
    scratch, step, error, evidence = np.zeros((5, values)), _FIRST_STEP, math.inf, 0.0
    mean, variance, slope, bend = scratch[0], scratch[1], scratch[2], scratch[3]
    for _ in range(_MOST_ROUNDS):
        evidence, squares, count = 0.0, 0.0, 1e-9
        for value in range(values):
            evidence += integrate(pattern, process, sites.precision[value], sites.shift[value], memory)
            find_marginals(pattern, process, memory, sites.mean[value], sites.variance[value])
        for tip in range(tips):
            if not observed[tip]:
                continue
            for value in range(values):
                variance[value] = 1 / (1 / sites.variance[value, tip] - sites.precision[value, tip])
                weighted = sites.mean[value, tip] / sites.variance[value, tip] - sites.shift[value, tip]
                mean[value] = variance[value] * weighted
            if uses_several[tip]:
                evidence += log_density_of_shares(allowed[tip], mean, variance, slope, bend)
            else:
                evidence += math.log(chance_of(allowed[tip], mean, variance, slope, bend, scratch[4]))
            for value in range(values):
                m, v, precision, shift = (
                    mean[value],
                    variance[value],
                    sites.precision[value, tip],
                    sites.shift[value, tip],
                )
                # Take the old factor's part out of the evidence again.
                divisor = 1 + v * precision
                evidence += 0.5 * (
                    math.log(divisor) - (2 * m * shift + v * shift**2 - precision * m**2) / divisor
                )
                squares, count = squares + (m + v * slope[value] - sites.mean[value, tip]) ** 2 / v, count + 1
                # An ambiguous state can widen the cavity, which no factor with a positive precision does.
                narrowing = min(max(v * bend[value], 0.0), 0.999)
                new_precision = narrowing / v / (1 - narrowing)
                new_shift = slope[value] / (1 - narrowing) + m * new_precision
                sites.precision[value, tip] += step * (new_precision - precision)
                sites.shift[value, tip] += step * (new_shift - shift)
                sites.mean[value, tip], sites.variance[value, tip] = m, v
        if math.sqrt(squares / count) > error:
            step = max(0.7 * step, 0.1)
        error = math.sqrt(squares / count)
        if error < tolerance:
            break
    return evidence, error
