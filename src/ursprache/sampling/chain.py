"""A segment of one chain, as a pure function of the problem, the tuning and the chain's state."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import copy, hot, signed
from ursprache.kernels.steps import run
from ursprache.sampling.independence import propose_independently
from ursprache.sampling.metric import Metric
from ursprache.sampling.moves import TreeMoves, flip_switches, move_trees, new_tree_moves
from ursprache.sampling.nuts import (
    CURRENT,
    LOG_LIKELIHOOD,
    LOG_PRIOR,
    MAX_DEPTH,
    Sampler,
    Z,
    evaluate,
    new_sampler,
    set_position,
    squared_length,
    transition,
)
from ursprache.sampling.target import LOG_ROOT_TAU, Problem, Target

STATISTICS = ("log_likelihood", "log_ratio", "acceptance_rate", "n_steps", "diverging", "energy", "step_size")
"""``log_ratio`` is that of the unnormalised posterior to the metric's normal distribution, but for its volume."""


class State(NamedTuple):
    """Where a chain is, as in :class:`Target`, and its source of random numbers."""

    position: Floats
    switches: Floats
    choice: Ints
    random: np.random.Generator

    def restore(self, target: Target) -> np.random.Generator:
        """Put a target here. Return a copy of the generator, so that a job leaves its input as it was."""
        target.position[:], target.switches[:], target.choice[:] = self.position, self.switches, self.choice
        bits: np.random.BitGenerator = np.random.PCG64(0)
        bits.state = self.random.bit_generator.state
        return np.random.Generator(bits)

    @staticmethod
    def of(target: Target, random: np.random.Generator) -> "State":
        """Return where a target is."""
        return State(target.position.copy(), target.switches.copy(), target.choice.copy(), random)


class Tuning(NamedTuple):
    """What warm-up learns and all chains share.

    Attributes:
        tree_proposal: By tree, the distribution from which its versions are proposed. Without rows, the trees stay.
        independent_proposals: How many come between two NUTS transitions.
    """

    metric: Metric
    step_size: float
    tree_proposal: Floats
    max_depth: int = MAX_DEPTH
    independent_proposals: int = 0


class Segment(NamedTuple):
    """What to run.

    Attributes:
        skip: Transitions to drop first.
        keep: Transitions to record.
        target_acceptance: If positive, the step size is adapted towards this mean acceptance.
        with_positions: Record coordinates and gradients.
        with_values: Record the parameters.
    """

    state: State
    skip: int
    keep: int
    inverse_temperature: float = 1.0
    target_acceptance: float = 0.0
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
        return self.statistics[..., STATISTICS.index(name)]

    @staticmethod
    def empty(target: Target, segment: Segment) -> "Record":
        """Allocate the record of a segment."""
        shape = (segment.keep if segment.with_positions else 0, len(target.position))
        return Record(
            statistics=np.zeros((segment.keep, len(STATISTICS))),
            choices=np.zeros((segment.keep, len(target.choice)), np.int32),
            values=np.zeros((segment.keep if segment.with_values else 0, len(target.values)), np.float32),
            positions=np.zeros(shape),
            gradients=np.zeros(shape),
        )

    @staticmethod
    def join(records: Sequence["Record"]) -> "Record":
        """Put records one after the other."""
        return Record(*(np.concatenate(parts) for parts in zip(*records, strict=True)))


def run_segments(problem: Problem, tuning: Tuning, segments: Sequence[Segment]) -> list[tuple[State, Record]]:
    """Run segments of different chains, and return where each ends and what it recorded."""
    target, results = problem.target(), []
    moves = new_tree_moves(tuning.tree_proposal, problem.versions)
    for segment in segments:
        random, record = segment.state.restore(target), Record.empty(target, segment)
        _advance(
            new_sampler(target, tuning.metric, segment.inverse_temperature),
            moves,
            record,
            skip=segment.skip,
            step_size=float(tuning.step_size),
            target_acceptance=float(segment.target_acceptance),
            max_depth=tuning.max_depth,
            proposals=0 if segment.with_positions else tuning.independent_proposals,
            random=random,
        )
        results.append((State.of(target, random), record))
    return results


@hot
def _advance(
    sampler: Sampler,
    moves: TreeMoves,
    record: Record,
    skip: int,
    step_size: float,
    target_acceptance: float,
    max_depth: int,
    proposals: int,
    random: np.random.Generator,
) -> None:
    target, current = sampler.target, signed(CURRENT)
    has_moves = len(moves.cumulative) + len(target.switches) > 0
    lacks_gradient, energy = True, 0.0
    for row in range(-skip, len(record.statistics)):
        done = row + skip
        if done > 1 and done % (proposals + 1) > 0:
            accepted, steps, diverged = propose_independently(sampler, random), 0, False
            lacks_gradient = True
        else:
            if lacks_gradient:
                evaluate(sampler, current)
            lacks_gradient = False
            # A step size that varies a little cannot resonate with a period of the trajectory.
            jittered = step_size * (0.9 + 0.2 * random.random())
            accepted, steps, diverged, energy = transition(sampler, jittered, max_depth, random)
        if target_acceptance > 0:
            step_size *= math.exp(1.5 * (accepted - target_acceptance) / math.sqrt(done + 2))
        set_position(sampler, current)
        if not lacks_gradient and (has_moves or len(record.gradients)):
            if len(moves.cumulative):
                move_trees(target, moves, sampler.inverse_temperature, random)
            if len(target.switches):
                flip_switches(target, sampler.inverse_temperature, random)
            evaluate(sampler, current)
        if row < 0:
            continue

        z, likelihood = sampler.points[CURRENT, Z], sampler.scalars[CURRENT, LOG_LIKELIHOOD]
        ratio = (
            sampler.scalars[CURRENT, LOG_PRIOR] + likelihood + 0.5 * squared_length(z) + len(z) * LOG_ROOT_TAU
        )
        for tree in range(len(moves.cumulative)):
            ratio -= moves.log_excess[tree, target.choice[tree]]
        statistics = likelihood, ratio, accepted, float(steps), 1.0 * diverged, energy, step_size
        for column, value in enumerate(statistics):
            record.statistics[row, column] = value
        copy(target.choice, record.choices[row])
        if len(record.values):
            run(target.set_values)
            copy(target.values, record.values[row])
        if len(record.positions):
            copy(target.position, record.positions[row])
            copy(target.gradient, record.gradients[row])
