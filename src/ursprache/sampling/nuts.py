"""The No-U-Turn sampler of Hoffman & Gelman (2014), with multinomial sampling and without recursion.

It moves in the whitened coordinates ``z`` of a :class:`Metric`, so the mass matrix is the identity. At the
inverse temperature β it samples ``posterior(z)^β × normal(z)^(1 − β)``.
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.jit import copy, hot, inline, signed
from ursprache.sampling.metric import Metric
from ursprache.sampling.target import Target, log_density

MAX_DEPTH = 10
"""A trajectory doubles at most so many times."""
_DIVERGENCE = 1000.0
"""An error in the energy beyond which a trajectory has diverged."""

# The points that a transition keeps. The two ends come first, so that the direction is their number.
_LEFT, _RIGHT, CURRENT, PROPOSAL, _CHECKPOINTS = range(5)
# The vectors of a point, and its scalars.
Z, _MOMENTUM, _GRADIENT = range(3)
LOG_TARGET, LOG_PRIOR, LOG_LIKELIHOOD = range(3)


class Sampler(NamedTuple):
    """A target, and the points of the trajectory on it.

    Attributes:
        points: Shape (points, vectors, coordinates).
        scalars: Shape (points, scalars).
    """

    target: Target
    metric: Metric
    inverse_temperature: float
    points: Floats
    scalars: Floats


def new_sampler(target: Target, metric: Metric, inverse_temperature: float) -> Sampler:
    """Allocate a sampler whose current point is the target's position."""
    points = np.zeros((_CHECKPOINTS + MAX_DEPTH, 3, len(target.position)))
    points[CURRENT, Z] = metric.whiten(target.position)
    return Sampler(target, metric, float(inverse_temperature), points, np.zeros((len(points), 3)))


@inline
def set_position(sampler: Sampler, point: int) -> None:
    """Put the target at a point."""
    metric, z, position = sampler.metric, sampler.points[point, Z], sampler.target.position
    for i in range(len(z)):
        position[i] = metric.centre[i] + metric.scale[i] * z[i]
    for i in range(len(metric.mixing)):
        mixed = 0.0
        for j in range(i + 1):
            mixed += metric.mixing[i, j] * z[j]
        position[i] = metric.centre[i] + metric.scale[i] * mixed


@hot
def evaluate(sampler: Sampler, point: int) -> None:
    """Fill a point's gradient and scalars from its ``z``."""
    metric, beta = sampler.metric, sampler.inverse_temperature
    z, gradient = sampler.points[point, Z], sampler.points[point, _GRADIENT]
    set_position(sampler, point)
    prior, likelihood = log_density(sampler.target)
    for i in range(len(z)):
        gradient[i] = metric.scale[i] * sampler.target.gradient[i]
    for i in range(len(metric.mixing)):
        unmixed, gradient[i] = gradient[i], 0.0
        for j in range(i + 1):
            gradient[j] += metric.mixing[i, j] * unmixed
    if beta < 1:
        for i in range(len(z)):
            gradient[i] = beta * gradient[i] - (1 - beta) * z[i]
    set_scalars(sampler, point, prior, likelihood)


@inline
def set_scalars(sampler: Sampler, point: int, prior: float, likelihood: float) -> None:
    """Note the log prior and log-likelihood of a point, and the tempered log density that follows."""
    tempered, scalars, beta = prior + likelihood, sampler.scalars[point], sampler.inverse_temperature
    if beta < 1:
        tempered = beta * tempered - (1 - beta) * 0.5 * squared_length(sampler.points[point, Z])
    scalars[LOG_TARGET], scalars[LOG_PRIOR], scalars[LOG_LIKELIHOOD] = tempered, prior, likelihood


@inline
def transition(
    sampler: Sampler, step_size: float, max_depth: int, random: np.random.Generator
) -> tuple[float, int, bool, float]:
    """Move the current point. Return the mean acceptance, the steps, whether one diverged, and the energy."""
    points, current = sampler.points, signed(CURRENT)
    for i in range(points.shape[2]):
        points[CURRENT, _MOMENTUM, i] = random.standard_normal()
    for end in range(2):
        copy_point(sampler, current, end)
    energy = _energy(sampler, current)
    weight, accepted, steps = 1.0, 0.0, 0

    for depth in range(max_depth):
        end = signed(random.random() < 0.5)
        direction, new_weight = 2.0 * end - 1.0, 0.0
        for leaf in range(1 << depth):
            _leapfrog(sampler, end, direction * step_size)
            steps += 1
            error = _energy(sampler, end) - energy
            if not error < _DIVERGENCE:
                return accepted / steps, steps, True, energy
            leaf_weight = math.exp(min(-error, 600.0))
            accepted += min(leaf_weight, 1.0)
            new_weight += leaf_weight
            if random.random() * new_weight < leaf_weight:
                copy_point(sampler, end, signed(PROPOSAL))
            if _subtree_turns(sampler, end, leaf, direction):
                return accepted / steps, steps, False, energy
        # Favouring the new half over the old leaves the target unchanged, and moves further.
        if random.random() * weight < new_weight:
            copy_point(sampler, signed(PROPOSAL), current)
        weight += new_weight
        if _turns(points, 1 - end, end, direction):
            break
    return accepted / steps, steps, False, energy


@inline
def _leapfrog(sampler: Sampler, point: int, step_size: float) -> None:
    vectors = sampler.points[point]
    z, momentum, gradient = vectors[Z], vectors[_MOMENTUM], vectors[_GRADIENT]
    for i in range(len(z)):
        momentum[i] += 0.5 * step_size * gradient[i]
        z[i] += step_size * momentum[i]
    evaluate(sampler, point)
    for i in range(len(z)):
        momentum[i] += 0.5 * step_size * gradient[i]


@inline
def _subtree_turns(sampler: Sampler, end: int, leaf: int, direction: float) -> bool:
    """Check each balanced subtree that ends in ``leaf`` for a U-turn.

    A leaf with an even number starts subtrees, and is kept as a checkpoint, in the slot that counts its binary
    ones. A leaf with an odd number ends one subtree for each of its trailing ones.
    """
    slot, rest = _CHECKPOINTS, leaf >> 1
    while rest:
        slot, rest = slot + (rest & 1), rest >> 1
    if leaf & 1 == 0:
        copy_point(sampler, end, slot)
    while leaf & 1:
        if _turns(sampler.points, slot, end, direction):
            return True
        slot, leaf = slot - 1, leaf >> 1
    return False


@inline
def _turns(points: Floats, start: int, end: int, direction: float) -> bool:
    """Tell whether the momentum at either end of a stretch points back along it."""
    at_start, at_end = 0.0, 0.0
    for i in range(points.shape[2]):
        span = points[end, Z, i] - points[start, Z, i]
        at_start += span * points[start, _MOMENTUM, i]
        at_end += span * points[end, _MOMENTUM, i]
    return min(direction * at_start, direction * at_end) <= 0


@inline
def _energy(sampler: Sampler, point: int) -> float:
    return float(0.5 * squared_length(sampler.points[point, _MOMENTUM]) - sampler.scalars[point, LOG_TARGET])


@inline
def squared_length(vector: Floats) -> float:
    """Return the sum of squares."""
    result = 0.0
    for i in range(len(vector)):
        result += vector[i] * vector[i]
    return result


@inline
def copy_point(sampler: Sampler, source: int, destination: int) -> None:
    """Overwrite one point with another."""
    for part in range(3):
        sampler.scalars[destination, part] = sampler.scalars[source, part]
        copy(sampler.points[source, part], sampler.points[destination, part])
