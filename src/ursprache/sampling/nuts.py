"""The No-U-Turn sampler of Hoffman & Gelman (2014), with multinomial sampling and without recursion.

It moves in the whitened coordinates ``z`` of a :class:`Metric`, so the mass matrix is the identity. With
``heat`` below 1 its target is the posterior to that power, times the standard normal to the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.jit import hot, inline, signed
from ursprache.models.density import Density, log_posterior
from ursprache.sampling.metric import Metric

DEEPEST = 10
_DIVERGENCE = 1000.0

# The points that a transition keeps. The two ends come first, so that the direction is their number.
_LEFT, _RIGHT, CURRENT, PROPOSAL, _CHECKPOINTS = range(5)
# The parts of a point, and its scalars.
Z, _MOMENTUM, _GRADIENT = range(3)
LOG_TARGET, LOG_PRIOR, LOG_LIKELIHOOD = range(3)


class Walker(NamedTuple):
    """The sampler's memory.

    Attributes:
        points: Shape (points, parts, coordinates).
        scalars: Shape (points, scalars).
        position, gradient: Of the latest evaluation, in the model's coordinates.
    """

    metric: Metric
    heat: float
    points: Floats
    scalars: Floats
    position: Floats
    gradient: Floats


def new_walker(metric: Metric, heat: float, position: Floats) -> Walker:
    """Allocate a walker at ``position``."""
    points = np.zeros((_CHECKPOINTS + DEEPEST, 3, len(position)))
    points[CURRENT, Z] = metric.whiten(position)
    return Walker(metric, heat, points, np.zeros((len(points), 3)), position.copy(), 0 * position)


@inline
def locate(walker: Walker, point: int) -> None:
    """Set ``walker.position`` to that of a point."""
    metric, z, position = walker.metric, walker.points[point, Z], walker.position
    for i in range(len(z)):
        position[i] = metric.centre[i] + metric.scale[i] * z[i]
    for i in range(len(metric.mixing)):
        mixed = 0.0
        for j in range(i + 1):
            mixed += metric.mixing[i, j] * z[j]
        position[i] = metric.centre[i] + metric.scale[i] * mixed


@hot
def evaluate(density: Density, walker: Walker, point: int) -> None:
    """Fill a point's gradient and scalars from its ``z``."""
    metric, heat, z, gradient = (
        walker.metric,
        walker.heat,
        walker.points[point, Z],
        walker.points[point, _GRADIENT],
    )
    locate(walker, point)
    prior, likelihood = log_posterior(density, walker.position, walker.gradient)
    for i in range(len(z)):
        gradient[i] = metric.scale[i] * walker.gradient[i]
    for i in range(len(metric.mixing)):
        pull, gradient[i] = gradient[i], 0.0
        for j in range(i + 1):
            gradient[j] += metric.mixing[i, j] * pull
    if heat < 1:
        for i in range(len(z)):
            gradient[i] = heat * gradient[i] - (1 - heat) * z[i]
    set_scalars(walker, point, prior, likelihood)


@inline
def set_scalars(walker: Walker, point: int, prior: float, likelihood: float) -> None:
    """Note the log prior and log-likelihood of a point, and the log density of the target that follows."""
    target, scalars = prior + likelihood, walker.scalars[point]
    if walker.heat < 1:
        target = walker.heat * target - (1 - walker.heat) * 0.5 * square(walker.points[point, Z])
    scalars[LOG_TARGET], scalars[LOG_PRIOR], scalars[LOG_LIKELIHOOD] = target, prior, likelihood


@inline
def transition(
    density: Density, walker: Walker, step: float, deepest: int, random: np.random.Generator
) -> tuple[float, int, bool, float]:
    """Move the current point. Return the mean acceptance, the steps, whether one diverged, and the energy."""
    points, current = walker.points, signed(CURRENT)
    for i in range(points.shape[2]):
        points[CURRENT, _MOMENTUM, i] = random.standard_normal()
    for end in range(2):
        copy_point(walker, current, end)
    energy = _energy(walker, current)
    weight, accepted, steps = 1.0, 0.0, 0

    for depth in range(deepest):
        end = signed(random.random() < 0.5)
        direction, new_weight = 2.0 * end - 1.0, 0.0
        for leaf in range(1 << depth):
            _leapfrog(density, walker, end, direction * step)
            steps += 1
            error = _energy(walker, end) - energy
            if not error < _DIVERGENCE:
                return accepted / steps, steps, True, energy
            leaf_weight = math.exp(min(-error, 600.0))
            accepted += min(leaf_weight, 1.0)
            new_weight += leaf_weight
            if random.random() * new_weight < leaf_weight:
                copy_point(walker, end, signed(PROPOSAL))
            if _subtree_turns(walker, end, leaf, direction):
                return accepted / steps, steps, False, energy
        # Favouring the new half over the old leaves the target unchanged, and moves further.
        if random.random() * weight < new_weight:
            copy_point(walker, signed(PROPOSAL), current)
        weight += new_weight
        if _turns(points, 1 - end, end, direction):
            break
    return accepted / steps, steps, False, energy


@inline
def _leapfrog(density: Density, walker: Walker, point: int, step: float) -> None:
    z, momentum, gradient = (
        walker.points[point, Z],
        walker.points[point, _MOMENTUM],
        walker.points[point, _GRADIENT],
    )
    for i in range(len(z)):
        momentum[i] += 0.5 * step * gradient[i]
        z[i] += step * momentum[i]
    evaluate(density, walker, point)
    for i in range(len(z)):
        momentum[i] += 0.5 * step * gradient[i]


@inline
def _subtree_turns(walker: Walker, end: int, leaf: int, direction: float) -> bool:
    """Check each balanced subtree that ends in ``leaf`` against its first leaf, which was kept for that."""
    slot, rest = _CHECKPOINTS, leaf >> 1
    while rest:
        slot, rest = slot + (rest & 1), rest >> 1
    if leaf & 1 == 0:
        copy_point(walker, end, slot)
    while leaf & 1:
        if _turns(walker.points, slot, end, direction):
            return True
        slot, leaf = slot - 1, leaf >> 1
    return False


@inline
def _turns(points: Floats, first: int, last: int, direction: float) -> bool:
    at_first, at_last = 0.0, 0.0
    for i in range(points.shape[2]):
        span = points[last, Z, i] - points[first, Z, i]
        at_first += span * points[first, _MOMENTUM, i]
        at_last += span * points[last, _MOMENTUM, i]
    return min(direction * at_first, direction * at_last) <= 0


@inline
def _energy(walker: Walker, point: int) -> float:
    return float(0.5 * square(walker.points[point, _MOMENTUM]) - walker.scalars[point, LOG_TARGET])


@inline
def square(vector: Floats) -> float:
    """Return the sum of squares."""
    result = 0.0
    for i in range(len(vector)):
        result += vector[i] * vector[i]
    return result


@hot
def copy_point(walker: Walker, source: int, target: int) -> None:
    """Overwrite one point with another."""
    for part in range(3):
        walker.scalars[target, part] = walker.scalars[source, part]
        copy(walker.points[source, part], walker.points[target, part])


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Copy a vector, without the checks and the temporary array that assigning to a slice brings."""
    for i in range(len(source)):
        target[i] = source[i]
