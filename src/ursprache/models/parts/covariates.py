"""Covariates that change a branch's speed, or favour some states as the targets of its changes.

A covariate ``x`` with the effect ``β`` multiplies a rate by ``exp(β x)``. What ``x`` was along a branch is uncertain
(:mod:`ursprache.models.past_values`), so the branch has the expected factor::

    1 − share + share × exp(β mean + β² variance / 2)

``share`` is the part of the branch on which the covariate holds, and ``mean`` and ``variance`` are those of ``x``
over that part. For a category, ``x`` is 1, and ``share`` is the part that the lineage is expected to have spent in it.
Fitting the trait to random draws of ``x`` would shrink the effect, since their noise is not what the trait felt.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.covariate import Covariate
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.jit import inline, jit, unsigned
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.core.words import fold, listing, split_names
from ursprache.kernels.steps import step
from ursprache.models.branches import Branches, branches_of, lower_ends
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.past_values import Inheritance, Lineages, fit_inheritance
from ursprache.models.places import millennia_per_unit, node_ages
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

EFFECT_SD = 1.0
"""Of the normal prior of a log factor: for a category, or for two standard deviations of a number (Gelman 2008)."""
MOST_LEVELS = 12
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(6)


class Term(NamedTuple):
    """A numeric covariate, or one category as against the commonest.

    Attributes:
        covariate: Its name in the study.
        level, reference: The two categories, if it has any.
        centre, unit: ``x`` is 0 at the ``centre`` of a numeric covariate, and 1 a ``unit`` above.
        inheritance: Of ``x``.
    """

    covariate: str
    level: str | None
    reference: str | None
    centre: float
    unit: float
    inheritance: Inheritance

    @property
    def label(self) -> str:
        """Its name among the parameters."""
        return self.covariate if self.level is None else f"{self.covariate}={self.level}"

    def values(self, study: Study) -> Floats:
        """Return each language's ``x``."""
        return (_numbers(study.covariates[self.covariate], self.level) - self.centre) / self.unit


def _numbers(covariate: Covariate, level: str | None) -> Floats:
    if level is None:
        return covariate.values
    return np.where(covariate.has_value, covariate.values == covariate.levels.index(level), np.nan)


def _terms(study: Study, words: Sequence[str]) -> tuple[Term, ...]:
    terms, names = [], {}
    for name in split_names(words, set(map(fold, study.covariates))):
        if name not in study.covariates:
            raise UrspracheError("This command takes no --rates-by or --states-by.")
        names[study.covariates[name].id] = name
    for key, name in names.items():
        covariate = study.covariates[name]
        if key in [trait.id for trait in study.traits]:
            raise UrspracheError(f"{key} is the trait, and so cannot explain its own rates.")
        if len(covariate.levels) > MOST_LEVELS:
            raise UrspracheError(
                f"{key} has {len(covariate.levels)} categories ({listing(covariate.levels, 3)}), and a covariate "
                f"may have {MOST_LEVELS}. Group them in the table."
            )
        known = covariate.values[covariate.has_value]
        levels: list[str | None] = [None]
        reference, centre, unit = None, float(known.mean()), 2 * float(known.std())
        if covariate.levels:
            reference, centre, unit = covariate.levels[np.bincount(known.astype(int)).argmax()], 0.0, 1.0
            levels = [level for level in covariate.levels if level != reference]
        for level in levels:
            inheritance = fit_inheritance(study.trees, (_numbers(covariate, level) - centre) / unit)
            terms.append(Term(name, level, reference, centre, unit, inheritance))
    return tuple(terms)


@dataclass(frozen=True, eq=False)
class Covariates(Part):
    """Terms for the speed and for the ``size`` states. They hold for the most ``recent`` years, or always."""

    stage = 43
    steers = True

    of_speed: tuple[Term, ...]
    of_states: tuple[Term, ...]
    size: int
    recent: float | None = None

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Covariates | None":
        if options.recent and not (options.covariates and study.trees.dated):
            raise UrspracheError("--recent needs dated trees, and columns in --rates-by or --states-by.")
        if not options.covariates:
            return None
        terms = _terms(study, options.rates_by), _terms(study, options.states_by)
        return cls(*terms, len(earlier.states), options.recent)

    def counts(self) -> Counts:
        return Counts(correlated=len(self.of_speed) + len(self.of_states) * self.size)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        parameters: dict[str, Dimensions] = {}
        if self.of_speed:
            parameters["speed_effect"] = {"speed_term": [term.label for term in self.of_speed]}
        if self.of_states:
            labels = [term.label for term in self.of_states]
            parameters["state_effect"] = {"state_term": labels, "target": modelled_trait(study).states}
        return parameters

    def exposures(self, study: Study, terms: Sequence[Term]) -> Floats:
        """Return the share, the mean and the variance, for each node of each forest and each term."""
        has_value, unit = np.append(modelled_trait(study).has_value, False), millennia_per_unit(study.trees)
        tables = []
        for forest in study.trees.forests:
            # A root counts as a very short branch.
            time, lineages = np.maximum(forest.time, 1e-9), Lineages(forest, unit)
            held = np.clip((self.recent or np.inf) / 1000 - node_ages(forest, study), 0, time)
            ends = lower_ends(forest.parent, has_value[forest.language])
            sums = (_sum_over_branch(forest, ends, lineages, study, term, time, held) for term in terms)
            tables.append(np.stack(list(sums), axis=1).astype(np.float32))
        return np.concatenate(tables)

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        branches, count = branches_of(space, self.size), len(self.of_speed)
        if self.of_speed:
            x = unknowns.correlated.view(slice(count), count, 1)
            effects = space.parameters["speed_effect"].view(slice(None), count, 1)
            exposures = space.once("speed terms", lambda: self.exposures(space.study, self.of_speed))
            target = branches.log_speed.view(slice(None), -1, 1)
            space.to_parameters.add(_set_effects, _reverse_effects, x, effects)
            space.to_inputs.add(_add_effects, _reverse_addition, exposures, effects, branches, target)
        if self.of_states:
            effects = space.parameters["state_effect"]
            x = unknowns.correlated.view(slice(count, None), *effects.value.shape)
            exposures = space.once("state terms", lambda: self.exposures(space.study, self.of_states))
            space.to_parameters.add(_set_effects, _reverse_effects, x, effects)
            space.to_inputs.add(
                _add_effects, _reverse_addition, exposures, effects, branches, branches.leaning
            )

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        monitored = {
            f"effect of {term.label} on speed": values["speed_effect"][..., number]
            for number, term in enumerate(self.of_speed)
        }
        for number, term in enumerate(self.of_states):
            for target, state in enumerate(modelled_trait(study).states):
                monitored[f"effect of {term.label} on {state}"] = values["state_effect"][..., number, target]
        return monitored

    def phrases(self, states: Sequence[str]) -> list[str]:
        kinds = {"speed": self.of_speed, "states": self.of_states}
        span = f" in the last {self.recent:,.0f} years" if self.recent else ""
        return [f"{kind} by {_names(terms)}{span}" for kind, terms in kinds.items() if terms]

    def sentence(self, study: Study) -> str:
        kinds = {"the speed of change": self.of_speed, "the state to which a branch changed": self.of_states}
        effects = ", and ".join(f"{kind} on {_names(terms)}" for kind, terms in kinds.items() if terms)
        span = f", for the last {self.recent:,.0f} years only" if self.recent else ""
        logarithmic = [name for name, covariate in study.covariates.items() if covariate.is_logarithmic]
        return (
            f"We let {effects.replace(' on ', ' depend log-linearly on ', 1)}{span}. "
            + (f"We took the logarithm of {' and '.join(logarithmic)}. " if logarithmic else "")
            + "Past and missing values of each covariate were inferred from an Ornstein–Uhlenbeck process with "
            "independent variation at the tips, fitted to that covariate, and each branch's rates were averaged over "
            "their uncertainty. Each effect had a standard normal prior, per category or per two standard deviations."
        )


def _names(terms: Sequence[Term]) -> str:
    return " and ".join(dict.fromkeys(term.covariate for term in terms))


def _sum_over_branch(
    forest: Forest, ends: Ints, lineages: Lineages, study: Study, term: Term, time: Floats, held: Floats
) -> Floats:
    """Return each node's share, mean and variance, given for how long before it the covariate ``held``."""
    means, variances = lineages.along_branches(
        term.values(study), term.inheritance, np.outer(_POINTS + 1, held / 2)
    )
    if term.level is not None:
        held, means, variances = held * (_WEIGHTS / 2 @ means.clip(0, 1)), np.ones(means.shape), 0 * variances
    moments = _WEIGHTS / 2 @ np.array([means, means**2 + variances])
    whole, part, total, squares = _accumulate(forest.parent, ends, np.vstack([time, held, held * moments]))
    mean, square = np.array([total, squares]) / np.where(part > 0, part, 1)
    return np.column_stack([part / whole, mean, np.maximum(square - mean**2, 0)])


@jit
def _accumulate(parent: Ints, ends: Ints, sums: Floats) -> Floats:
    """Add to each node's column those of the nodes above it on the same branch."""
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0 and ends[parent[node]] == ends[node]:
            for row in range(len(sums)):
                sums[row, node] += sums[row, parent[node]]
    return sums


@inline
def _log_factor(effect: float, share: float, mean: float, variance: float) -> tuple[float, float]:
    """Return the logarithm of the expected factor, and its derivative in the effect."""
    exponent, slope = effect * (mean + 0.5 * effect * variance), mean + effect * variance
    if share >= 1:
        return exponent, slope
    if share <= 0:
        return 0.0, 0.0
    exposed = share * math.exp(min(exponent, 100.0))
    return math.log(1 - share + exposed), slope * exposed / (1 - share + exposed)


@step
def _set_effects(x: Variable, effects: Variable) -> None:
    """Only differences between states matter, so a term's effects on them sum to zero."""
    terms, size = x.value.shape
    for term in range(terms):
        mean = x.value[term].sum() / size if size > 1 else 0.0
        for state in range(size):
            effects.value[term, state] = EFFECT_SD * (x.value[term, state] - mean)


@step
def _reverse_effects(x: Variable, effects: Variable) -> None:
    terms, size = x.value.shape
    for term in range(terms):
        mean = effects.gradient[term].sum() / size if size > 1 else 0.0
        for state in range(size):
            x.gradient[term, state] += EFFECT_SD * (effects.gradient[term, state] - mean)


@step
def _add_effects(exposures: Floats, effects: Variable, branches: Branches, target: Variable) -> None:
    terms, size = effects.value.shape
    for row in range(branches.used[0]):
        for term in range(terms):
            share, mean, variance = exposures[unsigned(branches.node[row]), term]
            for state in range(size):
                target.value[row, state] += _log_factor(effects.value[term, state], share, mean, variance)[0]


@step
def _reverse_addition(exposures: Floats, effects: Variable, branches: Branches, target: Variable) -> None:
    terms, size = effects.value.shape
    for row in range(branches.used[0]):
        for term in range(terms):
            share, mean, variance = exposures[unsigned(branches.node[row]), term]
            for state in range(size):
                slope = _log_factor(effects.value[term, state], share, mean, variance)[1]
                effects.gradient[term, state] += slope * target.gradient[row, state]
