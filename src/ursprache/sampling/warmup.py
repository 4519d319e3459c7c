"""One warm-up for all chains: a few pilot chains, on different trees, pool what they learn after each window."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.sampling.chain import Record, Segment, State, Tuning, run_segments
from ursprache.sampling.independence import MOST_MISFIT, PROPOSALS
from ursprache.sampling.metric import estimate_metric, unit_metric
from ursprache.sampling.moves import tree_log_likelihoods, weigh_trees
from ursprache.sampling.nuts import MAX_DEPTH
from ursprache.sampling.target import Mapper, Problem, check_possible

PILOTS = 4
_WINDOWS = ((8, 8, 5), (4, 16, 6), (4, 32, 7), (4, 64, 8), (8, 16, 8))
"""Transitions to drop, transitions to learn from, and the greatest depth. The last only adapts the step size."""
_MANY_COORDINATES, _HALF_PERIOD = 300, 3.0
_UNIFORM_SHARE = 0.15
"""How much of the proposal of trees ignores their likelihood, so that none is out of reach."""


def warm_up(
    problem: Problem, seed: np.random.SeedSequence, workers: Mapper, *, moves_trees: bool
) -> tuple[Tuning, list[State]]:
    """Return the tuning, and where the pilots ended."""
    size, switches = problem.size, len(problem.target().switches)
    states = []
    for number, random in enumerate(np.random.default_rng(seed).spawn(PILOTS)):
        forest = number * problem.forests // PILOTS % problem.versions
        states.append(State(random.uniform(-1, 1, size), np.ones(switches), forest, random))
    uniform = weigh_trees(np.zeros((len(problem.versions), problem.forests)), problem.versions)[0]
    tuning = Tuning(unit_metric(size), 0.1, uniform if moves_trees else uniform[:0])
    acceptance = 0.76 if size > _MANY_COORDINATES else 0.8
    if problem.needs_short_steps:
        acceptance = 0.86

    windows: list[Record] = []
    for skip, keep, max_depth in _WINDOWS:
        job = partial(run_segments, problem, tuning._replace(max_depth=min(max_depth, tuning.max_depth)))
        segments = [
            Segment(state, skip, keep, target_acceptance=acceptance, with_positions=True, with_values=False)
            for state in states
        ]
        outcomes = workers.map("Warming up", job, segments)
        states, records = [state for state, _ in outcomes], [record for _, record in outcomes]
        windows.append(Record.join(records))
        check_possible(windows[-1].column("log_likelihood"))
        step_size = float(np.exp(np.log(windows[-1].column("step_size")).mean()))
        if len(windows) < len(_WINDOWS):
            # The first two windows still remember the start.
            recent = Record.join(windows[2:] or windows[-1:])
            tuning = tuning._replace(
                metric=estimate_metric(recent.positions, recent.gradients, problem.correlated)
            )
            step_size = max(step_size, 0.5 * size**-0.25)
        if moves_trees and len(windows) > 1:
            weights = np.mean(workers.map("Weighing trees", partial(_weigh, problem), states), axis=0)
            mixed = (1 - _UNIFORM_SHARE) * weights + _UNIFORM_SHARE * uniform
            tuning = tuning._replace(tree_proposal=(mixed + tuning.tree_proposal) / 2)
        tuning = with_step_size(tuning, step_size)
    misfit = math.sqrt(np.mean([record.column("log_ratio").var() for record in records]))
    if misfit < MOST_MISFIT and not switches:
        tuning = tuning._replace(independent_proposals=PROPOSALS)
    return tuning, states


def with_step_size(tuning: Tuning, step_size: float) -> Tuning:
    """Set the step size and, among many coordinates, a depth that lets a trajectory go about half a period.

    Most of those coordinates follow their standard normal prior and swing in step. A trajectory that just misses
    their common U-turn would go on for whole periods, to no gain.
    """
    max_depth = MAX_DEPTH
    if len(tuning.metric.scale) > _MANY_COORDINATES:
        max_depth = min(math.ceil(math.log2(_HALF_PERIOD / step_size + 1)), MAX_DEPTH)
    return tuning._replace(step_size=step_size, max_depth=max_depth)


def _weigh(problem: Problem, states: Sequence[State]) -> list[Floats]:
    tables = (tree_log_likelihoods(problem, state.position, state.switches) for state in states)
    return [weigh_trees(table, problem.versions)[0] for table in tables]
