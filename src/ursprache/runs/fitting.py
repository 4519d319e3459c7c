"""Sampling a posterior over a sample of trees, until the diagnostics pass.

Several long chains share one target, so R-hat and the autocorrelation time come from them. If there is only
one target they are the result. Under equal weights they run on two of the forests only, and the result is one
short chain on each forest.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.options import RunOptions
from ursprache.core.study import Study
from ursprache.models.model import Model
from ursprache.models.posterior import Posterior, monitored
from ursprache.models.problem import new_problem
from ursprache.runs.workers import Workers
from ursprache.sampling import metropolis
from ursprache.sampling.chain import STATISTICS, Record, State, Stretch, run_stretches
from ursprache.sampling.diagnostics import (
    LEAST_ESS,
    MOST_DIVERGENT,
    MOST_RHAT,
    Diagnostics,
    between_share,
    bulk_ess,
    rank_rhat,
)
from ursprache.sampling.evidence import estimate_evidence
from ursprache.sampling.exact import evaluate_fixed
from ursprache.sampling.warmup import PILOTS, warm_up, with_step

CHECKED_FORESTS = 2
FIRST_DRAWS = 2000
"""Kept draws in all, if they suffice."""
MOST_DRAWS = 40_000
"""A run that has not converged by then stops, and says so."""
MOST_NUMBERS = 400_000_000
"""The most numbers that the draws of one run may hold."""
_FIRST_CHECK, _LONGEST_CHECK = 150, 2400
_FEWEST_PER_FOREST = 10
_SHORTER_STEPS = 3
_STRETCH = 500
"""The longest job, in draws, so that an interruption need not wait long."""

Job = Callable[[Sequence[Stretch]], list[tuple[State, Record]]]


@dataclass
class _Chains:
    """Chains that grow together."""

    states: list[State]
    skip: int
    records: list[list[Record]] = field(default_factory=list)
    length: int = 0

    def grow(self, length: int, job: Job, workers: Workers, task: str) -> None:
        while self.length < length:
            keep = min(length - self.length, _STRETCH)
            stretches = [Stretch(state, 0 if self.length else self.skip, keep) for state in self.states]
            outcomes = workers.map(task, job, stretches)
            self.states, self.length = [state for state, _ in outcomes], self.length + keep
            self.records.append([record for _, record in outcomes])

    def stack(self, part: str) -> np.ndarray:
        return np.concatenate(
            [[getattr(record, part) for record in records] for records in self.records], axis=1
        )

    @property
    def diverging(self) -> Floats:
        return self.stack("statistics")[..., STATISTICS.index("diverging")]


def sample(model: Model, study: Study, options: RunOptions, workers: Workers) -> Posterior:
    """Draw from the posterior, and estimate the evidence if that is wanted."""
    problem = new_problem(model, study)
    is_metropolis = choose(options.sampler, ("nuts", "metropolis"), "sampler") == "metropolis"
    most = MOST_NUMBERS // (sum(map(math.prod, problem.shapes.values())) + len(problem.versions))
    if options.draws is not None and not 1 <= options.draws <= most:
        raise UrspracheError(f"--draws must be from 1 to {most:,} for this model, not {options.draws:,}.")
    if problem.layout.size == 0:
        exact = evaluate_fixed(problem, study)
        return exact if options.evidence else replace(exact, evidence=None)

    warm_seed, chain_seed, evidence_seed = np.random.SeedSequence([options.seed, 1]).spawn(3)
    targets = problem.forests if model.tree_weights == "equal" else 1
    run = _Run(
        model,
        study,
        workers,
        targets,
        options.draws,
        min(most, MOST_DRAWS),
        np.random.default_rng(chain_seed),
    )
    moves_trees = model.tree_weights == "posterior" and problem.forests > 1
    if is_metropolis:
        metropolis.check_model(model)
        run.draws = options.draws or metropolis.DRAWS_PER_FOREST * targets
        starts = metropolis.starting_states(problem, run.random)
        posterior = run.pool(partial(metropolis.run_stretches, problem), starts, metropolis.BURN_IN)
    else:
        tuning, starts = warm_up(problem, moves_trees, warm_seed, workers)
        for attempt in range(_SHORTER_STEPS, -1, -1):
            posterior = run.pool(partial(run_stretches, problem, tuning), starts, None, impatient=attempt > 0)
            if posterior is not None:
                break
            tuning = with_step(tuning, 0.6 * tuning.step, problem.layout.size)._replace(leaps=0)
    assert posterior is not None
    if not options.evidence:
        return posterior
    if is_metropolis or (problem.forests > 1 and not moves_trees):
        tuning, starts = warm_up(problem, problem.forests > 1, warm_seed, workers)
    return replace(posterior, evidence=estimate_evidence(problem, tuning, starts, evidence_seed, workers))


@dataclass
class _Run:
    """The rules by which chains are started and lengthened."""

    model: Model
    study: Study
    workers: Workers
    targets: int
    draws: int | None
    most: int
    random: np.random.Generator

    def pool(
        self, job: Job, starts: list[State], burn_in: int | None, impatient: bool = False
    ) -> Posterior | None:
        """Run the long chains and then the short ones. If ``impatient``, give up once too many diverge."""
        checked = self.targets if self.targets <= CHECKED_FORESTS else CHECKED_FORESTS
        is_result = checked == self.targets
        forests = np.arange(checked * PILOTS) % checked * (self.targets // checked)
        long = _Chains(self._start(starts, forests), 10 if burn_in is None else burn_in)
        longest = self.most // len(forests)
        length = -(-(self.draws or FIRST_DRAWS) // len(forests))
        if not is_result:
            length = min(length, _FIRST_CHECK)
            longest = max(_LONGEST_CHECK, (self.draws or 0) // PILOTS)
            if (self.draws or self.most) < LEAST_ESS:
                # So few draws cannot converge, whatever longer chains would show.
                longest = length
        while True:
            long.grow(max(length, 8), job, self.workers, "Sampling" if is_result else "Checking convergence")
            if impatient and long.diverging.mean() >= MOST_DIVERGENT:
                return None
            names, quantities = monitored(self.model, self.study, long.stack("values"))
            by_forest = [quantities[k::checked] for k in range(checked)]
            rhat = np.max([rank_rhat(draws) for draws in by_forest], axis=0)
            times = np.mean([PILOTS * long.length / bulk_ess(draws) for draws in by_forest], axis=0)
            is_enough = not is_result or len(forests) * long.length >= LEAST_ESS * times.max()
            if (rhat.max() < MOST_RHAT and is_enough) or length >= longest or (is_result and self.draws):
                break
            length = min(length * 4 // 3, longest)

        kept = long
        if not is_result:
            skip = burn_in or int(np.clip(np.ceil(2 * times.max()), 8, 200))
            kept = _Chains(self._start(long.states, np.arange(self.targets)), skip)
            wanted = min(
                max(FIRST_DRAWS, _FEWEST_PER_FOREST * self.targets, LEAST_ESS * times.max() + 1), self.most
            )
            kept.grow(math.ceil((self.draws or wanted) / self.targets), job, self.workers, "Sampling")
            if impatient and kept.diverging.mean() >= MOST_DIVERGENT:
                return None
        return self._collect(kept, names, rhat, times)

    def _start(self, origins: list[State], forests: np.ndarray) -> list[State]:
        """Start a chain on each forest, from the origins in turn. Trees that move stay where they are."""
        states = []
        for number, (forest, random) in enumerate(zip(forests, self.random.spawn(len(forests)), strict=True)):
            origin = origins[number * len(origins) // len(forests)]
            choice = np.full_like(origin.choice, forest) if self.targets > 1 else origin.choice
            states.append(origin._replace(choice=choice, random=random))
        return states

    def _collect(self, kept: _Chains, names: list[str], rhat: Floats, times: Floats) -> Posterior:
        flat, table, diverging = kept.stack("values"), kept.stack("statistics"), kept.diverging
        statistics = {name: table[..., k] for k, name in enumerate(STATISTICS) if name != "log_ratio"}
        by_target = monitored(self.model, self.study, flat)[1].reshape(
            -1, self.targets, kept.length, len(names)
        )
        between = between_share(by_target.swapaxes(0, 1).reshape(self.targets, -1, len(names)), times)
        ess = (diverging.size / times).tolist()
        diagnostics = Diagnostics(
            names, ess, rhat.tolist(), between.tolist(), int(diverging.sum()), diverging.size
        )
        return Posterior(self.model, self.study, flat, kept.stack("choices"), statistics, diagnostics)
