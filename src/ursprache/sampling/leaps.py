"""Independence Metropolis–Hastings moves, for a posterior that the metric has made nearly standard normal.

A leap costs one likelihood and no gradient, a tenth of a NUTS transition. Its proposal is a multivariate t, whose
tails are heavier than the normal's. Every few draws NUTS still takes a turn, and reaches what that misses.
"""

import math

import numpy as np

from ursprache.core.jit import NO, inline, signed
from ursprache.models.density import Density, log_likelihood, set_values
from ursprache.models.parameters import log_prior
from ursprache.sampling.nuts import (
    CURRENT,
    LOG_TARGET,
    PROPOSAL,
    Walker,
    Z,
    copy_point,
    locate,
    set_scalars,
    square,
)

LEAPS = 7
"""Leaps between two NUTS transitions."""
MOST_MISFIT = 0.8
"""Chains leap if the log ratio of the posterior to the normal varies less, so that over half are accepted."""


@inline
def leap(density: Density, walker: Walker, random: np.random.Generator) -> float:
    """Move the current point, but not its gradient. Return the probability of acceptance."""
    z, proposal = walker.points[PROPOSAL, Z], signed(PROPOSAL)
    freedom, chi_square = 4 + 2 * len(z), 0.0
    for _ in range(freedom // 2):
        chi_square -= 2 * math.log(1 - random.random())
    for i in range(len(z)):
        z[i] = random.standard_normal() * math.sqrt(freedom / chi_square)
    locate(walker, proposal)
    set_values(density, walker.position)
    prior = log_prior(density.layout, walker.position, walker.gradient)
    set_scalars(walker, proposal, prior, log_likelihood(density, NO))

    farther = math.log((freedom + square(z)) / (freedom + square(walker.points[CURRENT, Z])))
    gain = walker.scalars[PROPOSAL, LOG_TARGET] - walker.scalars[CURRENT, LOG_TARGET]
    log_odds = gain + (freedom + len(z)) / 2 * farther
    if math.log(random.random()) < log_odds:
        copy_point(walker, proposal, signed(CURRENT))
    return math.exp(min(log_odds, 0.0)) if log_odds > -math.inf else 0.0
