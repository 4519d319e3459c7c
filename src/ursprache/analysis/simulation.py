"""Synthetic traits: from given rates, from a model's prior, or from a posterior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ursprache.analysis.dynamics import transition_matrices
from ursprache.analysis.intervals import pooled
from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.options import RunOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.simulate import simulate_down
from ursprache.kernels.steps import program, run
from ursprache.models.model import Model
from ursprache.models.parts.chain import BranchRates
from ursprache.models.posterior import Posterior
from ursprache.models.problem import Problem
from ursprache.models.workspace import Values, name_values

_MOST_WAITS = 100
"""A branch on which more changes are expected draws its end from its transition matrix instead."""


def simulate_states(
    forest: Forest, rates: Floats, roots: Floats, random: np.random.Generator, matrix: Ints | None = None
) -> Ints:
    """Return a random state for every node.

    Args:
        forest: The trees.
        rates: One rate matrix or a stack of them, with a zero diagonal.
        roots: The share of each state at the roots, or a row of shares for each tree.
        random: The generator of random numbers.
        matrix: The number in the stack of the matrix of the branch above each node. By default the first.
    """
    size, length = np.shape(rates)[-1], forest.length
    rates = np.array(rates, float, order="C").reshape(-1, size, size)
    matrix = np.zeros(len(forest), np.int64) if matrix is None else np.array(matrix, np.int64)
    roots = np.array(np.broadcast_to(roots, (len(forest.roots), size)), float, order="C")
    long = np.flatnonzero(rates.sum(axis=2).max(axis=1)[matrix] * length > _MOST_WAITS)
    transition_of_node = np.full(len(forest), -1)
    transitions: Floats = np.zeros((0, size, size))
    if len(long):
        transition_of_node[long] = np.arange(len(long))
        transitions = transition_matrices(rates[matrix[long]] * length[long, None, None], 1.0)
    return simulate_down(forest.parent, length, matrix, rates, roots, transition_of_node, transitions, random)


@dataclass(frozen=True, eq=False)
class ForestPicker:
    """Makes forests whose trees come from different forests of a sample."""

    trees: TreeSample

    def runs(self, choices: Ints) -> Iterator[tuple[Forest, Ints]]:
        """Yield the forest of each run of equal rows of ``choices``, with the numbers of those rows."""
        starts = np.flatnonzero(np.diff(choices, axis=0).any(axis=1)) + 1
        for rows in np.split(np.arange(len(choices)), starts):
            yield self.forest(choices[rows[0]]), rows

    def forest(self, choice: Ints) -> Forest:
        """Return the forest in which tree ``k`` is that of forest ``choice[k]``."""
        if (choice == choice[0]).all():
            return self.trees.forests[int(choice[0])]
        joined, nodes = self._joined, self.nodes(choice)
        parent = np.where(joined.parent[nodes] < 0, -1, joined.parent[nodes] - nodes + np.arange(len(nodes)))
        return Forest(parent.astype(np.int32), joined.time[nodes], joined.rate[nodes], joined.language[nodes])

    def nodes(self, choice: Ints) -> Ints:
        """Return the number of each node of that forest among those of all forests, one after the other."""
        trees = choice.astype(np.int64) * len(choice) + np.arange(len(choice))
        starts, stops = self._tree_starts[trees], self._tree_starts[trees + 1]
        shift = np.repeat(stops - np.cumsum(stops - starts), stops - starts)
        return np.asarray(np.arange(len(shift)) + shift)

    @cached_property
    def _tree_starts(self) -> Ints:
        sizes = [np.diff(forest.roots, prepend=-1) for forest in self.trees.forests]
        return np.asarray(np.cumsum(np.concatenate([[0], *sizes])))

    @cached_property
    def _joined(self) -> Forest:
        return Forest.join(self.trees.forests)


class Simulated(NamedTuple):
    """One synthetic data set. States are numbers among the model's, so those of a pair are joint ones.

    Attributes:
        shown: The state of each language.
        states: The inherited state of each node of ``forest``.
        forest: The trees on which it evolved.
        flat, values: The parameters under which it did, one after the other and by name.
    """

    shown: Ints
    states: Ints
    forest: Forest
    flat: Floats
    values: Values

    @property
    def roots(self) -> Ints:
        """The true state of each tree's root."""
        return self.states[self.forest.roots]


@dataclass(frozen=True, eq=False)
class Simulator:
    """A model on a study's trees, to draw data from. Known ancestors are data, and so do not bind it."""

    model: Model
    study: Study

    def simulate_each(self, flat: Floats, choices: Ints, random: np.random.Generator) -> Iterator[Simulated]:
        """Simulate under each row of parameters, on the trees that the same row of ``choices`` names."""
        space, picker = self._problem.workspace(), ForestPicker(self.study.trees)
        forward = program([*space.clearing, *space.to_inputs.forward])
        backward = program(space.to_inputs.backward)
        evidence, observed = space.inputs["evidence"], space.inputs["observed"]
        size, rows = len(self.model.states), np.arange(len(self.study.languages)) + 1
        for forest, draws in picker.runs(choices):
            choice, tips = np.broadcast_to(choices[draws[0]], len(forest.roots)), forest.tips_by_language
            branches = BranchRates(space, self.model, forest, picker.nodes(choice), choice)
            for draw in draws:
                space.values.value[:] = flat[draw]
                run(forward)
                states = simulate_states(forest, *branches.current(), random, branches.matrix)
                shown = states[tips]
                if evidence is not observed:
                    # The map from what is observed to the evidence is linear. Run backwards, it turns each
                    # inherited state into the probabilities of what the language shows.
                    evidence.gradient[rows, shown] = 1.0
                    run(backward)
                    cumulative = observed.gradient[rows, :size].cumsum(axis=1)
                    shown = (cumulative < random.random((len(rows), 1)) * cumulative[:, -1:]).sum(axis=1)
                yield Simulated(shown, states % size, forest, flat[draw], self.named(flat[draw]))

    def simulate(self, flat: Floats, choice: Ints | int, random: np.random.Generator) -> Simulated:
        """Simulate under one set of parameters, with each tree taken from the forest that ``choice`` names."""
        return next(self.simulate_each(flat[None], np.atleast_1d(choice)[None], random))

    def from_prior(self, random: np.random.Generator, choice: Ints | int = 0) -> Simulated:
        """Draw the parameters from the model's prior, and then simulate."""
        return self.simulate(self.prior_values(random), choice, random)

    def prior_values(self, random: np.random.Generator) -> Floats:
        """Draw the parameters from the model's prior."""
        return self._problem.draw_from_prior(random)

    def named(self, flat: Floats) -> Values:
        """Return views of the parameters by name."""
        return name_values(flat, self._problem.parameters)

    def as_study(self, shown: Ints) -> Study:
        """Return the study with these states in place of its values. Missing values stay missing."""
        traits = self.study.traits
        parts = np.unravel_index(shown, [len(trait.states) for trait in traits])
        simulated = tuple(
            trait.with_values(np.eye(len(trait.states), dtype=bool)[part] | ~trait.has_value[:, None])
            for trait, part in zip(traits, parts, strict=True)
        )
        return replace(self.study, traits=simulated, present={})

    @cached_property
    def _problem(self) -> Problem:
        return Problem(self.model, self.study, for_questions=True)


def seeded(seed: int) -> np.random.Generator:
    """Return the generator for a user's seed. It is independent of those of the trees and the chains."""
    return np.random.default_rng([RunOptions(seed=seed).seed, 2, 0, 1])


def random_draws(posterior: Posterior, count: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """Return the parameters and the choices of trees of ``count`` draws. None comes again before all have come."""
    draws = np.sort(np.resize(random.permutation(len(pooled(posterior.flat))), count))
    return pooled(posterior.flat)[draws], pooled(posterior.choices)[draws]


def from_posterior(posterior: Posterior, count: int, random: np.random.Generator) -> Iterator[Simulated]:
    """Simulate once under each of ``count`` random draws, on that draw's trees."""
    flat, choices = random_draws(posterior, count, random)
    return Simulator(posterior.model, posterior.study).simulate_each(flat, choices, random)
