"""The marginal likelihood, by bridge sampling along a ladder from a fitted reference to the posterior.

The reference is the normal distribution of the metric, the proposal of the trees, and the prior of the switches.
Its integral is 1. The rung at the inverse temperature β is ``reference^(1 − β) × posterior^β``, and the optimal
bridge of Meng & Wong (1996) gives the ratio of the integrals of neighbouring rungs. The closer the reference is,
the fewer rungs there are: for one rate matrix usually just the two ends.
"""

import itertools
import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.sampling.chain import Record, Segment, State, Tuning, run_segments
from ursprache.sampling.diagnostics import mean_ess
from ursprache.sampling.metric import estimate_metric
from ursprache.sampling.target import IMPOSSIBLE, Mapper, Problem, Target, log_likelihood, log_prior

_LEAST_BETA = 1e-9
"""β at the reference. It is not zero, since that times an impossible likelihood is undefined."""
_RUNG_SD = 1.8
"""The standard deviation of the log ratio between neighbouring rungs that the ladder aims at."""
_MOST_RUNGS = 48
_FIRST_LENGTH, _BURN_IN = 60, 20
_MOST_DRAWS = 40_000
_PATTERNS = 4096
_ERROR, _RELATIVE_ERROR = 0.025, 0.1
"""The standard error aimed at: the first number, or the second per bridge beyond the first, added in square."""


class Evidence(NamedTuple):
    """The natural logarithm of the marginal likelihood, and its standard error."""

    log_marginal_likelihood: float
    error: float


def estimate_evidence(
    problem: Problem, tuning: Tuning, starts: list[State], seed: np.random.SeedSequence, workers: Mapper
) -> Evidence:
    """Estimate the evidence, from the end of a warm-up in which the trees moved."""
    random = np.random.default_rng(seed)

    def run(segments: list[Segment]) -> tuple[list[State], list[Record]]:
        outcomes = workers.map("Estimating the evidence", partial(run_segments, problem, tuning), segments)
        return [state for state, _ in outcomes], [record for _, record in outcomes]

    def fresh(states: list[State]) -> list[State]:
        return [
            state._replace(random=child)
            for state, child in zip(states, random.spawn(len(states)), strict=True)
        ]

    # The reference is fitted to draws that then take no part in the estimate.
    starts, records = run(
        [Segment(state, 0, 100, with_positions=True, with_values=False) for state in fresh(starts)]
    )
    pilot = Record.join(records)
    tuning = tuning._replace(metric=estimate_metric(pilot.positions, pilot.gradients, problem.correlated))
    starts, records = run([Segment(state, 0, 25, with_values=False) for state in starts])
    spread = float(Record.join(records).column("log_ratio").std())

    bridges = min(math.ceil(spread / _RUNG_SD), _MOST_RUNGS)
    # Rungs crowd towards the reference, where the log ratio varies most.
    betas = np.maximum(np.linspace(0, 1, bridges + 1) ** 1.5, _LEAST_BETA)
    states, ratios = fresh(starts * len(betas)), np.zeros((len(betas), len(starts), 0))
    goal, keep = math.hypot(_ERROR, _RELATIVE_ERROR * math.sqrt(bridges - 1)), _FIRST_LENGTH
    while True:
        skip = 0 if ratios.size else _BURN_IN
        segments = [
            Segment(s, skip, keep, betas[k // len(starts)], with_values=False) for k, s in enumerate(states)
        ]
        states, records = run(segments)
        new = np.reshape([record.column("log_ratio") for record in records], (len(betas), len(starts), keep))
        ratios = np.concatenate([ratios, new], axis=2)
        value, error = climb_ladder(betas, ratios)
        if error <= goal or ratios.size >= _MOST_DRAWS:
            share, share_error = _log_possible_share(problem.target(), starts[0], random)
            return Evidence(value + tuning.metric.log_volume + share, math.hypot(error, share_error))
        keep = math.ceil(ratios.shape[2] * np.clip(1.1 * (error / goal) ** 2 - 1, 0.25, 3))


def _log_possible_share(target: Target, state: State, random: np.random.Generator) -> tuple[float, float]:
    """Return the log prior probability of the switches under which the data is possible, and its error.

    No rung visits the other patterns, so the ladder alone gives the evidence conditional on this event.
    """
    state.restore(target)
    count = len(target.switches)
    is_exact = 2**count <= _PATTERNS
    every_pattern = itertools.product((0, 1), repeat=count)
    is_possible = []
    for pattern in every_pattern if is_exact else random.integers(2, size=(_PATTERNS, count)):
        target.switches[:] = pattern
        if log_prior(target) > IMPOSSIBLE:
            is_possible.append(log_likelihood(target) > IMPOSSIBLE)
    tried = max(len(is_possible), 1)
    share = max(sum(is_possible), 1) / tried
    return math.log(share), 0.0 if is_exact else math.sqrt((1 - share) / (share * tried))


def climb_ladder(betas: Floats, ratios: Floats) -> Evidence:
    """Join the bridges. ``ratios`` has the shape (rungs, chains, draws).

    The error is that of the estimating equations, to first order, with each rung's own autocorrelation.
    """
    value, influence = 0.0, np.zeros(ratios.shape)
    for rung, gap in enumerate(np.diff(betas)):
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
