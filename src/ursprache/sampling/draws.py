"""Drawing from a posterior over a sample of trees, until the diagnostics pass.

Under equal tree weights each forest has a posterior of its own, and these are pooled. Several long chains then
run on two of the forests, to measure R-hat and the autocorrelation time, and the result is one short chain on
each forest. Where there are only one or two posteriors, the long chains are the result.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.sampling import metropolis
from ursprache.sampling.chain import STATISTICS, Record, Segment, State, Tuning, run_segments
from ursprache.sampling.diagnostics import (
    LEAST_ESS,
    MOST_DIVERGENT,
    MOST_RHAT,
    Diagnostics,
    between_share,
    bulk_ess,
    rank_rhat,
)
from ursprache.sampling.evidence import Evidence, estimate_evidence
from ursprache.sampling.moves import tree_log_likelihoods, weigh_trees
from ursprache.sampling.target import Mapper, Problem, check_possible
from ursprache.sampling.warmup import PILOTS, warm_up, with_step_size

CHECKED_FORESTS = 2
FIRST_DRAWS = 2000
"""Kept draws in all, if they suffice."""
MOST_DRAWS = 40_000
"""A run that has not converged by then stops, and says so."""
MOST_NUMBERS = 400_000_000
"""The most numbers that the draws of one run may hold."""
_FIRST_CHECK, _LONGEST_CHECK = 150, 2400
_FEWEST_PER_FOREST = 10
_RETRIES = 3
"""How often a run with too many divergences starts again with shorter steps."""
_LONGEST_SEGMENT = 500
"""In draws, so that an interruption need not wait long."""
_EXACT_DRAWS = 2000
"""Without free parameters, each tree's versions fill this many draws, in proportion to their posterior weights."""

Job = Callable[[Sequence[Segment]], list[tuple[State, Record]]]


class Draws(NamedTuple):
    """What sampling yields. Each array starts with the axes (chains, draws)."""

    values: Floats
    choices: Ints
    statistics: dict[str, Floats]
    diagnostics: Diagnostics
    evidence: Evidence | None = None


@dataclass
class _Chains:
    """Chains that grow together."""

    states: list[State]
    skip: int
    records: list[list[Record]] = field(default_factory=list)
    length: int = 0

    def grow(self, length: int, job: Job, workers: Mapper, task: str) -> None:
        while self.length < length:
            keep = min(length - self.length, _LONGEST_SEGMENT)
            segments = [Segment(state, 0 if self.length else self.skip, keep) for state in self.states]
            outcomes = workers.map(task, job, segments)
            self.states, self.length = [state for state, _ in outcomes], self.length + keep
            self.records.append([record for _, record in outcomes])

    def stack(self, part: str) -> np.ndarray:
        return np.concatenate([[getattr(record, part) for record in row] for row in self.records], axis=1)

    @property
    def diverging(self) -> Floats:
        return self.stack("statistics")[..., STATISTICS.index("diverging")]


class Sampling:
    """One run on one problem.

    Args:
        weighs_trees: Give the versions of the trees their posterior weights, in place of equal ones.
        draws: Kept draws in all. By default, enough to converge.
    """

    def __init__(
        self, problem: Problem, workers: Mapper, *, weighs_trees: bool, draws: int | None, seed: int
    ) -> None:
        target = problem.target()
        most = MOST_NUMBERS // (len(target.values) + len(target.choice))
        if draws is not None and not 1 <= draws <= most:
            raise UrspracheError(f"--draws must be from 1 to {most:,} for this model, not {draws:,}.")
        self.problem, self.workers, self.weighs_trees, self.draws = problem, workers, weighs_trees, draws
        self.most = min(most, MOST_DRAWS)
        self.posteriors = 1 if weighs_trees else problem.forests
        self.warm_seed, chain_seed, self.evidence_seed = np.random.SeedSequence([seed, 1]).spawn(3)
        self.random = np.random.default_rng(chain_seed)
        self._warmed_up: dict[bool, tuple[Tuning, list[State]]] = {}

    def by_nuts(self) -> Draws:
        """Warm up and sample."""
        moves_trees = self.weighs_trees and self.problem.forests > 1
        tuning, starts = warm_up(self.problem, self.warm_seed, self.workers, moves_trees=moves_trees)
        retries = _RETRIES
        while not (
            draws := self._pool(partial(run_segments, self.problem, tuning), starts, may_give_up=retries > 0)
        ):
            tuning = with_step_size(tuning, 0.6 * tuning.step_size)._replace(independent_proposals=0)
            retries -= 1
        self._warmed_up[moves_trees] = tuning, starts
        return draws

    def by_metropolis(self, proposals: metropolis.Proposals, positions: Floats) -> Draws:
        """Sample by the paper's protocol, starting from the rows of ``positions``."""
        self.draws = self.draws or metropolis.DRAWS_PER_FOREST * self.posteriors
        starts = [State(row, np.zeros(0), 0 * self.problem.versions, self.random) for row in positions]
        draws = self._pool(
            partial(metropolis.run_segments, self.problem, proposals), starts, metropolis.BURN_IN
        )
        assert draws is not None
        return draws

    def exactly(self) -> Draws:
        """Evaluate a problem without coordinates. Its log-likelihood and its evidence are exact."""
        problem = self.problem
        table = tree_log_likelihoods(problem, np.zeros(0), np.zeros(0))
        weights, log_means = weigh_trees(table, problem.versions)
        if self.weighs_trees:
            points = (np.arange(_EXACT_DRAWS) + 0.5) / _EXACT_DRAWS
            choices = np.stack([np.searchsorted(np.cumsum(row), points) for row in weights], axis=-1)[None]
            likelihood = np.full((1, _EXACT_DRAWS), np.sum(weights * np.maximum(table, -1e300)))
        else:
            choices = np.broadcast_to(
                np.arange(problem.forests)[:, None, None], (problem.forests, 1, len(table))
            )
            likelihood = table.sum(axis=0)[:, None]
        check_possible(likelihood)
        return Draws(
            np.tile(problem.target().values, (*likelihood.shape, 1)),
            choices.astype(np.int32),
            {"log_likelihood": likelihood},
            Diagnostics([], [], [], [], divergences=0, transitions=likelihood.size),
            Evidence(float(log_means.sum()), 0.0),
        )

    def evidence(self) -> Evidence:
        """Estimate the marginal likelihood. It averages over the trees, so it needs a warm-up in which they move."""
        moves_trees = self.problem.forests > 1
        tuning, starts = self._warmed_up.get(moves_trees) or warm_up(
            self.problem, self.warm_seed, self.workers, moves_trees=moves_trees
        )
        return estimate_evidence(self.problem, tuning, starts, self.evidence_seed, self.workers)

    def _pool(
        self, job: Job, starts: list[State], burn_in: int = 0, *, may_give_up: bool = False
    ) -> Draws | None:
        """Run the long chains and then the short ones. Return nothing if too many transitions diverge."""
        checked = min(self.posteriors, CHECKED_FORESTS)
        is_result = checked == self.posteriors
        forests = np.arange(checked * PILOTS) % checked * (self.posteriors // checked)
        long = _Chains(self._start(starts, forests), burn_in or 10)
        length, longest = math.ceil((self.draws or FIRST_DRAWS) / len(forests)), self.most // len(forests)
        if not is_result:
            length, longest = min(length, _FIRST_CHECK), max(_LONGEST_CHECK, (self.draws or 0) // PILOTS)
            if (self.draws or self.most) < LEAST_ESS:
                # So few draws cannot converge, whatever longer chains would show.
                longest = length
        while True:
            long.grow(max(length, 8), job, self.workers, "Sampling" if is_result else "Checking convergence")
            if may_give_up and long.diverging.mean() >= MOST_DIVERGENT:
                return None
            _, quantities = self._monitored(long.stack("values"))
            by_forest = [quantities[k::checked] for k in range(checked)]
            rhat = np.max([rank_rhat(draws) for draws in by_forest], axis=0)
            times = np.mean([PILOTS * long.length / bulk_ess(draws) for draws in by_forest], axis=0)
            is_enough = not is_result or len(forests) * long.length >= LEAST_ESS * times.max()
            if (rhat.max() < MOST_RHAT and is_enough) or length >= longest or (is_result and self.draws):
                break
            length = min(length * 4 // 3, longest)
        if is_result:
            return self._collect(long, rhat, times)

        skip = burn_in or int(np.clip(np.ceil(2 * times.max()), 8, 200))
        short = _Chains(self._start(long.states, np.arange(self.posteriors)), skip)
        wanted = max(FIRST_DRAWS, _FEWEST_PER_FOREST * self.posteriors, LEAST_ESS * times.max() + 1)
        short.grow(
            math.ceil((self.draws or min(wanted, self.most)) / self.posteriors), job, self.workers, "Sampling"
        )
        if may_give_up and short.diverging.mean() >= MOST_DIVERGENT:
            return None
        return self._collect(short, rhat, times)

    def _start(self, origins: list[State], forests: Ints) -> list[State]:
        """Start a chain on each forest, from the origins in turn. Trees that move stay where they are."""
        states = []
        for number, (forest, random) in enumerate(zip(forests, self.random.spawn(len(forests)), strict=True)):
            origin = origins[number * len(origins) // len(forests)]
            choice = np.full_like(origin.choice, forest) if self.posteriors > 1 else origin.choice
            states.append(origin._replace(choice=choice, random=random))
        return states

    def _monitored(self, values: Floats) -> tuple[list[str], Floats]:
        quantities = self.problem.monitored(values)
        return list(quantities), np.stack(list(quantities.values()), axis=-1, dtype=float)

    def _collect(self, chains: _Chains, rhat: Floats, autocorrelation_times: Floats) -> Draws:
        values, table, diverging = chains.stack("values"), chains.stack("statistics"), chains.diverging
        names, quantities = self._monitored(values)
        by_forest = quantities.reshape(-1, self.posteriors, chains.length, len(names)).swapaxes(0, 1)
        between = between_share(by_forest.reshape(self.posteriors, -1, len(names)), autocorrelation_times)
        ess = diverging.size / autocorrelation_times
        diagnostics = Diagnostics(
            names, ess.tolist(), rhat.tolist(), between.tolist(), int(diverging.sum()), diverging.size
        )
        statistics = {name: table[..., k] for k, name in enumerate(STATISTICS) if name != "log_ratio"}
        return Draws(values, chains.stack("choices"), statistics, diagnostics)
