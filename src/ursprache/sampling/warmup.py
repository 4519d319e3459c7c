"""One warm-up for all chains: a few pilots, on different trees, pool what they learn after each window."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.models.problem import Problem
from ursprache.runs.workers import Workers
from ursprache.sampling.chain import Record, State, Stretch, Tuning, run_stretches
from ursprache.sampling.leaps import LEAPS, MOST_MISFIT
from ursprache.sampling.metric import estimate_metric, unit_metric
from ursprache.sampling.moves import fill_tree_likelihoods, weigh_trees
from ursprache.sampling.nuts import DEEPEST

PILOTS = 4
_WINDOWS = ((8, 8, 5), (4, 16, 6), (4, 32, 7), (4, 64, 8))
"""For each window: transitions to drop, transitions to learn from, and the deepest trajectory."""
_SETTLING = 24
"""Transitions in which the step size adapts to the last metric."""
_WIDE, _HALF_PERIOD = 300, 3.0
_UNIFORM_SHARE = 0.15
"""How much of the proposal of trees ignores their likelihood, so that none is out of reach."""


def warm_up(
    problem: Problem, moves_trees: bool, seed: np.random.SeedSequence, workers: Workers
) -> tuple[Tuning, list[State]]:
    """Return the tuning, and where the pilots ended."""
    layout, trees = problem.layout, len(problem.versions)
    states = []
    for number, random in enumerate(np.random.default_rng(seed).spawn(PILOTS)):
        forest = number * problem.forests // PILOTS % problem.versions
        states.append(State(random.uniform(-1, 1, layout.size), np.ones(layout.free), forest, random))
    uniform = weigh_trees(np.zeros((trees, problem.forests)), problem.versions)[0]
    tuning = Tuning(unit_metric(layout.size), 0.1, uniform[: trees * moves_trees])
    # A switch leads to places that need shorter steps than the bulk of the posterior does.
    has_switches, is_wide = problem.model.jump or problem.model.classes > 1, layout.size > _WIDE
    acceptance = 0.86 if has_switches else 0.76 if is_wide else 0.8
    seen: list[Record] = []

    for skip, keep, deepest in (*_WINDOWS, (_SETTLING // 3, _SETTLING - _SETTLING // 3, 8)):
        stretches = [Stretch(state, skip, keep, 1.0, acceptance, deepest, True, False) for state in states]
        states, records = map(
            list,
            zip(*workers.map("Warming up", partial(run_stretches, problem, tuning), stretches), strict=True),
        )
        record = Record.join(records)
        check_possible(record.column("log_likelihood"))
        tuning = tuning._replace(step=float(np.exp(np.log(record.column("step_size")).mean())))
        if len(seen) < len(_WINDOWS):
            seen.append(record)
            # The first windows still remember the start.
            recent = Record.join(seen[2:] or seen[-1:])
            metric = estimate_metric(recent.positions, recent.gradients, layout.at_families)
            tuning = tuning._replace(metric=metric, step=max(tuning.step, 0.5 * layout.size**-0.25))
        if moves_trees and len(seen) > 1:
            weights = np.mean(workers.map("Weighing trees", partial(_weigh, problem), states), axis=0)
            mixed = (1 - _UNIFORM_SHARE) * weights + _UNIFORM_SHARE * uniform
            tuning = tuning._replace(proposal=(mixed + tuning.proposal) / 2)
        tuning = with_step(tuning, tuning.step, layout.size)
    misfit = math.sqrt(np.mean([record.column("log_ratio").var() for record in records]))
    return tuning._replace(leaps=LEAPS * (misfit < MOST_MISFIT and not problem.model.jump)), states


def with_step(tuning: Tuning, step: float, size: int) -> Tuning:
    """Set the step size and, among many coordinates, a depth that lets a trajectory go about half a period.

    Most of those coordinates follow their standard normal prior and swing in step. A trajectory that just misses
    their common U-turn would go on for whole periods, to no gain.
    """
    deepest = math.ceil(math.log2(_HALF_PERIOD / step + 1)) if size > _WIDE else DEEPEST
    return tuning._replace(step=step, deepest=min(deepest, DEEPEST))


def _weigh(problem: Problem, states: Sequence[State]) -> list[Floats]:
    density, table, weights = problem.density(), np.zeros((len(problem.versions), problem.forests)), []
    for state in states:
        density.on[:] = state.on
        fill_tree_likelihoods(density, state.position, table)
        weights.append(weigh_trees(table, problem.versions)[0])
    return weights


def check_possible(log_likelihoods: Floats) -> None:
    """Refuse a model under which the data cannot arise."""
    if not np.all(log_likelihoods > -1e299):
        raise UrspracheError(
            "The data is impossible under this model: no history leads from the root prior to the languages' "
            "states. Allow more changes or root states, or check what --known says of ancestors."
        )
