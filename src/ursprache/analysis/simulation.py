"""Synthetic traits: from given rates, from a model's prior, or from a posterior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ursprache.analysis.change.dynamics import long_run, transition_matrices
from ursprache.analysis.intervals import pooled
from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest
from ursprache.core.options import RunOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.simulate import descend
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.areas import blend
from ursprache.models.density import Density, set_values
from ursprache.models.model import Model
from ursprache.models.parameters import Values
from ursprache.models.posterior import Posterior, name_values
from ursprache.models.problem import group_of_language, matrix_of_node, new_problem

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
        random: The source of chance.
        matrix: The number in the stack of the matrix of the branch above each node. By default the first.
    """
    size, length = np.shape(rates)[-1], forest.length
    rates = np.array(rates, float, order="C").reshape(-1, size, size)
    matrix = np.zeros(len(forest), np.int64) if matrix is None else np.array(matrix, np.int64)
    roots = np.array(np.broadcast_to(roots, (len(forest.roots), size)), float, order="C")
    long = np.flatnonzero(rates.sum(axis=2).max(axis=1)[matrix] * length > _MOST_WAITS)
    shortcut = np.full(len(forest), -1)
    transitions: Floats = np.zeros((0, size, size))
    if len(long):
        shortcut[long] = np.arange(len(long))
        transitions = transition_matrices(rates[matrix[long]] * length[long, None, None], 1.0)
    return descend(forest.parent, length, matrix, rates, roots, shortcut, transitions, random)


class Simulated(NamedTuple):
    """One synthetic data set. States are numbers among the model's, so those of a pair are joint ones.

    Attributes:
        shown: The state of each language.
        inherited: The same before any borrowing.
        states: The state of each node of ``forest``.
        forest: The trees on which it evolved.
        values: The parameters under which it did.
    """

    shown: Ints
    inherited: Ints
    states: Ints
    forest: Forest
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

    def simulate(self, values: Values, choice: Ints | int, random: np.random.Generator) -> Simulated:
        """Simulate under one set of parameters, with each tree taken from the forest that ``choice`` names."""
        return next(self.simulate_each(values.flat[None], np.atleast_1d(choice)[None], random))

    def simulate_each(self, flat: Floats, choices: Ints, random: np.random.Generator) -> Iterator[Simulated]:
        """Simulate under each row of parameters, on the trees that the same row of ``choices`` names."""
        every, size = name_values(self.model, self.study, flat), len(self.model.states)
        shares = self._root_shares(every.rates)
        for run in runs(choices):
            forest = self.forest(choices[run[0]])
            matrix, tips = self.matrix(forest), forest.tips_by_language
            for row in run:
                values, roots = Values(*(part[row] for part in every)), shares[row, matrix[forest.roots]]
                states = simulate_states(forest, self._rates(values), roots, random, matrix) % size
                shown = self._borrow(states[tips], values, random) if self.model.contact else states[tips]
                yield Simulated(shown, states[tips], states, forest, values)

    def from_prior(self, random: np.random.Generator, choice: Ints | int = 0) -> Simulated:
        """Draw the parameters from the model's prior, and then simulate."""
        return self.simulate(self.prior_values(random), choice, random)

    def prior_values(self, random: np.random.Generator) -> Values:
        """Draw the parameters from the model's prior."""
        model, density, layout = self.model, self._density, self._density.layout
        position = random.standard_normal(layout.size)
        if model.prior.kind != "fixed":
            position[: layout.at_hidden] = model.prior.coordinates(layout.free, (layout.blocks,), random).flat
        while model.jump:
            density.on[:] = random.integers(2, size=layout.free)
            if model.root != "stationary" or reachable((model.index >= 0) * density.on[model.index]).all():
                break
        set_values(density, position)
        return name_values(model, self.study, density.values.flat.copy())

    def as_study(self, shown: Ints) -> Study:
        """Return the study with these states in place of its values. Missing values stay missing."""
        traits = self.study.traits
        parts = np.unravel_index(shown, [len(trait.states) for trait in traits])
        simulated = tuple(
            replace(trait, allowed=np.eye(len(trait.states), dtype=bool)[part] | ~trait.has_value[:, None])
            for trait, part in zip(traits, parts, strict=True)
        )
        return replace(self.study, traits=simulated, present={})

    def forest(self, choice: Ints | int) -> Forest:
        """Return the forest in which tree ``k`` is that of forest ``choice[k]``."""
        choice = np.atleast_1d(choice)
        if (choice == choice[0]).all():
            return self.study.trees.forests[int(choice[0])]
        every, nodes = self._joined, self.nodes(choice)
        parent = np.where(every.parent[nodes] < 0, -1, every.parent[nodes] - nodes + np.arange(len(nodes)))
        return Forest(parent.astype(np.int32), every.time[nodes], every.rate[nodes], every.language[nodes])

    def nodes(self, choice: Ints) -> Ints:
        """Return the number of each node of that forest among those of all forests, one after the other."""
        trees = choice.astype(np.int64) * len(choice) + np.arange(len(choice))
        starts, stops = self._edges[trees], self._edges[trees + 1]
        shift = np.repeat(stops - np.cumsum(stops - starts), stops - starts)
        return np.asarray(np.arange(len(shift)) + shift)

    def matrix(self, forest: Forest) -> Ints:
        """Return the number of the rate matrix of the branch above each node."""
        return matrix_of_node(self.model, forest, self._groups)

    def _rates(self, values: Values) -> Floats:
        """Return each group's rates between the states ``hidden class × states + state``."""
        rates, classes = values.rates.astype(float), self.model.classes
        if classes == 1:
            return rates
        switching = (1 - np.eye(classes)) * values.switch[0] / (classes - 1)
        return np.kron(np.diag(values.speeds), rates) + np.kron(switching, np.eye(rates.shape[-1]))

    def _root_shares(self, rates: Floats) -> Floats:
        """Return the root prior by draw, matrix and state, the hidden classes being equally likely."""
        model = self.model
        rates = rates if model.sharing == "separate" else rates[:, :1]
        shares = np.broadcast_to(model.root_shares, rates.shape[:3])
        if model.root == "stationary":
            shares = long_run(rates.astype(float), model.root_shares)
        return np.tile(shares, model.classes)

    def _borrow(self, inherited: Ints, values: Values, random: np.random.Generator) -> Ints:
        """Replace each trait's state, with its share as probability, by one from a nearby area's field."""
        sizes, (areas, weights) = [len(trait.states) for trait in self.study.traits], self._blend
        fields = np.split(values.field.reshape(-1, sum(sizes)), np.cumsum(sizes)[:-1], axis=1)
        parts = np.unravel_index(inherited, sizes)
        for part, field, share in zip(parts, fields, values.share, strict=True):
            rows = np.flatnonzero(random.random(len(part)) < share)
            running = np.einsum("la,las->ls", weights[rows], field[areas[rows]]).cumsum(axis=1)
            part[rows] = (running < random.random((len(rows), 1)) * running[:, -1:]).sum(axis=1)
        return np.asarray(np.ravel_multi_index(parts, sizes))

    @cached_property
    def _density(self) -> Density:
        first = replace(self.study.trees, forests=self.study.trees.forests[:1])
        return new_problem(self.model, replace(self.study, trees=first)).density()

    @cached_property
    def _edges(self) -> Ints:
        sizes = [np.diff(forest.roots, prepend=-1) for forest in self.study.trees.forests]
        return np.asarray(np.cumsum(np.concatenate([[0], *sizes])))

    @cached_property
    def _groups(self) -> Ints:
        return group_of_language(self.model, self.study)

    @cached_property
    def _blend(self) -> tuple[Ints, Floats]:
        return blend(self.study.languages.points, self.model.areas)

    @cached_property
    def _joined(self) -> Forest:
        return Forest.join(self.study.trees.forests)


def seeded(seed: int) -> np.random.Generator:
    """Return the source of chance for a user's seed. It is independent of those of the trees and the chains."""
    return np.random.default_rng([RunOptions(seed=seed).seed, 2, 0, 1])


def runs(choices: Ints) -> list[Ints]:
    """Split the numbers of the rows of ``choices`` wherever the trees change."""
    return np.split(np.arange(len(choices)), np.flatnonzero(np.diff(choices, axis=0).any(axis=1)) + 1)


def random_draws(posterior: Posterior, count: int, random: np.random.Generator) -> Ints:
    """Return the sorted numbers of ``count`` pooled draws. None comes again before all have come."""
    return np.sort(np.resize(random.permutation(len(pooled(posterior.flat))), count))


def trees_of(posterior: Posterior, draws: Ints) -> Ints:
    """Return, for each of the pooled ``draws``, the forest from which it takes each tree."""
    return posterior.choices[np.divmod(draws, posterior.choices.shape[1])]


def from_posterior(posterior: Posterior, draws: Ints, random: np.random.Generator) -> Iterator[Simulated]:
    """Simulate once under each of the pooled ``draws``, on its own trees."""
    simulator = Simulator(posterior.model, posterior.study)
    return simulator.simulate_each(pooled(posterior.flat)[draws], trees_of(posterior, draws), random)
