"""Small studies, and a slow and obvious likelihood to hold the analyses to."""

import numpy as np
import pandas as pd
from scipy.linalg import expm

from ursprache.analysis.findings import Findings
from ursprache.analysis.simulation import simulate_states
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.languages import Languages
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers

RATES = np.array([[0, 0.08, 0.02], [0.03, 0, 0.05], [0.3, 0.1, 0]])


def random_tree(random, rows, widest=2):
    """Join random groups of up to ``widest`` nodes until one is left."""
    parent, loose = [-1] * len(rows), list(range(len(rows)))
    while len(loose) > 1:
        random.shuffle(loose)
        count = int(random.integers(2, widest + 1))
        for node in loose[:count]:
            parent[node] = len(parent)
        loose = [*loose[count:], len(parent)]
        parent.append(-1)
    parent = np.array(parent, np.int32)
    language = np.array([*rows, *[-1] * (len(parent) - len(rows))], np.int32)
    return Forest(
        parent, random.uniform(0.3, 1.5, len(parent)) * (parent >= 0), np.ones(len(parent)), language
    )


def small_study(sizes=(12, 8), forests=1, rates=RATES, seed=0, present=None):
    """Simulate a trait on the first of some random forests, with a family of each size."""
    random, size = np.random.default_rng(seed), len(rates)
    names = tuple(f"Family {number}" for number in range(len(sizes)))
    rows = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    versions = tuple(Forest.join([random_tree(random, own) for own in rows]) for _ in range(forests))
    labels, first = tuple(f"L{row}" for row in range(sum(sizes))), versions[0]
    blank = np.full(len(labels), np.nan)
    family = tuple(np.repeat(names, sizes).tolist())
    languages = Languages(
        labels, labels, ("",) * len(labels), family, ((),) * len(labels), blank, blank, np.zeros(len(labels))
    )
    states = simulate_states(first, rates, np.ones(size) / size, random)[first.tips]
    trait = Trait("trait", "Trait", tuple("ABCDEF"[:size]), np.eye(size, dtype=bool)[states])
    trees = TreeSample(versions, names, (forests,) * len(names), ("test",) * len(names))
    return Study(languages, (trait,), trees, {} if present is None else {"trait": present})


def fitted(study, run=None, **model):
    options = ModelOptions(**{"root": "uniform", "sharing": "common", "contact": False} | model)
    return Findings(sample(build_model(options, study), study, run or RunOptions(draws=200), Workers()), {})


def fixed(study, rates=RATES):
    states = study.traits[0].states
    return fitted(study, rates=pd.DataFrame(rates, states, states))


def transitions(rates, time):
    return expm((rates - np.diag(rates.sum(axis=1))) * time)


def naive_below(forest, allowed, rates):
    """Return, by tree and state, the likelihood of the tips given the root."""
    below = np.array([allowed[row] if row >= 0 else np.ones(len(rates)) for row in forest.language], float)
    for node, parent in enumerate(forest.parent):
        if parent >= 0:
            below[parent] *= transitions(rates, forest.length[node]) @ below[node]
    return below[forest.roots]


def normalised(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def belows(found):
    return [naive_below(forest, found.trait.allowed, RATES) for forest in found.study.trees.forests]
