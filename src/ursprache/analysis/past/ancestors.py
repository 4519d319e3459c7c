"""What proto-languages were like."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.change.dynamics import long_run, time_unit
from ursprache.analysis.intervals import pooled
from ursprache.analysis.messages import messages, thinned
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, are_exclusive, locate_clades
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares


def ancestor_states(posterior: Posterior, clades: Sequence[Clade]) -> pd.DataFrame:
    """Return the probability of each state, in columns, at the ancestor of each clade, over draws and trees."""
    nodes, draws = locate_clades(clades, posterior.study.trees), thinned(posterior)
    chunks = messages(posterior, draws, [clade.tree for clade in clades], nodes)
    shares = sum(chunk.posterior.sum(axis=0) for chunk in chunks) / len(draws)
    names = pd.Index([clade.name for clade in clades], name="ancestor")
    return pd.DataFrame(shares, index=names, columns=list(posterior.model.states))


def clade_facts(posterior: Posterior, clades: Sequence[Clade]) -> pd.DataFrame:
    """Return each clade's ``languages`` with a value, its mean ``age``, and the ``share_of_trees`` that have it."""
    forests, trees = posterior.study.trees.forests, [clade.tree for clade in clades]
    nodes = locate_clades(clades, posterior.study.trees)
    exists = [are_exclusive(clades, forest, row) for forest, row in zip(forests, nodes, strict=True)]
    ages = np.array([f.heights[trees] - f.depth[row] for f, row in zip(forests, nodes, strict=True)])
    weights, has_value = tree_weights(posterior)[:, trees], posterior.trait.has_value
    columns = {
        "languages": [int(has_value[list(clade.rows)].sum()) for clade in clades],
        "age": (weights * ages).sum(axis=0) * time_unit(posterior)[1],
        "share_of_trees": (weights * exists).sum(axis=0).round(12),
    }
    return pd.DataFrame(columns, index=pd.Index([clade.name for clade in clades], name="ancestor"))


def tree_weights(posterior: Posterior) -> Floats:
    """Return, by forest and tree, the share of the draws that use that version of the tree."""
    choices = posterior.choices.reshape(-1, posterior.choices.shape[-1])
    counts = [np.bincount(column, minlength=len(posterior.study.trees)) for column in choices.T]
    return np.asarray(np.transpose(counts) / len(choices))


def effective_trees(posterior: Posterior) -> pd.DataFrame:
    """Return how many ``versions`` each tree has, and the ``effective`` number: 1 / Σ weight²."""
    sample, weights = posterior.study.trees, tree_weights(posterior).T
    merged = (
        np.bincount(np.arange(len(sample)) % n, row) for n, row in zip(sample.distinct, weights, strict=True)
    )
    effective = [1 / np.sum(row**2) for row in merged]
    return pd.DataFrame({"tree": sample.names, "versions": sample.distinct, "effective": effective})


def root_likelihoods(posterior: Posterior, draws: Ints) -> Floats:
    """Return, by draw, tree and state, the likelihood of the tree given its root's state, up to a factor."""
    forests = posterior.study.trees.forests
    roots = np.array([forest.roots for forest in forests])
    inside = np.concatenate(
        [chunk.inside for chunk in messages(posterior, draws, range(roots.shape[1]), roots)]
    )
    return np.asarray(inside / inside.sum(axis=2, keepdims=True))


def reweight_roots(likelihoods: Floats, prior: Floats) -> Floats:
    """Return each root's probabilities under another prior: normalised in each draw, then averaged."""
    joint = likelihoods * prior + 1e-300
    return np.asarray((joint / joint.sum(axis=-1, keepdims=True)).mean(axis=0))


def roots_by_prior(posterior: Posterior) -> dict[str, pd.DataFrame]:
    """Return each tree's root under the stationary, uniform and observed root priors, with the rates as fitted."""
    draws, today = thinned(posterior, 1000), present_shares(posterior.study)
    likelihoods, stationary = (
        root_likelihoods(posterior, draws),
        long_run(pooled(posterior.rates)[draws], today),
    )
    priors = {"stationary": stationary[:, None], "uniform": np.ones(len(today)), "observed": today}
    index, states = pd.Index(posterior.study.trees.names, name="ancestor"), list(posterior.model.states)
    return {name: pd.DataFrame(reweight_roots(likelihoods, p), index, states) for name, p in priors.items()}
