"""The prior of each root's state. It makes the input ``roots``, with a row for each rate matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.stationary import reachable, reverse_stationary, stationary
from ursprache.kernels.steps import step
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.parts.rates import Rates
from ursprache.models.traits import modelled_trait, parse_shares, present_shares
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

ROOT_SD = 1.0
"""How far a learned prior's log odds are expected to lie from those of today's shares."""
_LEAST_SHARE = 1e-3

ROOTS = {
    "learned": "a distribution that was estimated, with a prior centred on today's shares",
    "stationary": "the stationary distribution of the process",
    "uniform": "a uniform prior",
    "observed": "the present-day distribution of the states",
}


@dataclass(frozen=True, eq=False)
class Root(Part):
    """One of ``ROOTS``, or the kind ``given``. ``shares`` is the prior, unless that is stationary or learned.

    A learned prior has log odds that are normal around those of ``shares``, so that it does not flatter rare
    states. The rates then need not explain the roots, and rest on the changes within families alone.
    """

    stage = 40

    kind: str
    shares: Floats

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Root":
        text = options.root or ("stationary" if earlier[Rates].is_fixed else "learned")
        if "=" in text:
            return cls("given", parse_shares(text, modelled_trait(study)))
        kind, states = choose(text, ROOTS, "root prior"), earlier.states
        if kind == "learned":
            return cls(kind, np.maximum(present_shares(study), _LEAST_SHARE))
        reach = reachable(earlier[Rates].index >= 0)
        if kind == "stationary" and not (reach.all() if options.jump else reach.all(axis=0).any()):
            raise UrspracheError(
                "These rates have no single stationary distribution, since some states never reach each other. "
                "Choose a root prior: --root learned, --root uniform, --root observed, or shares such as "
                f"--root {states[0]}=0.7,{states[1]}=0.3."
            )
        return cls(
            kind, present_shares(study) if kind == "observed" else np.full(len(states), 1 / len(states))
        )

    def counts(self) -> Counts:
        return Counts(correlated=len(self.shares) if self.kind == "learned" else 0)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        return {"root_share": {"target": modelled_trait(study).states}} if self.kind == "learned" else {}

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        states = modelled_trait(study).states if self.kind == "learned" else ()
        return {
            f"share of {state} among the roots": values["root_share"][..., k]
            for k, state in enumerate(states)
        }

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        rates, index = space.inputs["rates"], model[Rates].index
        space.inputs["roots"] = roots = space.vectors(np.tile(self.shares, (len(rates.value), 1)))
        if self.kind == "learned":
            shares = space.parameters["root_share"]
            space.to_parameters.add(_set_shares, _reverse_shares, self.shares, unknowns.correlated, shares)
            space.to_inputs.add(_repeat_shares, _reverse_repeating, model[Rates].matrices, shares, roots)
        if self.kind == "stationary":
            anchor = int(reachable(index >= 0).all(axis=0).argmax())
            reduced = np.zeros((model[Rates].matrices, *index.shape))
            space.to_inputs.add(_set_stationary, _reverse_stationary, anchor, rates, reduced, roots)

    def phrases(self, states: Sequence[str]) -> list[str]:
        return [f"{self.kind} root"]

    def sentence(self, study: Study) -> str:
        pairs = zip(modelled_trait(study).states, self.shares, strict=True)
        given = f"the prior {', '.join(f'{state} {share:.2f}' for state, share in pairs)}"
        return f"Root states were drawn from {ROOTS.get(self.kind, given)}."


@step
def _set_shares(centre: Floats, x: Variable, shares: Variable) -> None:
    all_odds = 0.0
    for state in range(len(centre)):
        shares.value[state] = centre[state] * math.exp(ROOT_SD * x.value[state])
        all_odds += shares.value[state]
    for state in range(len(centre)):
        shares.value[state] /= all_odds


@step
def _reverse_shares(centre: Floats, x: Variable, shares: Variable) -> None:
    mean = 0.0
    for state in range(len(centre)):
        mean += shares.value[state] * shares.gradient[state]
    for state in range(len(centre)):
        x.gradient[state] += ROOT_SD * shares.value[state] * (shares.gradient[state] - mean)


@step
def _repeat_shares(matrices: int, shares: Variable, roots: Variable) -> None:
    for matrix, state in np.ndindex(matrices, len(shares.value)):
        roots.value[matrix, state] = shares.value[state]


@step
def _reverse_repeating(matrices: int, shares: Variable, roots: Variable) -> None:
    for matrix, state in np.ndindex(matrices, len(shares.value)):
        shares.gradient[state] += roots.gradient[matrix, state]


@step
def _set_stationary(anchor: int, rates: Variable, reduced: Floats, roots: Variable) -> None:
    for matrix in range(len(reduced)):
        stationary(rates.value[matrix], anchor, reduced[matrix], roots.value[matrix])


@step
def _reverse_stationary(anchor: int, rates: Variable, reduced: Floats, roots: Variable) -> None:
    for matrix in range(len(reduced)):
        reverse_stationary(
            anchor, reduced[matrix], roots.value[matrix], roots.gradient[matrix], rates.gradient[matrix]
        )
