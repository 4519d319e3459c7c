"""A model without free parameters, for which nothing is sampled."""

import numpy as np

from ursprache.core.study import Study
from ursprache.models.posterior import Evidence, Posterior
from ursprache.models.problem import Problem
from ursprache.sampling.diagnostics import Diagnostics
from ursprache.sampling.moves import fill_tree_likelihoods, weigh_trees
from ursprache.sampling.warmup import check_possible

_SHARES = 2000
"""Under posterior weights each tree's versions fill this many draws, in proportion to their weights."""


def evaluate_fixed(problem: Problem, study: Study) -> Posterior:
    """Return the fixed rates as a posterior, with their exact log-likelihood and evidence."""
    density, table = problem.density(), np.zeros((len(problem.versions), problem.forests))
    fill_tree_likelihoods(density, np.zeros(0), table)
    weights, log_means = weigh_trees(table, problem.versions)
    if problem.model.tree_weights == "equal":
        choices = np.broadcast_to(np.arange(problem.forests)[:, None, None], (problem.forests, 1, len(table)))
        likelihood = table.sum(axis=0)[:, None]
    else:
        points = (np.arange(_SHARES) + 0.5) / _SHARES
        choices = np.stack([np.searchsorted(np.cumsum(row), points) for row in weights], axis=-1)[None]
        likelihood = np.full((1, _SHARES), np.sum(weights * np.maximum(table, -1e300)))
    check_possible(likelihood)
    flat = np.tile(density.values.flat, (*likelihood.shape, 1))
    diagnostics, evidence = (
        Diagnostics([], [], [], [], 0, likelihood.size),
        Evidence(float(log_means.sum()), 0.0),
    )
    statistics = {"log_likelihood": likelihood}
    return Posterior(problem.model, study, flat, choices.astype(np.int32), statistics, diagnostics, evidence)
