"""The contestants. Each takes a task and a trait, and returns probabilities by ancestor and state.

To score another model, add such a function to ``MODELS``.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from ursprache.analysis.past.ancestors import ancestor_states
from ursprache.analysis.past.ancestry import Ancestry
from ursprache.analysis.past.reconstruction import Reconstructor
from ursprache.commands.fit.model import fit_model
from ursprache.commands.fit.options import FitCommand
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import locate_clades
from ursprache.core.forest import Forest
from ursprache.core.jit import jit
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.tendency.model import Tendency
from ursprache.paper import recipe
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from validation.ancestors.tasks import Task

CHAIN_DRAWS = 200
PARSIMONY_DOUBT = 0.3
"""Parsimony has no probabilities. So that it has a log score, it spreads this much evenly over all states."""


def counting(task: Task, trait: Trait) -> Floats:
    """Give a state (k + 2b) / (n + 2), where k of n relatives have it, and b is its share among all languages."""
    shares, world, rows = trait.shares, trait.counts / trait.counts.sum(), []
    for circles in task.relatives:
        counts = next((sums for circle in circles if (sums := shares[circle].sum(axis=0)).any()), 0 * world)
        rows.append((counts + 2 * world) / (counts.sum() + 2))
    return np.array(rows)


def parsimony(task: Task, trait: Trait) -> Floats:
    """On each forest, split the vote between the states that some most parsimonious history gives the ancestor."""
    votes, trees = [], task.study.trees
    for forest, nodes in zip(trees.forests, locate_clades(task.ancestors, trees), strict=True):
        changes = fewest_changes_by_state(forest, trait)[nodes]
        # Where nothing decides, as at an isolate, the commoner state wins.
        weights = (changes == changes.min(axis=1, keepdims=True)) * (trait.counts + 1)
        votes.append(weights / weights.sum(axis=1, keepdims=True))
    return (1 - PARSIMONY_DOUBT) * np.mean(votes, axis=0) + PARSIMONY_DOUBT / len(trait.states)


def fewest_changes_by_state(forest: Forest, trait: Trait) -> Floats:
    """Return, by node and state, the fewest changes in its tree if the node has that state (Sankoff 1975)."""
    is_allowed = (forest.language < 0)[:, None] | trait.allowed[forest.language]
    return _sankoff(forest.parent, np.where(is_allowed, 0.0, 1e9))


@jit
def _sankoff(parent: Ints, cost: Floats) -> Floats:
    passed_up = np.zeros(cost.shape)
    for node in range(len(parent)):
        passed_up[node] = np.minimum(cost[node], cost[node].min() + 1)
        if parent[node] >= 0:
            cost[parent[node]] += passed_up[node]
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0:
            outside = cost[parent[node]] - passed_up[node]
            cost[node] += np.minimum(outside, outside.min() + 1)
    return cost


def chain(options: ModelOptions, task: Task, trait: Trait) -> Floats:
    """Fit a Markov chain, as ``fit --ancestors chain`` does."""
    study = replace(task.study, traits=(trait,))
    posterior = sample(build_model(options, study), study, RunOptions(draws=CHAIN_DRAWS), Workers())
    return ancestor_states(posterior, task.ancestors).to_numpy()


def fit(task: Task, trait: Trait) -> Floats:
    """Give what ``fit`` reports by default. Its chain is sampled only if the ancestors come from that."""
    study = replace(task.study, traits=(trait,))
    model = fit_model(FitCommand(), study)
    part = Ancestors.of(model)
    if part.tendency:
        return _reconstructor(part.tendency, task)(trait, part.seed).probabilities
    return Ancestry(sample(model, study, RunOptions(draws=CHAIN_DRAWS), Workers()))(task.ancestors)


def tendency(model: Tendency, task: Task, trait: Trait) -> Floats:
    """Reconstruct as ``reconstruct`` does."""
    return _reconstructor(model, task)(trait).probabilities


@cache
def _reconstructor(model: Tendency, task: Task) -> Reconstructor:
    return Reconstructor(task.study, task.ancestors, model)


def _without(**medians: float) -> Tendency:
    return Tendency(medians=Tendency().medians._replace(**medians))


MODELS = {
    "reconstruct": partial(tendency, Tendency()),
    "counting": counting,
    "parsimony": parsimony,
    "2014": partial(chain, replace(recipe.MODEL, root="stationary")),
    "fit": fit,
    "chain": partial(chain, ModelOptions()),
    "no-trend": partial(tendency, _without(trend=1e-3)),
    "no-fading": partial(tendency, _without(fading=1e6)),
    "no-area": partial(tendency, _without(area=1e-3)),
}
