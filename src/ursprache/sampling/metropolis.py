"""The sampler of Maurits & Griffiths (2014): Gaussian steps on entries of Q, and swaps of rows or columns.

A swap exchanges off-diagonal entries only: for states ``a`` and ``b``, their rates to (or from) each third
state, and their rates to each other. The paper gives no step size. Here each step draws its own, from a range
of three orders of magnitude around the prior's median, which keeps the proposal symmetric.
"""

import math
from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import NO, hot, inline
from ursprache.models.density import Density, log_likelihood, set_values
from ursprache.models.model import Model
from ursprache.models.parameters import log_prior, spread_rates
from ursprache.models.priors import EXPONENTIAL, GAMMA, LOGNORMAL, UNIFORM, rate_at
from ursprache.models.problem import Problem
from ursprache.sampling.chain import Record, State, Stretch, new_record
from ursprache.sampling.nuts import copy
from ursprache.sampling.warmup import PILOTS, check_possible

LAG = 100
BURN_IN = 5000 // LAG
DRAWS_PER_FOREST = 1000
_SWAP_SHARE = 0.1


def check_model(model: Model) -> None:
    """Refuse what the paper's sampler cannot move."""
    extras = {
        "--sharing hierarchical": model.sharing == "hierarchical",
        "--contact": model.contact,
        "--hidden": model.classes > 1,
        "--jump": model.jump,
        "--tree-weights posterior": model.tree_weights == "posterior",
    }
    if any(extras.values()):
        names = ", ".join(name for name, is_used in extras.items() if is_used)
        raise UrspracheError(f"--sampler metropolis moves rates only, so it does not work with {names}.")


def starting_states(problem: Problem, random: np.random.Generator) -> list[State]:
    """Return states drawn from the prior. This sampler's positions are the rates themselves."""
    density, layout, states = problem.density(), problem.layout, []
    for coordinates in problem.model.prior.coordinates(layout.free, (PILOTS, layout.blocks), random):
        set_values(density, coordinates.ravel())
        states.append(State(density.free.flatten(), density.on, density.kernel.choice, random))
    return states


def run_stretches(problem: Problem, stretches: Sequence[Stretch]) -> list[tuple[State, Record]]:
    """Run stretches of different chains. Each of their draws is ``LAG`` steps."""
    density, results = problem.density(), []
    swaps = problem.model.constraint == "different"
    for state, skip, keep, *_ in stretches:
        density.kernel.choice[:], density.free[:] = state.choice, state.position.reshape(density.free.shape)
        random, record = deepcopy(state.random), new_record(density, keep, 0, keep)
        _advance(density, record, skip, swaps, np.zeros((3, problem.layout.size)), random)
        check_possible(record.column("log_likelihood"))
        results.append((state._replace(position=density.free.flatten(), random=random), record))
    return results


@hot
def _advance(
    density: Density, record: Record, skip: int, swaps: bool, scratch: Floats, random: np.random.Generator
) -> None:
    layout, size = density.layout, len(density.layout.numbers)
    median = rate_at(layout.kind, layout.first, layout.second, 0.0)[0]
    prior, likelihood = _score(density, scratch)
    for row in range(-skip, len(record.statistics)):
        accepted = 0
        for _ in range(LAG):
            rates, held = density.free[int(random.random() * layout.blocks)], scratch[2]
            copy(rates, held)
            if swaps and random.random() < _SWAP_SHARE:
                first = int(random.random() * size)
                second = (first + 1 + int(random.random() * (size - 1))) % size
                is_rows = random.random() < 0.5
                for other in range(size):
                    if other != first:
                        twin = first if other == second else other
                        a = layout.numbers[first, other] if is_rows else layout.numbers[other, first]
                        b = layout.numbers[second, twin] if is_rows else layout.numbers[twin, second]
                        rates[a], rates[b] = rates[b], rates[a]
            else:
                step = 10 * median * math.exp(-math.log(1000) * random.random())
                rates[int(random.random() * layout.free)] += step * random.standard_normal()
            new_prior, new_likelihood = _score(density, scratch)
            if math.log(random.random()) < new_prior + new_likelihood - prior - likelihood:
                prior, likelihood, accepted = new_prior, new_likelihood, accepted + 1
            else:
                for k in range(layout.free):
                    rates[k] = held[k]
        if row >= 0:
            spread_rates(layout, density.free, density.values)
            copy(density.values.flat, record.values[row])
            copy(density.kernel.choice, record.choices[row])
            record.statistics[row, 0], record.statistics[row, 2] = likelihood, accepted / LAG
            record.statistics[row, 3] = LAG


@inline
def _score(density: Density, scratch: Floats) -> tuple[float, float]:
    """Return the log prior density of the rates, up to a constant, and their log-likelihood."""
    layout, prior = density.layout, 0.0
    for index in range(layout.size):
        rate = density.free[index // layout.free, index % layout.free]
        if rate <= 0 or (layout.kind == UNIFORM and not layout.first < rate < layout.second):
            return -math.inf, 0.0
        if layout.kind == EXPONENTIAL:
            prior -= rate / layout.first
        elif layout.kind != UNIFORM:
            stretch = layout.second if layout.kind == LOGNORMAL else 1.0
            scratch[0, index] = (
                math.log(rate / (layout.second if layout.kind == GAMMA else layout.first)) / stretch
            )
            prior -= math.log(rate)
    if layout.kind != EXPONENTIAL and layout.kind != UNIFORM:
        prior += log_prior(layout, scratch[0], scratch[1])
    spread_rates(layout, density.free, density.values)
    return prior, log_likelihood(density, NO)
