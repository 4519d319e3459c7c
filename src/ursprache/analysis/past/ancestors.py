"""What proto-languages were like."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.fitted import FittedModel, time_scale
from ursprache.analysis.intervals import interval, pooled, share_above
from ursprache.analysis.messages import messages, thinned
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, are_exclusive, latest_years, locate_clades, tree_of_language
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
    latest = latest_years(posterior.study)[trees] * posterior.study.trees.dated
    columns = {
        "languages": [int(has_value[list(clade.rows)].sum()) for clade in clades],
        "age": (weights * ages).sum(axis=0) * time_scale(posterior.study) + latest,
        "share_of_trees": (weights * exists).sum(axis=0).round(12),
    }
    return pd.DataFrame(columns, index=pd.Index([clade.name for clade in clades], name="ancestor"))


def tree_weights(posterior: Posterior) -> Floats:
    """Return, by forest and tree, the share of the draws that use that version of the tree."""
    choices = pooled(posterior.choices)
    counts = [np.bincount(column, minlength=len(posterior.study.trees)) for column in choices.T]
    return np.asarray(np.transpose(counts) / len(choices))


def effective_trees(result: FittedModel) -> pd.DataFrame:
    """How many ``versions`` each tree has, and the ``effective`` number that the draws use: 1 / Σ weight²."""
    sample, effective = result.study.trees, []
    for versions, weights in zip(sample.distinct, tree_weights(result.posterior).T, strict=True):
        effective.append(1 / np.sum(np.bincount(np.arange(len(sample)) % versions, weights) ** 2))
    return pd.DataFrame({"tree": sample.names, "versions": sample.distinct, "effective": effective})


def root_share_table(result: FittedModel) -> pd.DataFrame:
    """Each state's share today, its mean, low and high share among the roots, and the chance that this is ``above``.

    It is empty unless the root prior is learned.
    """
    if "root_share" not in result.posterior.values:
        return pd.DataFrame(columns=["state", "today", "mean", "low", "high", "above"])
    shares = pooled(result.posterior.values["root_share"])
    table = pd.DataFrame({"state": result.states, "today": result.today, **interval(shares)})
    return table.assign(above=share_above(shares, result.today))


def root_likelihoods(posterior: Posterior, draws: Ints) -> Floats:
    """Return, by draw, tree and state, the likelihood of the tree given its root's state, up to a factor."""
    roots = np.array([forest.roots for forest in posterior.study.trees.forests])
    chunks = messages(posterior, draws, range(roots.shape[1]), roots)
    inside = np.concatenate([chunk.inside for chunk in chunks])
    return np.asarray(inside / inside.sum(axis=2, keepdims=True))


def reweight_roots(likelihoods: Floats, prior: Floats) -> Floats:
    """Return each root's probabilities under another prior: normalised in each draw, then averaged."""
    joint = likelihoods * prior + 1e-300
    return np.asarray((joint / joint.sum(axis=-1, keepdims=True)).mean(axis=0))


def roots_by_prior(result: FittedModel) -> dict[str, pd.DataFrame]:
    """Each tree's root in the chain, under the stationary, uniform and observed priors, with the rates as fitted."""
    likelihoods = root_likelihoods(result.posterior, thinned(result.posterior, 1000))
    stationary = long_run(result.rate_draws(1000), result.today)[:, None]
    priors = {
        "stationary": stationary,
        "uniform": np.ones(len(result.states)),
        "observed": present_shares(result.study),
    }
    names, shares = result.study.trees.names, {}
    if "root_share" in result.posterior.values:
        roots = [Clade(name, tree, (), True) for tree, name in enumerate(names)]
        shares["learned"] = ancestor_states(result.posterior, roots).to_numpy()
    shares |= {name: reweight_roots(likelihoods, prior) for name, prior in priors.items()}
    is_coded = np.bincount(tree_of_language(result.study), result.trait.has_value) > 0
    return {name: result.by_state(values, "ancestor", names)[is_coded] for name, values in shares.items()}
