"""Metropolis–Hastings moves on what NUTS cannot move: the choice of trees, and which rates are zero."""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import NO, hot, inline
from ursprache.kernels.chain.pruning import prune
from ursprache.kernels.chain.stationary import explore
from ursprache.models.density import Density, log_likelihood, set_values
from ursprache.models.problem import Problem
from ursprache.sampling.nuts import copy

TREE_MOVES = 4
"""Proposals for each family's tree between two transitions."""
MOST_FLIPS = 30


class Moves(NamedTuple):
    """Which moves a chain makes.

    Attributes:
        flips: How many rates are proposed for switching on or off between two transitions.
        cumulative: Shape (trees, forests). The distribution from which each tree is proposed. It has no rows
            if the trees stay.
        log_excess: The logarithm of that proposal's ratio to the prior, which is uniform over the versions.
        held, held_likelihood: Scratch.
    """

    flips: int
    cumulative: Floats
    log_excess: Floats
    held: Ints
    held_likelihood: Floats


def new_moves(problem: Problem, proposal: Floats) -> Moves:
    """Allocate the moves, given each tree's proposal distribution, or an array without rows."""
    flips = min(problem.layout.free, MOST_FLIPS) * problem.model.jump
    excess = np.log(np.maximum(proposal * problem.versions[: len(proposal), None], 1e-300))
    return Moves(
        flips, np.cumsum(proposal, axis=1), excess, np.zeros(len(proposal), np.int64), np.zeros(len(proposal))
    )


@inline
def move_trees(density: Density, moves: Moves, heat: float, random: np.random.Generator) -> None:
    """Propose other trees. Given the parameters the families are independent, so one pass judges them all."""
    choice, likelihood = density.kernel.choice, density.kernel.log_likelihood
    log_likelihood(density, NO)
    for _ in range(TREE_MOVES):
        copy(choice, moves.held)
        copy(likelihood, moves.held_likelihood)
        for tree in range(len(choice)):
            low, high = 0, moves.cumulative.shape[1] - 1
            point = random.random() * moves.cumulative[tree, high]
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if point < moves.cumulative[tree, middle] else (middle + 1, high)
            choice[tree] = low
        prune(density.kernel, NO)
        for tree in range(len(choice)):
            new = likelihood[tree] - moves.log_excess[tree, choice[tree]]
            old = moves.held_likelihood[tree] - moves.log_excess[tree, moves.held[tree]]
            if not math.log(random.random()) < heat * (new - old):
                choice[tree], likelihood[tree] = moves.held[tree], moves.held_likelihood[tree]


@inline
def flip_rates(
    density: Density, position: Floats, flips: int, heat: float, random: np.random.Generator
) -> None:
    """Switch rates off and on, each with prior probability 1/2 (Kuo & Mallick 1998).

    A rate that is off keeps its coordinate, which then follows the prior. Under a stationary root the prior
    holds only the patterns in which every state reaches every other.
    """
    on, current = density.on, log_likelihood(density, NO)
    for _ in range(flips):
        k = int(random.random() * len(on))
        on[k] = 1 - on[k]
        set_values(density, position)
        is_allowed = density.roots.anchor < 0 or explore(density.values.rates[0])[1]
        proposed = log_likelihood(density, NO) if is_allowed else -math.inf
        if math.log(random.random()) < heat * (proposed - current):
            current = proposed
        else:
            on[k] = 1 - on[k]


@hot
def fill_tree_likelihoods(density: Density, position: Floats, table: Floats) -> None:
    """Fill ``table``, of shape (trees, forests), with the log-likelihood of every version of every tree."""
    set_values(density, position)
    for forest in range(table.shape[1]):
        for tree in range(len(table)):
            density.kernel.choice[tree] = forest
        log_likelihood(density, NO)
        for tree in range(len(table)):
            table[tree, forest] = density.kernel.log_likelihood[tree]


def weigh_trees(table: Floats, versions: Ints) -> tuple[Floats, Floats]:
    """From a table of log-likelihoods, return each tree's weights, and the logarithm of its mean likelihood."""
    table = np.where(np.arange(table.shape[1]) < versions[:, None], np.maximum(table, -1e300), -np.inf)
    largest = table.max(axis=1, keepdims=True)
    weights = np.exp(table - largest)
    return weights / weights.sum(axis=1, keepdims=True), largest[:, 0] + np.log(
        weights.sum(axis=1) / versions
    )
