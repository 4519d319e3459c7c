"""A stretch of one chain, as a pure function of the problem, the tuning and the chain's state."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import hot, signed
from ursprache.models.density import Density, set_values
from ursprache.models.priors import LOG_ROOT_TAU
from ursprache.models.problem import Problem
from ursprache.sampling.leaps import leap
from ursprache.sampling.metric import Metric
from ursprache.sampling.moves import Moves, flip_rates, move_trees, new_moves
from ursprache.sampling.nuts import (
    CURRENT,
    DEEPEST,
    LOG_LIKELIHOOD,
    LOG_PRIOR,
    Walker,
    Z,
    copy,
    evaluate,
    locate,
    new_walker,
    square,
    transition,
)

STATISTICS = ("log_likelihood", "log_ratio", "acceptance_rate", "n_steps", "diverging", "energy", "step_size")
"""``log_ratio`` is that of the unnormalised posterior to the reference, apart from the metric's volume."""


class State(NamedTuple):
    """Where a chain is: its coordinates, which rates are on, each tree's forest, and its random numbers."""

    position: Floats
    on: Floats
    choice: Ints
    random: np.random.Generator


class Tuning(NamedTuple):
    """What warm-up learns and all chains share. ``proposal`` has no rows if each chain keeps its trees."""

    metric: Metric
    step: float
    proposal: Floats
    deepest: int = DEEPEST
    leaps: int = 0


class Stretch(NamedTuple):
    """What to run.

    Attributes:
        skip: Transitions to drop first.
        keep: Transitions to record.
        acceptance: If positive, the step size is adapted towards this mean acceptance.
        with_positions: Record coordinates and gradients.
        with_values: Record the parameters.
    """

    state: State
    skip: int
    keep: int
    heat: float = 1.0
    acceptance: float = 0.0
    deepest: int = DEEPEST
    with_positions: bool = False
    with_values: bool = True


class Record(NamedTuple):
    """One row per kept transition, or no rows if that part was not wanted. Values have single precision."""

    statistics: Floats
    choices: Ints
    values: Floats
    positions: Floats
    gradients: Floats

    def column(self, name: str) -> Floats:
        """Return one of the ``STATISTICS``."""
        return self.statistics[:, STATISTICS.index(name)]

    @staticmethod
    def join(records: Sequence["Record"]) -> "Record":
        """Put records one after the other."""
        return Record(*(np.concatenate(parts) for parts in zip(*records, strict=True)))


def new_record(density: Density, values: int, positions: int, count: int) -> Record:
    """Allocate a record of ``count`` transitions, with so many rows of values and of positions."""
    choices = np.zeros((count, len(density.kernel.choice)), np.int32)
    coordinates = (np.zeros((positions, density.layout.size)) for _ in range(2))
    return Record(
        np.zeros((count, len(STATISTICS))),
        choices,
        np.zeros((values, len(density.values.flat)), np.float32),
        *coordinates,
    )


def copy_of(random: np.random.Generator) -> np.random.Generator:
    """Return a generator that goes on from where another stands, so that a job leaves its input as it was."""
    bits: np.random.BitGenerator = np.random.PCG64(0)
    bits.state = random.bit_generator.state
    return np.random.Generator(bits)


def run_stretches(
    problem: Problem, tuning: Tuning, stretches: Sequence[Stretch]
) -> list[tuple[State, Record]]:
    """Run stretches of different chains, and return where each ends and what it recorded."""
    density, moves, results = problem.density(), new_moves(problem, tuning.proposal), []
    for state, skip, keep, heat, acceptance, deepest, with_positions, with_values in stretches:
        density.on[:], density.kernel.choice[:], random = state.on, state.choice, copy_of(state.random)
        walker = new_walker(tuning.metric, float(heat), state.position)
        record = new_record(density, keep * with_values, keep * with_positions, keep)
        limits = min(deepest, tuning.deepest), tuning.leaps * (not with_positions)
        _advance(density, walker, moves, record, skip, float(tuning.step), float(acceptance), *limits, random)
        results.append(
            (State(walker.position, density.on.copy(), density.kernel.choice.copy(), random), record)
        )
    return results


@hot
def _advance(
    density: Density,
    walker: Walker,
    moves: Moves,
    record: Record,
    skip: int,
    step: float,
    acceptance: float,
    deepest: int,
    leaps: int,
    random: np.random.Generator,
) -> None:
    current, choice = signed(CURRENT), density.kernel.choice
    has_moves, is_stale, energy = len(moves.cumulative) + moves.flips > 0, True, 0.0
    for row in range(-skip, len(record.statistics)):
        is_leap = row + skip > 1 and (row + skip) % (leaps + 1) > 0
        if is_leap:
            accepted, steps, diverged, is_stale = leap(density, walker, random), 0, False, True
        else:
            if is_stale:
                evaluate(density, walker, current)
            # A step that varies a little cannot fall into step with a period of the trajectory.
            jittered, is_stale = step * (0.9 + 0.2 * random.random()), False
            accepted, steps, diverged, energy = transition(density, walker, jittered, deepest, random)
        if acceptance > 0:
            step *= math.exp(1.5 * (accepted - acceptance) / math.sqrt(row + skip + 2))
        locate(walker, current)
        set_values(density, walker.position)
        if not is_leap and (has_moves or len(record.gradients)):
            if len(moves.cumulative):
                move_trees(density, moves, walker.heat, random)
            if moves.flips:
                flip_rates(density, walker.position, moves.flips, walker.heat, random)
            evaluate(density, walker, current)
        if row < 0:
            continue

        z, likelihood = walker.points[CURRENT, Z], walker.scalars[CURRENT, LOG_LIKELIHOOD]
        ratio = walker.scalars[CURRENT, LOG_PRIOR] + likelihood + 0.5 * square(z) + len(z) * LOG_ROOT_TAU
        for tree in range(len(moves.cumulative)):
            ratio -= moves.log_excess[tree, choice[tree]]
        for column, value in enumerate(
            (likelihood, ratio, accepted, float(steps), 1.0 * diverged, energy, step)
        ):
            record.statistics[row, column] = value
        copy(choice, record.choices[row])
        if len(record.values):
            copy(density.values.flat, record.values[row])
        if len(record.positions):
            copy(walker.position, record.positions[row])
            copy(walker.gradient, record.gradients[row])
