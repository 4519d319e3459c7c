"""What is left of a trait's pattern when its values are shuffled among the languages."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import jit
from ursprache.core.study import Study
from ursprache.models.traits import modelled_trait

MOST_FORESTS = 10
"""Changes are averaged over so many of the forests, evenly spaced."""


class Signal(NamedTuple):
    """Phylogenetic signal, by the test of Maddison and Slatkin (1991).

    Attributes:
        changes: The fewest changes that explain the trait on the trees.
        shuffled: The mean of that number over the shuffles.
        strength: 1 − changes / shuffled. About 0 if relatives are no more alike than any two languages, and 1
            if nothing ever changes within a tree.
        p_value: The share of arrangements, the true one among them, that need as few changes or fewer.
    """

    changes: float
    shuffled: float
    strength: float
    p_value: float


def shuffle_tips(study: Study, seed: int = 1, *, within_families: bool = True) -> Study:
    """Return the study with its values permuted among the languages that have one."""
    order = next(_permutations(study, seed, within_families))
    return replace(study, traits=tuple(trait.take(order) for trait in study.traits))


def phylogenetic_signal(
    study: Study, shuffles: int = 199, seed: int = 1, *, within_families: bool = False
) -> Signal:
    """Compare the changes that the trait needs with those that shuffled values need. No model is fitted.

    Args:
        study: The trait on its trees, such as ``result.study``.
        shuffles: The least p-value is 1 / (shuffles + 1).
        seed: For the shuffles.
        within_families: Keep each family's values in that family, so that only its subgroups count as signal.
    """
    check_count(shuffles, "shuffles")
    allowed, forests = modelled_trait(study).allowed, study.trees.forests
    forests = forests[:: math.ceil(len(forests) / MOST_FORESTS)]

    def changes(values: Bools) -> float:
        return fmean(fewest_changes(forest.parent, forest.language, values) for forest in forests)

    observed, orders = changes(allowed), _permutations(study, seed, within_families)
    null = np.array([changes(allowed[next(orders)]) for _ in range(shuffles)])
    mean, as_few = float(null.mean()), int(np.sum(null <= observed))
    return Signal(observed, mean, 1 - observed / mean if mean else 0.0, (as_few + 1) / (shuffles + 1))


@jit
def fewest_changes(parent: Ints, language: Ints, allowed: Bools) -> int:
    """Count the changes of the most parsimonious history, by Hartigan's rule, which suits polytomies.

    A node's best states are those that are best for the most children. Each other child costs one change.
    """
    size, total = allowed.shape[1], 0
    votes = np.zeros((len(parent), size), np.int32)
    for node in range(len(parent)):
        most = 0
        for state in range(size):
            if language[node] >= 0:
                votes[node, state] = allowed[language[node], state]
            most = max(most, votes[node, state])
        if language[node] < 0:
            total -= most
        if parent[node] >= 0:
            total += 1
            for state in range(size):
                votes[parent[node], state] += votes[node, state] == most
    return total


def _permutations(study: Study, seed: int, within_families: bool) -> Iterator[Ints]:
    """Yield orders of the rows without end, in which only the languages with a value have moved."""
    has_value, random = modelled_trait(study).has_value, np.random.default_rng(seed)
    groups = study.languages.by_family().values() if within_families else [np.arange(len(has_value))]
    while True:
        order = np.arange(len(has_value))
        for rows in groups:
            order[rows[has_value[rows]]] = random.permutation(rows[has_value[rows]])
        yield order


def check_count(count: int, what: str) -> None:
    """Refuse a number of repetitions that is below 1."""
    if count < 1:
        raise UrspracheError(f"The number of {what} must be 1 or more, not {count}.")
