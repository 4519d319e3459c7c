"""The marginal likelihood, by bridge sampling along a ladder from a fitted reference to the posterior.

The reference is the normal distribution of the metric, the proposal of the trees, and the prior of which rates
are zero. Its integral is 1. A rung is ``reference^(1 − heat) × posterior^heat``, and the optimal bridge of
Meng & Wong (1996) gives the ratio of the integrals of neighbouring rungs. The closer the reference is, the
fewer rungs there are: for one rate matrix usually just the two ends.
"""

import math
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.models.density import log_likelihood, set_values
from ursprache.models.posterior import Evidence
from ursprache.models.problem import Problem
from ursprache.runs.workers import Workers
from ursprache.sampling.chain import Record, State, Stretch, Tuning, run_stretches
from ursprache.sampling.diagnostics import mean_ess
from ursprache.sampling.metric import estimate_metric

_COLDEST = 1e-9
"""The heat of the reference. It is not zero, since that times an impossible likelihood is undefined."""
_RUNG_SD = 1.8
"""The standard deviation of the log ratio between neighbouring rungs that the ladder aims at."""
_MOST_RUNGS = 48
_FIRST_LENGTH, _BURN_IN = 60, 20
_MOST_DRAWS = 40_000
_PATTERNS = 4096
_ERROR, _RELATIVE_ERROR = 0.025, 0.1
"""The standard error aimed at: the first number, or the second per bridge beyond the first, added in square."""


def estimate_evidence(
    problem: Problem, tuning: Tuning, starts: list[State], seed: np.random.SeedSequence, workers: Workers
) -> Evidence:
    """Estimate the evidence, from the end of a warm-up in which the trees moved."""
    random = np.random.default_rng(seed)

    def run(stretches: list[Stretch]) -> tuple[list[State], list[Record]]:
        outcomes = workers.map("Estimating the evidence", partial(run_stretches, problem, tuning), stretches)
        return [state for state, _ in outcomes], [record for _, record in outcomes]

    def fresh(states: list[State]) -> list[State]:
        return [
            state._replace(random=own) for state, own in zip(states, random.spawn(len(states)), strict=True)
        ]

    # The reference is fitted to draws that then take no part in the estimate.
    starts, records = run(
        [Stretch(state, 0, 100, with_positions=True, with_values=False) for state in fresh(starts)]
    )
    pilot = Record.join(records)
    tuning = tuning._replace(
        metric=estimate_metric(pilot.positions, pilot.gradients, problem.layout.at_families)
    )
    starts, records = run([Stretch(state, 0, 25, with_values=False) for state in starts])
    spread = float(Record.join(records).column("log_ratio").std())

    bridges = min(math.ceil(spread / _RUNG_SD), _MOST_RUNGS)
    # Rungs crowd towards the reference, where the log ratio varies most.
    heats = np.maximum(np.linspace(0, 1, bridges + 1) ** 1.5, _COLDEST)
    states, ratios = fresh(starts * len(heats)), np.zeros((len(heats), len(starts), 0))
    goal, keep = math.hypot(_ERROR, _RELATIVE_ERROR * math.sqrt(bridges - 1)), _FIRST_LENGTH
    while True:
        skip = 0 if ratios.size else _BURN_IN
        stretches = [
            Stretch(s, skip, keep, heats[k // len(starts)], with_values=False) for k, s in enumerate(states)
        ]
        states, records = run(stretches)
        new = np.reshape([record.column("log_ratio") for record in records], (len(heats), len(starts), keep))
        ratios = np.concatenate([ratios, new], axis=2)
        value, error = climb_ladder(heats, ratios)
        if error <= goal or ratios.size >= _MOST_DRAWS:
            share, share_error = _log_possible_share(problem, starts[0], random)
            return Evidence(value + tuning.metric.log_volume + share, math.hypot(error, share_error))
        keep = math.ceil(ratios.shape[2] * np.clip(1.1 * (error / goal) ** 2 - 1, 0.25, 3))


def _log_possible_share(problem: Problem, state: State, random: np.random.Generator) -> tuple[float, float]:
    """Return the log prior probability that the rates which are on can lead to the data, and its error.

    No rung visits the other patterns, so the ladder alone gives the evidence conditional on this event. Under a
    stationary root the prior has no such patterns.
    """
    if not problem.model.jump or problem.model.root == "stationary":
        return 0.0, 0.0
    density, free = problem.density(), problem.layout.free
    density.kernel.choice[:], is_exact = state.choice, 2**free <= _PATTERNS
    patterns = (
        np.arange(2**free)[:, None] >> np.arange(free) & 1
        if is_exact
        else random.integers(2, size=(_PATTERNS, free))
    )
    possible = 0
    for pattern in patterns:
        density.on[:] = pattern
        set_values(density, state.position)
        possible += log_likelihood(density, False) > -1e299
    share = max(possible, 1) / len(patterns)
    return math.log(share), 0.0 if is_exact else math.sqrt((1 - share) / (share * len(patterns)))


def climb_ladder(heats: Floats, ratios: Floats) -> Evidence:
    """Join the bridges. ``ratios`` has the shape (rungs, chains, draws).

    The error is that of the estimating equations, to first order, with each rung's own autocorrelation.
    """
    value, influence = 0.0, np.zeros(ratios.shape)
    for rung, gap in enumerate(np.diff(heats)):
        lower, upper = gap * ratios[rung], gap * ratios[rung + 1]
        estimate = float(np.median(upper))
        for _ in range(200):
            rising, falling = _logistic(lower - estimate), _logistic(estimate - upper)
            change = math.log(rising.mean() / falling.mean())
            estimate += change
            if abs(change) < 1e-10:
                break
        value += estimate
        influence[rung] += rising / rising.mean()
        influence[rung + 1] -= falling / falling.mean()
    variance = influence.var(axis=(1, 2)) / mean_ess(influence.transpose(1, 2, 0))
    return Evidence(value, math.sqrt(variance.sum()))


def _logistic(x: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-x, 600))))
