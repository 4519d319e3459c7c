"""How families share their rates. It turns the input ``free rates`` into ``rates``, a matrix for each group."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import choose
from ursprache.core.forest import Forest
from ursprache.core.jit import inline
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.steps import step
from ursprache.models.groups import OTHERS, family_sizes, group_of_language, group_of_node, separate_groups
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.parts.rates import Rates
from ursprache.models.priors import exponential_quantile
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

FEWEST_FAMILIES = 3
"""With fewer families of two or more languages, the default model has common rates and no area."""
DETAILED_SIZE, FEWEST_DETAILED = 10, 12
"""Families of this size, and so many of the largest, differ in each rate. The others differ in speed alone."""
SPREAD_SCALE = 0.7
"""The mean of the exponential prior of how much families differ in all, as a standard deviation of log rates."""
SPLIT_SD = 1.0
"""The standard deviation of the log odds of the share of that variance which lies in their overall speed."""


def defaults_to_rich(options: ModelOptions, study: Study, model: Model) -> bool:
    """Tell whether the default has family speeds and an areal field.

    The field could stand in for a change that is switched off, and family speeds for hidden classes.
    """
    is_plain = model[Rates].rate_prior.kind == "adaptive" and not options.jump and options.hidden == 1
    return is_plain and len(family_sizes(study)) >= FEWEST_FAMILIES


class _Scatter(NamedTuple):
    """The arrays of :class:`HierarchicalRates`. ``factors`` is scratch: each group's ratios to the universal rates."""

    rate_number: Ints
    universal: Variable
    spread: Variable
    speeds: Variable
    deviations: Variable
    factors: Floats
    rates: Variable


@dataclass(frozen=True, eq=False)
class Sharing(Part):
    """Common rates. The parameter ``rate`` is the overall matrix under every kind of sharing.

    Attributes:
        groups: The families that have a matrix of their own, after ``OTHERS`` if that has one.
    """

    stage = 30
    kind: ClassVar[str] = "common"
    _phrase: ClassVar[str] = "common to all families"
    _sentence: ClassVar[str] = "All families shared one set of rates."

    groups: tuple[str, ...] = (OTHERS,)

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Sharing":
        default = "speeds" if defaults_to_rich(options, study, earlier) else "common"
        kind = choose(options.sharing or default, ("common", "speeds", "hierarchical", "separate"), "sharing")
        if kind in ("common", "separate"):
            return Sharing() if kind == "common" else SeparateRates(separate_groups(study))
        sizes = family_sizes(study)
        if kind == "speeds":
            return FamilySpeeds((OTHERS, *sizes), 0, earlier[Rates].free)
        detailed = max(
            sum(size >= DETAILED_SIZE for size in sizes.values()), min(len(sizes), FEWEST_DETAILED)
        )
        return HierarchicalRates((OTHERS, *sizes), detailed, earlier[Rates].free)

    @property
    def distinct(self) -> int:
        """The matrices from this one on are multiples of the first."""
        return len(self.groups)

    def matrices(self, values: Values) -> Floats:
        """Return each group's matrix, along the third axis from the end."""
        return values["rate"][..., None, :, :] if self.kind == "common" else values["family_rate"]

    def matrix_of_node(self, forest: Forest, language_group: Ints) -> Ints:
        """Return the matrix of the branch above each node, or the one that gives a root its prior."""
        group = group_of_node(forest, language_group)
        return group if self.kind == "separate" else np.where(forest.parent >= 0, group, 0)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        changes = dict.fromkeys(("source", "target"), modelled_trait(study).states)
        return {"rate": changes} | (
            {} if self.kind == "common" else {"family_rate": {"family": self.groups} | changes}
        )

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        index = model[Rates].index
        space.inputs["rates"] = overall = space.parameters["rate"].view(slice(None), 1, *index.shape)
        space.to_parameters.add(_fill_matrices, _reverse_matrices, index, space.inputs["free rates"], overall)

    def phrases(self, states: Sequence[str]) -> list[str]:
        return [self._phrase]

    def sentence(self, study: Study) -> str:
        return self._sentence if len(set(study.languages.family)) > 1 else ""


@dataclass(frozen=True, eq=False)
class SeparateRates(Sharing):
    """Each family has rates of its own. The overall ones are their mean, weighted by languages with a value."""

    kind = "separate"
    _phrase = "separate for each family"
    _sentence = "Each family had its own set of rates."

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        study, index = space.study, model[Rates].index
        space.inputs["rates"] = rates = space.parameters["family_rate"]
        space.to_parameters.add(_fill_matrices, _reverse_matrices, index, space.inputs["free rates"], rates)
        sizes = np.bincount(
            group_of_language(self.groups, study), modelled_trait(study).has_value, len(self.groups)
        )
        space.to_parameters.forward.append(
            _average(sizes / sizes.sum(), rates.value, space.parameters["rate"].value)
        )


@dataclass(frozen=True, eq=False)
class HierarchicalRates(Sharing):
    """Families scatter around universal rates, which ``OTHERS`` and the roots have. With standard normal z::

        ln(rate k of family f) = ln(universal rate k) + σ_speed z[f] + σ_rate z[f, k]

    Attributes:
        detailed: So many of the largest families have the last term.
    """

    kind = "hierarchical"
    _phrase = "varying between families around universal rates"
    _sentence = "Each family's rates scattered lognormally around universal rates, by an estimated amount."

    detailed: int = 0
    free_rates: int = 0

    @property
    def distinct(self) -> int:
        return 1 + self.detailed

    def counts(self) -> Counts:
        return Counts(correlated=2, independent=len(self.groups) - 1 + self.detailed * self.free_rates)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        return super().parameters(study) | {"family_spread": {"spread": ("speeds", "rates")}}

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        super().connect(space, unknowns, model)
        families, spread, z = len(self.groups) - 1, space.parameters["family_spread"], unknowns.independent
        space.to_parameters.add(_set_spread, _reverse_spread, unknowns.correlated, spread)
        space.inputs["rates"] = rates = space.parameters["family_rate"]
        speeds, deviations = (
            z.view(slice(families)),
            z.view(slice(families, None), self.detailed, self.free_rates),
        )
        factors = np.ones((len(self.groups), self.free_rates))
        arrays = _Scatter(
            model[Rates].index, space.parameters["rate"], spread, speeds, deviations, factors, rates
        )
        space.to_parameters.add(_scatter, _reverse_scatter, arrays)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        spread = values["family_spread"]
        return {"spread of family speeds": spread[..., 0], "spread of family rates": spread[..., 1]}


@dataclass(frozen=True, eq=False)
class FamilySpeeds(HierarchicalRates):
    """The same without the last term: families differ only in how fast they change."""

    kind = "speeds"
    _phrase = "a speed for each family"
    _sentence = (
        "All families shared one set of rates, multiplied by a speed that scattered lognormally between them."
    )

    def counts(self) -> Counts:
        return Counts(correlated=1, independent=len(self.groups) - 1)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        return {"spread of family speeds": values["family_spread"][..., 0]}


@step
def _fill_matrices(index: Ints, free: Variable, rates: Variable) -> None:
    for matrix, source, target in np.ndindex(rates.value.shape):
        if index[source, target] >= 0:
            rates.value[matrix, source, target] = free.value[matrix, index[source, target]]


@step
def _reverse_matrices(index: Ints, free: Variable, rates: Variable) -> None:
    for matrix, source, target in np.ndindex(rates.value.shape):
        if index[source, target] >= 0:
            free.gradient[matrix, index[source, target]] += rates.gradient[matrix, source, target]


@step
def _average(weights: Floats, rates: Floats, mean: Floats) -> None:
    for source, target in np.ndindex(mean.shape):
        mean[source, target] = 0.0
        for matrix in range(len(rates)):
            mean[source, target] += weights[matrix] * rates[matrix, source, target]


@inline
def _speed_share(x: Floats) -> float:
    return 1 / (1 + math.exp(-SPLIT_SD * x[1])) if len(x) > 1 else 1.0


@step
def _set_spread(x: Variable, spread: Variable) -> None:
    """Split an exponential total between σ_speed and σ_rate, so that their squares sum to its square."""
    total = SPREAD_SCALE * exponential_quantile(x.value[0])[0]
    share = _speed_share(x.value)
    spread.value[0], spread.value[1] = total * math.sqrt(share), total * math.sqrt(1 - share)


@step
def _reverse_spread(x: Variable, spread: Variable) -> None:
    in_log_speed, in_log_rate = spread.gradient[0] * spread.value[0], spread.gradient[1] * spread.value[1]
    total, slope = exponential_quantile(x.value[0])
    share = _speed_share(x.value)
    x.gradient[0] += (in_log_speed + in_log_rate) * slope / (total + 1e-300)
    if len(x.value) > 1:
        x.gradient[1] += SPLIT_SD / 2 * (in_log_speed * (1 - share) - in_log_rate * share)


@step
def _scatter(arrays: _Scatter) -> None:
    index, universal, spread, speeds, deviations, factors, rates = arrays
    for family in range(len(speeds.value)):
        speed = math.exp(spread.value[0] * speeds.value[family])
        for k in range(factors.shape[1]):
            factors[family + 1, k] = speed
            if family < len(deviations.value):
                factors[family + 1, k] *= math.exp(spread.value[1] * deviations.value[family, k])
    for source, target in np.ndindex(index.shape):
        k = int(index[source, target])
        if k >= 0:
            for group in range(len(factors)):
                rates.value[group, source, target] = universal.value[source, target] * factors[group, k]


@step
def _reverse_scatter(arrays: _Scatter) -> None:
    index, universal, spread, speeds, deviations, factors, rates = arrays
    in_speed_spread, in_rate_spread = 0.0, 0.0
    for source, target in np.ndindex(index.shape):
        k = int(index[source, target])
        if k < 0:
            continue
        in_universal = rates.gradient[0, source, target]
        for family in range(len(speeds.value)):
            in_universal += rates.gradient[family + 1, source, target] * factors[family + 1, k]
            in_log_rate = rates.gradient[family + 1, source, target] * rates.value[family + 1, source, target]
            speeds.gradient[family] += in_log_rate * spread.value[0]
            in_speed_spread += in_log_rate * speeds.value[family]
            if family < len(deviations.value):
                deviations.gradient[family, k] += in_log_rate * spread.value[1]
                in_rate_spread += in_log_rate * deviations.value[family, k]
        universal.gradient[source, target] += in_universal
    spread.gradient[0] += in_speed_spread
    spread.gradient[1] += in_rate_spread
