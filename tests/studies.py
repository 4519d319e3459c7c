"""Small studies, made directly from arrays."""

from dataclasses import replace

import numpy as np

from tests.naive import random_forest
from ursprache.core.covariate import Covariate
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.languages import Languages
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers


def random_study(seed, sizes=(3,), nodes=60, trees=3, versions=1):
    """Give random traits with so many states each to random trees, whose versions differ in their lengths."""
    random = np.random.default_rng(seed)
    first = random_forest(random, nodes, trees)
    forests = [
        Forest(first.parent, first.time * random.lognormal(0, 0.7, nodes), first.rate, first.language)
        for _ in range(versions)
    ]
    count, names = len(first.tips), tuple(f"family {tree}" for tree in range(trees))
    labels, families = (
        tuple(f"l{row}" for row in range(count)),
        tuple(names[t] for t in first.tree_of_node[first.tips]),
    )
    latitude = np.where(random.random(count) < 0.1, np.nan, random.uniform(-60, 60, count))
    places = latitude, random.uniform(-180, 180, count), np.zeros(count)
    languages = Languages(
        labels, labels, ("",) * count, families, tuple((name,) for name in families), *places
    )
    traits = []
    for number, size in enumerate(sizes):
        # Relatives lean to one state. Some values are ambiguous or missing.
        usual = np.where(
            random.random(count) < 0.7, first.tree_of_node[first.tips], random.integers(size, size=count)
        )
        allowed = np.eye(size, dtype=bool)[usual % size] | (random.random((count, size)) < 0.08)
        traits.append(Trait(f"t{number}", f"trait {number}", tuple("ABCDEF"[:size]), allowed))
    sample_of_trees = TreeSample(tuple(forests), names, (versions,) * trees, ("random",) * trees)
    return Study(languages, tuple(traits), sample_of_trees)


def with_covariates(study, seed=0):
    """Add the number ``size`` and the category ``kind``, which go with the families and are sometimes missing."""
    random, family = np.random.default_rng(seed), np.unique(study.languages.family, return_inverse=True)[1]
    size, latent = random.normal(size=(2, family.max() + 1))[:, family] + random.normal(size=(2, len(family)))
    gaps = np.where(random.random((2, len(family))) < 0.15, np.nan, 0)
    kind = Covariate("kind", np.argsort(np.argsort(latent)) * 3 // len(family) + gaps[1], ("x", "y", "z"))
    return replace(study, covariates={"size": Covariate("size", size + gaps[0]), "kind": kind})


def model_of(study, **options):
    """Settle a model, which has a stationary root, common rates and no contact unless told otherwise."""
    return build_model(
        ModelOptions(**{"root": "stationary", "sharing": "common", "contact": False} | options), study
    )


def posterior_of(study, draws=None, seed=1, **options):
    return sample(model_of(study, **options), study, RunOptions(draws=draws, seed=seed), Workers())
