"""The one trait that a Markov chain runs on, and distributions over its states."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Study
from ursprache.core.trait import Trait


def modelled_trait(study: Study) -> Trait:
    """Return the study's traits as one, whose states are their combinations. The last trait varies fastest."""
    return reduce(_combine, study.traits)


def _combine(left: Trait, right: Trait) -> Trait:
    states = tuple(map("+".join, product(left.states, right.states)))
    labels = map("+".join, product(left.labels, right.labels))
    meanings = {state: label for state, label in zip(states, labels, strict=True) if state != label}
    allowed = (left.allowed[:, :, None] & right.allowed[:, None, :]).reshape(-1, len(states))
    pair = Trait(f"{left.id}+{right.id}", f"{left.name} and {right.name}", states, allowed, meanings)
    if not (is_weighted := left.is_weighted | right.is_weighted).any():
        return pair
    weights = (left.evidence[:, :, None] * right.evidence[:, None, :]).reshape(allowed.shape)
    pair = replace(pair, are_probabilities=not (left.uses_several | right.uses_several).any())
    return pair.with_values(allowed, weights * is_weighted[:, None])


def present_shares(study: Study) -> Floats:
    """Return today's distribution of the states: over all coded languages of the source, where that is known."""
    trait = modelled_trait(study)
    # Half of a pair says nothing of how the two go together.
    is_whole = np.all([part.has_value for part in study.traits], axis=0) & ~study.languages.is_proto
    counts = trait.shares[is_whole].sum(axis=0) if is_whole.any() else trait.counts
    shares = np.array(study.present.get(trait.id, counts), float)
    return np.asarray(shares / shares.sum())


def mean_depth(study: Study) -> float:
    """Return the mean distance from a root to a tip with a value, isolates left out. It sets the scale of priors."""
    has_value, depths = modelled_trait(study).has_value, []
    for forest in study.trees.forests[:100]:
        tips = forest.tips[has_value[forest.language[forest.tips]]]
        depths.append(forest.depth[tips[forest.parent[tips] >= 0]])
    pooled = np.concatenate(depths)
    return float(pooled.mean()) if len(pooled) else 0.0


def parse_shares(given: str | Mapping[str, float], trait: Trait) -> Floats:
    """Read a distribution such as ``SOV=0.7,SVO=0.3``. States left out get 0, and the rest is normalised."""
    states = trait.states
    shares, pairs, name = np.zeros(len(states)), [], ""
    if isinstance(given, str):
        for part in given.split(","):
            # A part without an equals sign belongs to a state's name that holds a comma.
            name, equals, number = (name + part).rpartition("=")
            pairs += [(name, number)] if equals else []
            name = "" if equals else number + ","
    try:
        for state, share in pairs if isinstance(given, str) else given.items():
            shares[states.index(trait.state(state))] = float(share)
    except ValueError:
        shares[0] = np.nan
    if name or not (np.isfinite(shares).all() and shares.min() >= 0 and shares.sum() > 0):
        example = f"{states[0]}=0.7,{states[1]}=0.3"
        raise UrspracheError(f"Cannot read the shares {given!r}. Write them as {example}, none negative.")
    return np.asarray(shares / shares.sum())
