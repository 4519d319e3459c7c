"""The extra moves: Metropolis–Hastings on what NUTS cannot move, which is the choice of trees and the switches."""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import copy, inline
from ursprache.sampling.target import IMPOSSIBLE, Problem, Target, log_likelihood, log_prior

TREE_PROPOSALS = 4
"""For each tree, between two transitions."""
MOST_FLIPS = 30


class TreeMoves(NamedTuple):
    """How versions of the trees are proposed. The arrays have a row for each tree, or none if the trees stay.

    Attributes:
        cumulative: By tree and forest, the running sum of the probabilities of being proposed.
        log_excess: The logarithm of that probability's ratio to the prior, which is uniform over the versions.
        old_choice, old_likelihood: Scratch.
    """

    cumulative: Floats
    log_excess: Floats
    old_choice: Ints
    old_likelihood: Floats


def new_tree_moves(proposal: Floats, versions: Ints) -> TreeMoves:
    """Allocate the moves, given each tree's proposal distribution."""
    trees = len(proposal)
    excess = np.log(np.maximum(proposal * versions[:trees, None], 1e-300))
    return TreeMoves(np.cumsum(proposal, axis=1), excess, np.zeros(trees, np.int64), np.zeros(trees))


@inline
def move_trees(
    target: Target, moves: TreeMoves, inverse_temperature: float, random: np.random.Generator
) -> None:
    """Propose other versions. Given the parameters the trees are independent, so one pass judges them all."""
    choice, likelihood = target.choice, target.log_likelihoods
    log_likelihood(target)
    for _ in range(TREE_PROPOSALS):
        copy(choice, moves.old_choice)
        copy(likelihood, moves.old_likelihood)
        for tree in range(len(choice)):
            low, high = 0, moves.cumulative.shape[1] - 1
            point = random.random() * moves.cumulative[tree, high]
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if point < moves.cumulative[tree, middle] else (middle + 1, high)
            choice[tree] = low
        log_likelihood(target)
        for tree in range(len(choice)):
            new = likelihood[tree] - moves.log_excess[tree, choice[tree]]
            old = moves.old_likelihood[tree] - moves.log_excess[tree, moves.old_choice[tree]]
            if not math.log(random.random()) < inverse_temperature * (new - old):
                choice[tree], likelihood[tree] = moves.old_choice[tree], moves.old_likelihood[tree]


@inline
def flip_switches(target: Target, inverse_temperature: float, random: np.random.Generator) -> None:
    """Flip one switch at a time. Their prior is uniform over the patterns that it allows at all."""
    switches, current = target.switches, log_likelihood(target)
    for _ in range(min(len(switches), MOST_FLIPS)):
        k = int(random.random() * len(switches))
        switches[k] = 1 - switches[k]
        proposed = log_likelihood(target) if log_prior(target) > IMPOSSIBLE else -math.inf
        if math.log(random.random()) < inverse_temperature * (proposed - current):
            current = proposed
        else:
            switches[k] = 1 - switches[k]


def tree_log_likelihoods(problem: Problem, position: Floats, switches: Floats) -> Floats:
    """Return the log-likelihood of every tree in every forest, with the shape (trees, forests)."""
    target, table = problem.target(), np.zeros((len(problem.versions), problem.forests))
    target.position[:], target.switches[:] = position, switches
    for forest in range(problem.forests):
        target.choice[:] = forest
        log_likelihood(target)
        table[:, forest] = target.log_likelihoods
    return table


def weigh_trees(table: Floats, versions: Ints) -> tuple[Floats, Floats]:
    """From a table of log-likelihoods, return each tree's weights, and the logarithm of its mean likelihood."""
    table = np.where(np.arange(table.shape[1]) < versions[:, None], np.maximum(table, -1e300), -np.inf)
    largest = table.max(axis=1, keepdims=True)
    weights = np.exp(table - largest)
    sums = weights.sum(axis=1)
    return weights / sums[:, None], largest[:, 0] + np.log(sums / versions)
