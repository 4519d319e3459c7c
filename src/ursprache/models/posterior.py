"""The draws of a fitted model, with all that later questions need."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.model import Model, modelled_trait
from ursprache.models.parameters import Values, split_values, value_shapes
from ursprache.models.problem import Problem, group_of_language, new_problem
from ursprache.sampling.diagnostics import Diagnostics


class Evidence(NamedTuple):
    """The natural logarithm of the marginal likelihood, and its standard error."""

    log_marginal_likelihood: float
    error: float


@dataclass(frozen=True, eq=False)
class Posterior:
    """A model, its data and its draws. Every array of draws starts with the axes (chains, draws).

    Attributes:
        flat: The parameters, as :class:`Values` lays them out. Sampled ones have single precision.
        choices: The forest from which each tree was taken. Under equal weights chain ``c`` keeps to forest
            ``c`` modulo their number.
        statistics: ``log_likelihood``, and the sampler's own.
    """

    model: Model
    study: Study
    flat: Floats
    choices: Ints
    statistics: dict[str, Floats]
    diagnostics: Diagnostics
    evidence: Evidence | None = None

    @cached_property
    def trait(self) -> Trait:
        """The trait, or the pair of traits as one."""
        return modelled_trait(self.study)

    @cached_property
    def values(self) -> Values:
        """The parameters by name."""
        return name_values(self.model, self.study, self.flat)

    @cached_property
    def rates(self) -> Floats:
        """The overall rates, with shape (chains, draws, states, states)."""
        return overall_rates(self.model, self.study, self.values.rates)

    @cached_property
    def problem(self) -> Problem:
        """The model on the whole trees, for the messages at every node."""
        return new_problem(self.model, self.study, whole=True)

    @property
    def log_likelihood(self) -> float:
        """The posterior mean of the log-likelihood."""
        return float(self.statistics["log_likelihood"].mean())

    @property
    def targets(self) -> int:
        """The number of distributions that the chains pool: one per forest under equal weights, else one."""
        return len(self.study.trees) if self.model.tree_weights == "equal" else 1


def name_values(model: Model, study: Study, flat: Floats) -> Values:
    """Name the parameters along the last axis of ``flat``."""
    return split_values(flat, value_shapes(model, [len(trait.states) for trait in study.traits]))


def overall_rates(model: Model, study: Study, rates: Floats) -> Floats:
    """Reduce the groups' rate matrices to one: the common or universal one, or the mean of the separate ones.

    That mean weights each family by its number of languages with a value.
    """
    if model.sharing != "separate":
        return rates[..., 0, :, :].astype(float)
    sizes = np.bincount(group_of_language(model, study), modelled_trait(study).has_value, len(model.groups))
    return np.asarray(np.average(rates, axis=-3, weights=sizes))


def monitored(model: Model, study: Study, flat: Floats) -> tuple[list[str], Floats]:
    """Return the names and the draws, along the last axis, of the quantities by which convergence is judged."""
    values = name_values(model, study, flat)
    rates = overall_rates(model, study, values.rates)
    first = [
        np.argwhere(model.index == k)[0] for k in range(model.free_rates * (model.prior.kind != "fixed"))
    ]
    columns = {f"{model.states[i]} → {model.states[j]}": rates[..., i, j] for i, j in first}
    columns |= {f"speed of class {k + 1}": values.speeds[..., k] for k in range(model.classes - 1)}
    if model.classes > 1:
        columns["switching between classes"] = values.switch[..., 0]
    if model.sharing == "hierarchical":
        columns |= {
            "spread of family speeds": values.spread[..., 0],
            "spread of family rates": values.spread[..., 1],
        }
    if model.contact:
        names = [f" in {trait.id}" if len(study.traits) > 1 else "" for trait in study.traits]
        columns |= {f"share of contact{name}": values.share[..., k] for k, name in enumerate(names)}
    return list(columns), np.stack(list(columns.values()), axis=-1, dtype=float)
