"""The sampler of Maurits & Griffiths (2014): Gaussian steps on single coordinates, and swaps of coordinates.

The paper gives no step size. Here each step draws its own, from a range of three orders of magnitude around a
typical value, which keeps the proposal symmetric.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import copy, hot
from ursprache.kernels.steps import run
from ursprache.sampling.chain import Record, Segment, State
from ursprache.sampling.target import IMPOSSIBLE, Problem, Target, check_possible, log_likelihood, log_prior

LAG = 100
"""Steps from one draw to the next."""
BURN_IN = 5000 // LAG
DRAWS_PER_FOREST = 1000
_SWAP_SHARE = 0.1


class Proposals(NamedTuple):
    """How the position is moved.

    Attributes:
        typical: A typical value of a coordinate.
        block: The coordinates come in blocks of this size, and a swap stays within one.
        swaps: Shape (swaps, pairs, 2). The coordinates of a block that each swap exchanges.
    """

    typical: float
    block: int
    swaps: Ints


def run_segments(
    problem: Problem, proposals: Proposals, segments: Sequence[Segment]
) -> list[tuple[State, Record]]:
    """Run segments of different chains. Each of their draws is ``LAG`` steps."""
    target, results = problem.target(), []
    for segment in segments:
        random, record = segment.state.restore(target), Record.empty(target, segment)
        _advance(target, proposals, record, segment.skip, np.zeros(proposals.block), random)
        check_possible(record.column("log_likelihood"))
        results.append((State.of(target, random), record))
    return results


@hot
def _advance(
    target: Target, proposals: Proposals, record: Record, skip: int, old: Floats, random: np.random.Generator
) -> None:
    prior, likelihood = log_prior(target), log_likelihood(target)
    for row in range(-skip, len(record.statistics)):
        accepted = 0
        for _ in range(LAG):
            start = int(random.random() * len(target.position)) // proposals.block * proposals.block
            block = target.position[start : start + proposals.block]
            copy(block, old)
            if len(proposals.swaps) and random.random() < _SWAP_SHARE:
                for a, b in proposals.swaps[int(random.random() * len(proposals.swaps))]:
                    block[a], block[b] = block[b], block[a]
            else:
                step_size = 10 * proposals.typical * math.exp(-math.log(1000) * random.random())
                block[int(random.random() * len(block))] += step_size * random.standard_normal()
            new_prior = log_prior(target)
            new_likelihood = log_likelihood(target) if new_prior > IMPOSSIBLE else -math.inf
            if math.log(random.random()) < new_prior + new_likelihood - prior - likelihood:
                prior, likelihood, accepted = new_prior, new_likelihood, accepted + 1
            else:
                copy(old, block)
        if row >= 0:
            run(target.set_values)
            copy(target.values, record.values[row])
            copy(target.choice, record.choices[row])
            for column, value in enumerate((likelihood, 0.0, accepted / LAG, float(LAG))):
                record.statistics[row, column] = value
