"""From each branch's leaning η and speed to the input ``multipliers``, by which its rates into each state change::

    multiplier[j] = speed × exp(η[j]) / Σ weight[k] exp(η[k])

The division lets a leaning choose where a language goes without making it change faster on the whole.

Before that, each rate ``r`` is bent to ``r / √(1 + (r / fastest)²)``. The data cannot tell faster rates apart, and
they would only cost time, which grows with the rates where every branch has a matrix of its own.
"""

import math
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.lanes import aligned_zeros, exponential, load, multiply, scale, scale_add, store, total
from ursprache.kernels.steps import Constant, step
from ursprache.models.branches import Branches, branches_of
from ursprache.models.model import Model, Part, Unknowns
from ursprache.models.traits import mean_depth, present_shares
from ursprache.models.workspace import Variable, Workspace

MOST_CHANGES = 8.0
"""The fastest rate gives so many changes between a root and a tip."""
EVEN_SHARE = 0.1
"""So much of the weights is spread evenly, which bounds the multipliers of rare states."""


@dataclass(frozen=True, eq=False)
class Steering(Part):
    """It joins any model that has a part which ``steers``. The weights are close to today's shares of the states."""

    stage = 49

    weights: Floats
    fastest: float

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Steering | None":
        steering = [
            phrase for part in earlier.parts if part.steers for phrase in part.phrases(earlier.states)
        ]
        if steering and options.hidden > 1:
            raise UrspracheError(f"--hidden cannot be combined with {steering[0]}.")
        weights = (1 - EVEN_SHARE) * present_shares(study) + EVEN_SHARE / len(earlier.states)
        return cls(weights, MOST_CHANGES / (mean_depth(study) or 1.0)) if steering else None

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        size = len(model.states)
        branches, constants = (
            branches_of(space, size),
            space.vectors(np.array([self.weights, np.ones(size)]), varies=False),
        )
        rates = space.inputs["rates"]
        space.inputs["rates"] = bent = space.variable(*rates.value.shape)
        space.to_inputs.add(
            _bend, _reverse_bending, self.fastest, *(v.view(slice(None), -1) for v in (rates, bent))
        )
        shape = branches.leaning.value.shape
        space.inputs["multipliers"] = multipliers = Variable(aligned_zeros(*shape), aligned_zeros(*shape))
        space.to_inputs.add(_steer, _reverse_steering, Constant(size), constants.value, branches, multipliers)


@step
def _bend(fastest: float, rates: Variable, bent: Variable) -> None:
    for k in range(len(rates.value)):
        bent.value[k] = rates.value[k] / math.sqrt(1 + (rates.value[k] / fastest) ** 2)


@step
def _reverse_bending(fastest: float, rates: Variable, bent: Variable) -> None:
    for k in range(len(rates.value)):
        squared = 1 - (bent.value[k] / fastest) ** 2
        rates.gradient[k] += bent.gradient[k] * squared * math.sqrt(max(squared, 0.0))


@step
def _steer(size: int, constants: Floats, branches: Branches, multipliers: Variable) -> None:
    weights, ones = load(size, constants, 0), load(size, constants, 1)
    for row in range(branches.used[0]):
        odds, log_speed = (
            multiply(ones, exponential(load(size, branches.leaning.value, row))),
            branches.log_speed.value[row],
        )
        speed = math.exp(log_speed) if log_speed else 1.0
        store(multipliers.value, row, scale(odds, speed / total(multiply(weights, odds))))


@step
def _reverse_steering(size: int, constants: Floats, branches: Branches, multipliers: Variable) -> None:
    for row in range(branches.used[0]):
        values = load(size, multipliers.value, row)
        in_logs, weighted = (
            multiply(values, load(size, multipliers.gradient, row)),
            multiply(load(size, constants, 0), values),
        )
        branches.log_speed.gradient[row] = in_log_speed = total(in_logs)
        store(branches.leaning.gradient, row, scale_add(weighted, -in_log_speed / total(weighted), in_logs))
