"""The prior of each root's state. It makes the input ``roots``, with a row for each rate matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.stationary import reachable, reverse_stationary, stationary
from ursprache.kernels.steps import step
from ursprache.models.model import Model, Part, Unknowns
from ursprache.models.parts.rates import Rates
from ursprache.models.traits import modelled_trait, parse_shares, present_shares
from ursprache.models.workspace import Variable, Workspace

ROOTS = {
    "stationary": "the stationary distribution of the process",
    "uniform": "a uniform prior",
    "observed": "the present-day distribution of the states",
}


@dataclass(frozen=True, eq=False)
class Root(Part):
    """One of ``ROOTS``, or the kind ``given``. ``shares`` is the prior, unless that is stationary."""

    stage = 40

    kind: str
    shares: Floats

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Root":
        if "=" in options.root:
            return cls("given", parse_shares(options.root, modelled_trait(study)))
        kind, states = choose(options.root, ROOTS, "root prior"), earlier.states
        reach = reachable(earlier[Rates].index >= 0)
        if kind == "stationary" and not (reach.all() if options.jump else reach.all(axis=0).any()):
            raise UrspracheError(
                "These rates have no single stationary distribution, since some states never reach each other. "
                "Choose a root prior: --root uniform, --root observed, or shares such as "
                f"--root {states[0]}=0.7,{states[1]}=0.3."
            )
        return cls(
            kind, present_shares(study) if kind == "observed" else np.full(len(states), 1 / len(states))
        )

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        rates, index = space.inputs["rates"], model[Rates].index
        space.inputs["roots"] = roots = space.vectors(np.tile(self.shares, (len(rates.value), 1)))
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
def _set_stationary(anchor: int, rates: Variable, reduced: Floats, roots: Variable) -> None:
    for matrix in range(len(reduced)):
        stationary(rates.value[matrix], anchor, reduced[matrix], roots.value[matrix])


@step
def _reverse_stationary(anchor: int, rates: Variable, reduced: Floats, roots: Variable) -> None:
    for matrix in range(len(reduced)):
        reverse_stationary(
            anchor, reduced[matrix], roots.value[matrix], roots.gradient[matrix], rates.gradient[matrix]
        )
