"""Priors of rates, each as a map from coordinates that are easy to sample.

Under the adaptive prior the log rates are normal, and share effects through which they learn from each other::

    ln(rate from i to j) = ln(median) + level + leaving[i] + entering[j] + own[i, j]

The level is wide, so the data sets the overall speed. The median follows the depth of the trees, so the answer
is the same in any unit. A state that is short-lived, or seldom reached, tends to be so by every route.
"""

import math
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.jit import inline
from ursprache.kernels.steps import Step, step
from ursprache.models.constraints import PAIRED
from ursprache.models.workspace import Variable
from ursprache.sampling.target import LOG_ROOT_TAU

TYPICAL_CHANGES = 0.3
"""The adaptive prior's median number of changes between a root and a tip."""
LEVEL_SD, STATE_SD, OWN_SD = 1.5, 1.0, 1.0

_ARGUMENTS = {
    "adaptive": (),
    "exponential": ("MEAN",),
    "gamma": ("SHAPE", "SCALE"),
    "lognormal": ("MEDIAN", "SIGMA"),
    "uniform": ("LOW", "HIGH"),
}
EXP, EXPONENTIAL_QUANTILE, NORMAL_CDF, IDENTITY = range(4)


class Link(NamedTuple):
    """``rate = offset + scale × function(stretch × coordinate)``.

    Exponential and uniform rates get a standard normal coordinate, and not their logarithm, which would have a
    long left tail wherever the data allows a rate near zero.
    """

    function: int
    scale: float
    stretch: float = 1.0
    offset: float = 0.0


class Prior(NamedTuple):
    """The prior of the free rates.

    Attributes:
        arguments: As ``--prior`` takes them. The adaptive prior has the median rate and the standard deviation of
            each log rate's own part. The kind ``fixed`` has the rates themselves.
        effects: For the adaptive prior, each standard normal effect that rates share, as its weight in each.
    """

    kind: str
    arguments: tuple[float, ...] = ()
    effects: tuple[tuple[float, ...], ...] = ()

    def __str__(self) -> str:
        numbers = ",".join(f"{value:g}" for value in self.arguments)
        return f"{self.kind}:{numbers}" if _ARGUMENTS.get(self.kind) else self.kind

    @property
    def link(self) -> Link:
        """The map from a coordinate to its rate."""
        match self.kind, *map(float, self.arguments):
            case "exponential", float(mean):
                return Link(EXPONENTIAL_QUANTILE, mean)
            case "uniform", float(low), float(high):
                return Link(NORMAL_CDF, high - low, offset=low)
            case "lognormal", float(median), float(sigma):
                return Link(EXP, median, stretch=sigma)
            case ("gamma", _, float(scale)) | ("adaptive", float(scale), _):
                return Link(EXP, scale)
        raise ValueError("Fixed rates have no coordinates.")

    def draw(self, count: int, draws: int, random: np.random.Generator) -> Floats:
        """Return ``draws`` rows, each with the coordinates of ``count`` rates."""
        if self.kind == "gamma":
            return np.log(random.gamma(self.arguments[0], size=(draws, count)))
        normal = random.standard_normal((draws, count))
        if self.kind != "adaptive":
            return normal
        shared = random.standard_normal((draws, len(self.effects))) @ np.array(self.effects)
        return np.asarray(shared + self.arguments[1] * normal)

    def density(self, coordinates: Variable, log_prior: Floats) -> Step:
        """Return the step that adds the log density of coordinates, and sets its gradient."""
        if self.kind == "gamma":
            return _log_gamma(float(self.arguments[0]), coordinates, log_prior)
        if self.kind != "adaptive":
            return standard_normal(coordinates, log_prior)
        own_sd = float(self.arguments[1])
        _, sizes, axes = np.linalg.svd(np.array(self.effects) / own_sd, full_matrices=False)
        constant = -0.5 * np.log1p(sizes**2).sum() - axes.shape[1] * (math.log(own_sd) + LOG_ROOT_TAU)
        shrinkage = np.ascontiguousarray((sizes / np.hypot(1, sizes))[:, None] * axes)
        return _correlated_normal(shrinkage, own_sd, float(constant), coordinates, log_prior)


def parse_prior(text: str) -> Prior:
    """Read the value of ``--prior``."""
    name, _, rest = text.partition(":")
    kind = choose(name, _ARGUMENTS, "prior")
    usage = f"{kind}:{','.join(_ARGUMENTS[kind])}".rstrip(":")
    try:
        numbers = [float(word) for word in rest.split(",")] if rest else []
    except ValueError:
        numbers = [math.nan]
    if kind == "uniform" and len(numbers) == 1:
        numbers.insert(0, 0.0)
    if len(numbers) != len(_ARGUMENTS[kind]) or not np.isfinite(numbers).all():
        raise UrspracheError(f"Cannot read the prior {text!r}. Write it as {usage}.")
    if not (0 <= numbers[0] < numbers[1] if kind == "uniform" else all(number > 0 for number in numbers)):
        rule = "0 ≤ LOW < HIGH" if kind == "uniform" else "positive numbers"
        raise UrspracheError(f"The prior {usage} needs {rule}, not {rest}.")
    return Prior(kind, tuple(numbers))


def adaptive_prior(index: Ints, constraint: str, depth: float) -> Prior:
    """Return the prior of the free rates that ``index`` numbers, on trees whose tips have this mean depth.

    Each trait of a pair has the prior that it would have alone. In the dependent model its rates then scatter
    around those values with the other trait's state.
    """
    source, target = np.nonzero(index >= 0)
    if constraint in PAIRED:
        effects, exits = [], 1.0
        for bit in (1, 2):
            changes = (source ^ target) == bit
            sign = np.where(target & bit, 1.0, -1.0) * changes
            effects += [LEVEL_SD * changes, STATE_SD * sign]
            if constraint == "dependent":
                effects += [OWN_SD * (sign == 1), OWN_SD * (sign == -1)]
    else:
        ends = [1.0 * (end == state) for end in (source, target) for state in range(len(index))]
        effects = [np.full(len(source), LEVEL_SD), *(STATE_SD * (end - end.mean()) for end in ends)]
        exits = len(source) / len(index)
    # Tied rates get the mean of their effects.
    numbers = index[source, target]
    shared = tuple(
        tuple((np.bincount(numbers, effect) / np.bincount(numbers)).tolist()) for effect in effects
    )
    return Prior("adaptive", (TYPICAL_CHANGES / exits / depth, OWN_SD), shared)


@inline
def exponential_quantile(x: float) -> tuple[float, float]:
    """Map a standard normal value to the standard exponential one of the same rank. Also return the slope."""
    if x > 30:
        return 0.5 * x * x + math.log(x) + LOG_ROOT_TAU + 1 / (x * x), x + 1 / x
    tail = 0.5 * math.erfc(abs(x) / math.sqrt(2))
    value = -math.log(tail) if x > 0 else -math.log1p(-tail)
    return value, math.exp(value - 0.5 * x * x - LOG_ROOT_TAU)


@step
def apply_link(link: Link, coordinates: Variable, slopes: Floats, rates: Variable) -> None:
    """Fill the rates, and their slopes in the coordinates."""
    for k in range(len(slopes)):
        x = link.stretch * coordinates.value[k]
        value, slope = x, 1.0
        if link.function == EXP:
            value = slope = math.exp(x)
        elif link.function == EXPONENTIAL_QUANTILE:
            value, slope = exponential_quantile(x)
        elif link.function == NORMAL_CDF:
            value, slope = 0.5 * math.erfc(-x / math.sqrt(2)), math.exp(-0.5 * x * x - LOG_ROOT_TAU)
        rates.value[k], slopes[k] = link.offset + link.scale * value, link.scale * link.stretch * slope


@step
def reverse_link(link: Link, coordinates: Variable, slopes: Floats, rates: Variable) -> None:
    """Pass the gradient in the rates on to the coordinates."""
    for k in range(len(slopes)):
        coordinates.gradient[k] += slopes[k] * rates.gradient[k]


@step
def standard_normal(x: Variable, log_prior: Floats) -> None:
    """Add the standard normal log density, and set its gradient."""
    squares = 0.0
    for k in range(len(x.value)):
        squares += x.value[k] * x.value[k]
        x.gradient[k] = -x.value[k]
    log_prior[0] -= 0.5 * squares + len(x.value) * LOG_ROOT_TAU


@step
def _log_gamma(shape: float, x: Variable, log_prior: Floats) -> None:
    """The logarithm of a standard gamma value has the density ``exp(shape × x − eˣ) / Γ(shape)``."""
    for k in range(len(x.value)):
        log_prior[0] += shape * x.value[k] - math.exp(x.value[k]) - math.lgamma(shape)
        x.gradient[k] = shape - math.exp(x.value[k])


@step
def _correlated_normal(
    shrinkage: Floats, own_sd: float, constant: float, x: Variable, log_prior: Floats
) -> None:
    """With ``W`` as ``shrinkage``, the coordinates of each matrix have the precision ``(I − WᵀW) / own_sd²``."""
    count = shrinkage.shape[1]
    for start in range(0, len(x.value), count):
        value, gradient = x.value[start : start + count], x.gradient[start : start + count]
        for k in range(count):
            gradient[k] = -value[k]
        for axis in range(len(shrinkage)):
            along = 0.0
            for k in range(count):
                along += shrinkage[axis, k] * value[k]
            for k in range(count):
                gradient[k] += shrinkage[axis, k] * along
        log_density = constant
        for k in range(count):
            gradient[k] /= own_sd * own_sd
            log_density += 0.5 * gradient[k] * value[k]
        log_prior[0] += log_density
