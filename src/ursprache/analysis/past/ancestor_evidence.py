"""Testing an ancestor's state against the alternatives, from one fit that leaves it free."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ursprache.analysis.messages import messages, thinned
from ursprache.analysis.simulation import Simulator
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, locate_clades
from ursprache.core.errors import UrspracheError
from ursprache.models.parts.observations import Observations
from ursprache.models.posterior import Posterior
from ursprache.sampling.diagnostics import mean_ess

_PRIOR_DRAWS = 2000
_IMPOSSIBLE = 1e-60
"""The kernel leaves less than this to a state that the evidence rules out."""
_SHORTEST_CHAIN = 4
"""The draws of shorter chains count as independent."""


def is_known(posterior: Posterior, clade: Clade) -> bool:
    """Tell whether ``--known`` has fixed this ancestor, under whatever name."""
    known = [other for other, _ in posterior.model[Observations].known]
    nodes = locate_clades([clade, *known], posterior.study.trees)
    return bool((nodes[:, 1:] == nodes[:, :1]).all(axis=0).any())


def ancestor_evidence(posterior: Posterior, clade: Clade) -> pd.DataFrame:
    """Return each state's Bayes factor against all others: its posterior odds over its prior odds.

    ``error`` is the Monte Carlo standard error of the natural logarithm, from both of those odds.
    """
    if is_known(posterior, clade):
        raise UrspracheError(f"This run fixes {clade.name}. To test it, fit again without that --known.")
    chains, is_sampled = len(posterior.flat), bool(posterior.diagnostics.quantities)
    shares, _ = _shares(posterior, clade, thinned(posterior))
    by_chain = shares.reshape(chains, -1, shares.shape[1])
    # Standardised, so that the draws of a very small probability do not count as constant.
    by_chain = by_chain / (by_chain.std(axis=(0, 1)) + 1e-300)
    count = mean_ess(by_chain) if by_chain.shape[1] >= _SHORTEST_CHAIN else len(shares)
    probability, odds, variance = _log_odds(shares, np.ones(len(shares)))
    from_prior = _without_data(posterior, is_sampled)
    shares, log_weights = _shares(from_prior, clade, np.arange(len(from_prior.flat)))
    prior, prior_odds, prior_variance = _log_odds(shares, np.exp(log_weights - log_weights.max()))
    with np.errstate(invalid="ignore"):
        factor = np.where((prior > 0) & (prior < 1), odds - prior_odds, np.nan)
    error = np.sqrt(variance / count + prior_variance / len(shares))
    if not is_sampled:
        error[np.isfinite(error)] = 0.0
    columns = {"probability": probability, "prior": prior, "log_bayes_factor": factor, "error": error}
    return pd.DataFrame({"state": posterior.model.states, **columns})


def _without_data(posterior: Posterior, is_sampled: bool) -> Posterior:
    """Return draws from the prior, on languages without values. Their likelihood is that of known ancestors."""
    study, random = posterior.study, np.random.default_rng(0)
    simulator, forests = Simulator(posterior.model, study), len(study.trees)
    count = math.ceil(_PRIOR_DRAWS / forests) * forests if is_sampled else forests
    flat = np.array([simulator.prior_values(random) for _ in range(count)])
    choices = np.repeat(np.arange(count)[:, None] % forests, len(study.trees.names), axis=1)
    blank = tuple(trait.without(trait.has_value) for trait in study.traits)
    study = replace(study, traits=blank)
    return replace(posterior, study=study, flat=flat[:, None], choices=choices[:, None])


def _shares(posterior: Posterior, clade: Clade, draws: Ints) -> tuple[Floats, Floats]:
    """Return each draw's probabilities of the ancestor's states, and its log-likelihood."""
    nodes = locate_clades([clade], posterior.study.trees)
    chunks = list(messages(posterior, draws, [clade.tree], nodes))
    shares = np.nan_to_num(np.concatenate([chunk.posterior[:, 0] for chunk in chunks]))
    return shares, np.concatenate([chunk.log_likelihood.sum(axis=1) for chunk in chunks])


def _log_odds(shares: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the weighted mean shares, their log odds, and the delta method's variance of those for one draw."""
    weighted = np.where(shares.max(axis=0) > _IMPOSSIBLE, shares, 0) * weights[:, None] / weights.mean()
    others = weighted @ (1 - np.eye(shares.shape[1]))
    with np.errstate(divide="ignore", invalid="ignore"):
        influence = weighted / weighted.mean(axis=0) - others / others.mean(axis=0)
        odds = np.log(weighted.mean(axis=0)) - np.log(others.mean(axis=0))
    return weighted.mean(axis=0) / weighted.mean(axis=0).sum(), odds, influence.var(axis=0)
