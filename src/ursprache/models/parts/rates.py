"""The free rates: which changes share one, and its prior. It leaves them in the input ``free rates``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.core.words import counted
from ursprache.formats.tables.rates import read_rates
from ursprache.kernels.steps import Step, program, run
from ursprache.models.constraints import CONSTRAINTS, MOST_STATES_WITH_FREE_RATES, PAIRED, number_rates
from ursprache.models.groups import separate_groups
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.priors import (
    TYPICAL_CHANGES,
    Link,
    Prior,
    adaptive_prior,
    apply_link,
    parse_prior,
    reverse_link,
)
from ursprache.models.traits import mean_depth, modelled_trait
from ursprache.models.workspace import Values, Variable, Workspace

_PRIORS = {
    "exponential": "an exponential prior with mean {:g}",
    "gamma": "a gamma prior with shape {:g} and scale {:g}",
    "lognormal": "a lognormal prior with median {:g} and σ = {:g}",
    "uniform": "a uniform prior from {:g} to {:g}",
}


@dataclass(frozen=True, eq=False)
class Rates(Part):
    """The rates of one matrix, or of several that are independent of each other.

    Attributes:
        constraint: One of ``CONSTRAINTS``.
        is_restricted: Whether the user tied further rates, or set some to zero.
        index: The number of the free rate for each change, or -1 where the rate is zero.
    """

    stage = 10

    constraint: str
    is_restricted: bool
    index: Ints
    rate_prior: Prior
    matrices: int = 1

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Rates":
        trait, prior = modelled_trait(study), parse_prior(options.prior)
        is_restricted, is_separate = (
            bool(options.tie or options.zero),
            str(options.sharing).lower() == "separate",
        )
        if options.rates is not None:
            if options.constraint or is_restricted or options.jump or prior.kind != "adaptive":
                raise UrspracheError(
                    "--rates fixes every rate, so it takes no --prior, --constraint, --tie, --zero or --jump."
                )
            if is_separate:
                raise UrspracheError("--rates gives one matrix, so it cannot be --sharing separate.")
            rates = read_rates(options.rates, trait.states, trait.labels)
            index = np.where(rates > 0, np.cumsum(rates > 0).reshape(rates.shape) - 1, -1)
            return cls("different", False, index, Prior("fixed", tuple(rates[rates > 0].tolist())))

        if not (depth := mean_depth(study)):
            raise UrspracheError(
                f"All languages with a value for {trait.name} are isolates, so nothing shows how fast it "
                "changes. Give their families, or --trees."
            )
        offered = [name for name in CONSTRAINTS if (name in PAIRED) == (len(study.traits) == 2)]
        default = "different" if len(trait.states) <= MOST_STATES_WITH_FREE_RATES else "target"
        constraint = choose(options.constraint or default, offered, "constraint")
        index = number_rates(trait, constraint, options.tie, options.zero)
        if prior.kind == "adaptive":
            prior = adaptive_prior(index, constraint, depth)
        return cls(constraint, is_restricted, index, prior, len(separate_groups(study)) if is_separate else 1)

    @property
    def free(self) -> int:
        """The number of different rates in one matrix."""
        return int(self.index.max()) + 1

    @property
    def is_fixed(self) -> bool:
        """Whether the user gave the rates."""
        return self.rate_prior.kind == "fixed"

    @property
    def link(self) -> Link:
        """The map from a coordinate to its rate."""
        return self.rate_prior.link

    def counts(self) -> Counts:
        return Counts(correlated=0 if self.is_fixed else self.matrices * self.free)

    def prior(self, unknowns: Unknowns, log_prior: Floats) -> list[Step]:
        return [] if self.is_fixed else [self.rate_prior.density(unknowns.correlated, log_prior)]

    def draw(self, unknowns: Unknowns, random: np.random.Generator) -> None:
        if not self.is_fixed:
            unknowns.correlated.value[:] = self.rate_prior.draw(self.free, self.matrices, random).ravel()

    def draw_rates(self, draws: int, random: np.random.Generator) -> Floats:
        """Return rows of free rates from their prior."""
        if self.is_fixed:
            return np.tile(self.rate_prior.arguments, (draws, 1))
        rates = self.rate_prior.draw(self.free, draws, random)
        in_place = Variable.constant(rates.reshape(-1))
        run(program([apply_link(self.rate_prior.link, in_place, np.zeros(rates.size), in_place)]))
        return rates

    def as_matrices(self, free: Floats) -> Floats:
        """Put free rates, along the last axis, in their places in a matrix."""
        return np.where(self.index >= 0, free[..., self.index], 0.0)

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        space.inputs["free rates"] = rates = space.variable(self.matrices, self.free)
        if self.is_fixed:
            rates.value[:] = self.rate_prior.arguments
        else:
            slopes, flat = np.zeros(rates.value.size), rates.view(slice(None), -1)
            space.to_parameters.add(apply_link, reverse_link, self.link, unknowns.correlated, slopes, flat)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        states = modelled_trait(study).states
        changes = [] if self.is_fixed else [np.argwhere(self.index == k)[0] for k in range(self.free)]
        return {f"{states[i]} → {states[j]}": values["rate"][..., i, j] for i, j in changes}

    def phrases(self, states: Sequence[str]) -> list[str]:
        return ["fixed rates"] if self.is_fixed else [self._constraints, f"{self.rate_prior} prior"]

    def sentence(self, study: Study) -> str:
        opening = (
            "Following Maurits & Griffiths (2014), we modelled change as a continuous-time Markov process along "
            "the trees, with"
        )
        if self.is_fixed:
            return f"{opening} fixed rates."
        opening += f" {self._constraints} ({counted(self.free, 'free rate')})."
        if self.rate_prior.kind == "adaptive":
            return (
                f"{opening} The logarithms of the rates had a normal prior, with shared effects of the source and "
                "the target state, around a common level that was estimated and centred a priori on "
                f"{TYPICAL_CHANGES} changes between a root and a tip."
            )
        prior = _PRIORS[self.rate_prior.kind].format(*self.rate_prior.arguments)
        unit = "millennium" if study.trees.dated else "unit of branch length"
        return f"{opening} Each rate, per {unit}, had {prior}."

    @property
    def _constraints(self) -> str:
        return CONSTRAINTS[self.constraint] + (" with further ties or zeros" if self.is_restricted else "")
