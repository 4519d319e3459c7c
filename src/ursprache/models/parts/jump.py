"""Averaging over which rates are zero, with a switch for each (Kuo & Mallick 1998).

A rate that is off keeps its coordinate, which then follows the prior. Each switch is on with probability 1/2.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.stationary import diameter
from ursprache.kernels.steps import step
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.root import Root
from ursprache.models.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Jump(Part):
    """Under a stationary root, the prior holds only the patterns in which every state reaches every other."""

    stage = 20
    needs_short_steps = True

    free_rates: int

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Jump | None":
        return cls(earlier[Rates].free) if options.jump else None

    def counts(self) -> Counts:
        return Counts(switches=self.free_rates)

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        rates, index = space.inputs["free rates"], model[Rates].index
        space.to_parameters.forward.append(_switch_off(unknowns.switches, rates.value))
        space.to_parameters.backward.insert(0, _switch_off(unknowns.switches, rates.gradient))
        if model[Root].kind == "stationary":
            space.prior.append(
                _require_connection(index, unknowns.switches, np.zeros(index.shape), space.log_prior)
            )

    def phrases(self, states: Sequence[str]) -> list[str]:
        return ["each rate possibly zero"]

    def sentence(self, study: Study) -> str:
        return "Reversible-jump moves averaged over which rates are zero."


@step
def _switch_off(switches: Floats, by_matrix: Floats) -> None:
    for matrix in range(len(by_matrix)):
        for k in range(len(switches)):
            by_matrix[matrix, k] *= switches[k]


@step
def _require_connection(index: Ints, switches: Floats, is_on: Floats, log_prior: Floats) -> None:
    for source in range(len(index)):
        for target in range(len(index)):
            if index[source, target] >= 0:
                is_on[source, target] = switches[index[source, target]]
    if not diameter(is_on)[1]:
        log_prior[0] = -math.inf
