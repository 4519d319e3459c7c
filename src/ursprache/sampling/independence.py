"""Independence Metropolis–Hastings proposals, for a posterior that the metric has made nearly standard normal.

One costs a likelihood and no gradient, a tenth of a NUTS transition. It comes from a multivariate t distribution,
whose tails are heavier than the normal's. Every few draws NUTS still takes a turn, and reaches what those miss.
"""

import math

import numpy as np

from ursprache.core.jit import inline, signed
from ursprache.sampling.nuts import (
    CURRENT,
    LOG_TARGET,
    PROPOSAL,
    Sampler,
    Z,
    copy_point,
    set_position,
    set_scalars,
    squared_length,
)
from ursprache.sampling.target import log_likelihood, log_prior

PROPOSALS = 7
"""How many are made between two NUTS transitions."""
MOST_MISFIT = 0.8
"""They are used if ln(posterior / normal) has a smaller standard deviation, so that over half are accepted."""


@inline
def propose_independently(sampler: Sampler, random: np.random.Generator) -> float:
    """Move the current point, but not its gradient. Return the probability of acceptance."""
    z, proposal = sampler.points[PROPOSAL, Z], signed(PROPOSAL)
    freedom, chi_square = 4 + 2 * len(z), 0.0
    for _ in range(freedom // 2):
        chi_square -= 2 * math.log(1 - random.random())
    for i in range(len(z)):
        z[i] = random.standard_normal() * math.sqrt(freedom / chi_square)
    set_position(sampler, proposal)
    set_scalars(sampler, proposal, log_prior(sampler.target), log_likelihood(sampler.target))

    # The density of the t distribution is in proportion to (freedom + |z|²)^(−(freedom + size) / 2).
    farther = math.log((freedom + squared_length(z)) / (freedom + squared_length(sampler.points[CURRENT, Z])))
    gain = sampler.scalars[PROPOSAL, LOG_TARGET] - sampler.scalars[CURRENT, LOG_TARGET]
    log_odds = gain + (freedom + len(z)) / 2 * farther
    if math.log(random.random()) < log_odds:
        copy_point(sampler, proposal, signed(CURRENT))
    return math.exp(min(log_odds, 0.0)) if log_odds > -math.inf else 0.0
