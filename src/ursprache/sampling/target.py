"""What the sampler needs to know of a posterior distribution."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import hot, inline
from ursprache.kernels.steps import Program, run

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

IMPOSSIBLE = -1e299
"""A log density below this stands for a probability of zero."""
LOG_ROOT_TAU = 0.5 * math.log(2 * math.pi)
"""ln √(2π), the constant of the standard normal density."""


class Target(NamedTuple):
    """A log density, as compiled programs and the arrays that they read and write. One thread may use it.

    The likelihood is a product over trees, each of which may have several versions.

    Attributes:
        position: The real coordinates, which NUTS moves.
        choice: The version of each tree. An extra move may change it.
        switches: Unknowns that are 0 or 1, if there are any. An extra move flips them.
        values: The parameters in their natural units, which are recorded.
        log_prior: One number: the normalised log prior density.
        log_likelihoods: One number for each tree.
        gradient: That of the log prior plus the log-likelihood, in the coordinates.
        set_prior: Fills ``log_prior``, and starts ``gradient``.
        set_values: Fills ``values`` from the position and the switches.
        set_likelihood: Fills ``log_likelihoods`` from the values.
        set_gradient: Does the same, and completes ``gradient``.
    """

    position: Floats
    choice: Ints
    switches: Floats
    values: Floats
    log_prior: Floats
    log_likelihoods: Floats
    gradient: Floats
    set_prior: Program
    set_values: Program
    set_likelihood: Program
    set_gradient: Program


class Problem(Protocol):
    """A recipe for targets that can be sent to a worker.

    Attributes:
        size: The number of coordinates.
        correlated: So many leading coordinates may be strongly correlated. The others are scaled one by one.
        versions: How many different versions of each tree there are.
        forests: The number of alternative forests. Forest ``i`` holds version ``i % versions`` of each tree.
        needs_short_steps: Whether some regions need shorter steps than the bulk of the posterior does.
    """

    size: int
    correlated: int
    versions: Ints
    forests: int
    needs_short_steps: bool

    def target(self) -> Target:
        """Return the calling thread's target."""

    def monitored(self, values: Floats) -> dict[str, Floats]:
        """From draws of the values, along the last axis, return the quantities by which convergence is judged."""


class Mapper(Protocol):
    """Something that runs jobs, here or elsewhere."""

    def map(
        self, task: str, job: Callable[[Sequence[Item]], list[Outcome]], items: Sequence[Item]
    ) -> list[Outcome]:
        """Apply ``job`` to batches of the items, and join what it returns."""


@hot
def log_prior(target: Target) -> float:
    """Return the log prior density at the target's position."""
    run(target.set_prior)
    return float(target.log_prior[0])


@hot
def log_likelihood(target: Target) -> float:
    """Return the log-likelihood at the target's position."""
    run(target.set_values)
    run(target.set_likelihood)
    return _total(target.log_likelihoods)


@hot
def log_density(target: Target) -> tuple[float, float]:
    """Return the log prior and the log-likelihood at the target's position, and fill the gradient of their sum."""
    prior = log_prior(target)
    run(target.set_values)
    run(target.set_gradient)
    return prior, _total(target.log_likelihoods)


@inline
def _total(log_likelihoods: Floats) -> float:
    """Add them up. What could not be computed counts as impossible."""
    total = 0.0
    for value in log_likelihoods:
        total += value
    return total if total < math.inf else -math.inf


def check_possible(log_likelihoods: Floats) -> None:
    """Refuse a model under which the data cannot arise."""
    if not np.all(log_likelihoods > IMPOSSIBLE):
        raise UrspracheError(
            "The data is impossible under this model: no history leads from the root prior to the languages' "
            "states. Allow more changes or root states, or check what --known says of ancestors."
        )
