"""Contact: a language shows its inherited state or, with the probability ``share``, one drawn from a field.

The field gives each area a distribution over the states, the softmax of ``base + scale × smooth noise``. With
``f`` as the blend of the nearest areas' distributions, a language's vector of evidence ``v`` becomes::

    (1 − share) v + share (f · v)

Where several traits are combined, each has its own share and field, and that map acts on its own state alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import inline, unsigned
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.lanes import accumulate, apply, load, multiply, scale, scale_add, store, total, zeros
from ursprache.kernels.steps import Constant, step
from ursprache.models.areas import BLENDED, blend, find_areas, smoothing
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.priors import exponential_quantile
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

SHARE_SCALE = 0.25
"""The prior of the share is Beta(1, 1/SHARE_SCALE), with mean 0.2."""
FIELD_SCALE = 2.0
"""The mean of the exponential prior of the field's standard deviation, in log odds."""
BASE_SD = 1.5


class _Field(NamedTuple):
    """One trait's field. ``x`` has the coordinates of the share, the scale and each base. ``smooth`` is scratch."""

    neighbours: Ints
    weights: Floats
    x: Variable
    noise: Variable
    smooth: Floats
    share: Variable
    first_column: int
    probabilities: Variable


class _Borrowing(NamedTuple):
    """One trait's map from the evidence ``before`` to that ``after``.

    Attributes:
        languages: Those that are mapped. ``areas`` and ``weights`` have a row for every language.
        may_borrow: For every language 1, but 0 for a proto-language, which has no neighbours today.
        column: For each combined state, the column of the field that has this trait's part of it.
        alike: A matrix with 1 where two combined states agree in all other traits.
        by_state: Scratch: each area's field, by combined state.
        borrowed: The backward step adds the probability that each language has borrowed, given all the data.
    """

    languages: Ints
    areas: Ints
    weights: Floats
    may_borrow: Floats
    column: Ints
    alike: Floats
    share: Variable
    field: Variable
    by_state: Variable
    before: Variable
    after: Variable
    borrowed: Floats


@dataclass(frozen=True, eq=False)
class Contact(Part):
    """Borrowing at the tips.

    Attributes:
        centres: Of the areas, as points on the unit sphere. One further area holds the languages without a place.
        sizes: The number of states of each trait.
    """

    stage = 60

    centres: Floats
    sizes: tuple[int, ...]

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Contact | None":
        points = study.languages.points[modelled_trait(study).has_value]
        placed = int(np.isfinite(points).all(axis=1).sum())
        if options.contact and not placed:
            raise UrspracheError(
                "--contact needs coordinates: give latitude and longitude columns, or Glottocodes."
            )
        sizes = tuple(len(trait.states) for trait in study.traits)
        return cls(find_areas(points), sizes) if options.contact else None

    @property
    def cells(self) -> int:
        """The field's size: an entry for each area, and within that for each trait's states."""
        return (len(self.centres) + 1) * sum(self.sizes)

    def counts(self) -> Counts:
        return Counts(correlated=2 * len(self.sizes) + sum(self.sizes), independent=self.cells)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        return {"contact_share": {"trait": len(self.sizes)}, "contact_field": {"cell": self.cells}}

    def mean_field(self, values: Values, points: Floats) -> list[Floats]:
        """Return, for each trait, the mean probability of borrowing each state at ``points`` on the unit sphere."""
        field = (
            values["contact_field"]
            .reshape(-1, len(self.centres) + 1, sum(self.sizes))
            .mean(axis=0, dtype=float)
        )
        areas, weights = blend(points, self.centres)
        return np.hsplit(np.einsum("pa,pas->ps", weights, field[areas]), np.cumsum(self.sizes)[:-1])

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        study, size, areas = space.study, len(model.states), len(self.centres) + 1
        neighbours = space.once("smoothing", lambda: smoothing(self.centres))
        nearest = space.once("blend", lambda: blend(study.languages.points, self.centres))
        languages = np.flatnonzero(modelled_trait(study).has_value | space.for_questions)
        field = space.parameters["contact_field"].view(slice(None), areas, -1)
        state_by_trait = np.array(np.unravel_index(np.arange(size), self.sizes))
        for number, (trait, states) in enumerate(zip(study.traits, self.sizes, strict=True)):
            column, share = (
                sum(self.sizes[:number]),
                space.parameters["contact_share"].view(slice(number, number + 1)),
            )
            x = unknowns.correlated.view(slice(column + 2 * number, column + 2 * number + states + 2))
            noise = unknowns.independent.view(slice(areas * column, areas * (column + states)), areas, states)
            arrays = _Field(*neighbours, x, noise, np.zeros((areas, states)), share, column, field)
            space.to_parameters.add(_set_field, _reverse_field, arrays)

            others, before = np.delete(state_by_trait, number, axis=0), space.inputs["evidence"]
            space.inputs["evidence"] = space.vectors(before.value[:, :size])
            space.sums[f"borrowed {trait.id}"] = borrowed = np.zeros(len(study.languages))
            borrowing = _Borrowing(
                languages,
                *nearest,
                may_borrow=1.0 * ~study.languages.is_proto,
                column=column + state_by_trait[number],
                alike=space.vectors(
                    1.0 * (others[:, :, None] == others[:, None]).all(axis=0), varies=False
                ).value,
                share=share,
                field=field,
                by_state=space.vectors(np.zeros((areas, size))),
                before=before,
                after=space.inputs["evidence"],
                borrowed=borrowed,
            )
            space.to_inputs.add(_borrow, _reverse_borrowing, Constant(size), borrowing)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        names = [f" in {trait.id}" if len(study.traits) > 1 else "" for trait in study.traits]
        return {f"share of contact{name}": values["contact_share"][..., k] for k, name in enumerate(names)}

    def phrases(self, states: Sequence[str]) -> list[str]:
        return ["contact"]

    def sentence(self, study: Study) -> str:
        return (
            "To allow for contact, a language showed either its inherited state or, with an estimated probability, "
            "one drawn from a smooth geographic field that all families share."
        )


@step
def _set_field(field: _Field) -> None:
    x, (areas, states) = field.x.value, field.smooth.shape
    field.share.value[0] = -math.expm1(-SHARE_SCALE * exponential_quantile(x[0])[0])
    spread = FIELD_SCALE * exponential_quantile(x[1])[0]
    for area in range(areas):
        probabilities, all_odds = field.probabilities.value[area, field.first_column :], 0.0
        for state in range(states):
            smooth = 0.0
            for k in range(field.neighbours.shape[1]):
                smooth += (
                    field.weights[area, k] * field.noise.value[unsigned(field.neighbours[area, k]), state]
                )
            field.smooth[area, state] = smooth
            probabilities[state] = odds = math.exp(BASE_SD * x[2 + state] + spread * smooth)
            all_odds += odds
        for state in range(states):
            probabilities[state] /= all_odds


@step
def _reverse_field(field: _Field) -> None:
    x, (areas, states) = field.x, field.smooth.shape
    value, slope = exponential_quantile(x.value[0])
    x.gradient[0] += field.share.gradient[0] * SHARE_SCALE * slope * math.exp(-SHARE_SCALE * value)
    value, slope = exponential_quantile(x.value[1])
    for area in range(areas):
        probabilities = field.probabilities.value[area, field.first_column :]
        gradient, mean = field.probabilities.gradient[area, field.first_column :], 0.0
        for state in range(states):
            mean += probabilities[state] * gradient[state]
        for state in range(states):
            in_log_odds = probabilities[state] * (gradient[state] - mean)
            x.gradient[2 + state] += BASE_SD * in_log_odds
            x.gradient[1] += FIELD_SCALE * slope * field.smooth[area, state] * in_log_odds
            for k in range(field.neighbours.shape[1]):
                weight = FIELD_SCALE * value * field.weights[area, k]
                field.noise.gradient[unsigned(field.neighbours[area, k]), state] += weight * in_log_odds


@inline
def _field_at(size: int, arrays: _Borrowing, language: int) -> Any:
    result = zeros(size)
    for k in range(BLENDED):
        area = load(size, arrays.by_state.value, arrays.areas[unsigned(language), k])
        result = scale_add(area, arrays.weights[unsigned(language), k], result)
    return result


@step
def _borrow(size: int, arrays: _Borrowing) -> None:
    for area in range(len(arrays.field.value)):
        for state in range(size):
            arrays.by_state.value[area, state] = arrays.field.value[area, unsigned(arrays.column[state])]
    for language in arrays.languages:
        share = arrays.share.value[0] * arrays.may_borrow[unsigned(language)]
        evidence = load(size, arrays.before.value, language + 1)
        borrowed = apply(arrays.alike, 0, multiply(_field_at(size, arrays, language), evidence))
        store(arrays.after.value, language + 1, scale_add(evidence, 1 - share, scale(borrowed, share)))


@step
def _reverse_borrowing(size: int, arrays: _Borrowing) -> None:
    in_share = zeros(size)
    for language in arrays.languages:
        may_borrow = arrays.may_borrow[unsigned(language)]
        share = arrays.share.value[0] * may_borrow
        evidence = load(size, arrays.before.value, language + 1)
        gradient = load(size, arrays.after.gradient, language + 1)
        summed = apply(arrays.alike, 0, gradient)
        if_borrowed = multiply(summed, _field_at(size, arrays, language))
        in_share = scale_add(multiply(scale_add(gradient, -1.0, if_borrowed), evidence), may_borrow, in_share)
        in_field = scale(multiply(summed, evidence), share)
        for k in range(BLENDED):
            weight = arrays.weights[unsigned(language), k]
            accumulate(arrays.by_state.gradient, arrays.areas[unsigned(language), k], scale(in_field, weight))
        if len(arrays.before.gradient):
            accumulate(
                arrays.before.gradient,
                language + 1,
                scale_add(gradient, 1 - share, scale(if_borrowed, share)),
            )
            arrays.borrowed[language] += share * total(multiply(if_borrowed, evidence))
    arrays.share.gradient[0] += total(in_share)
    for area in range(len(arrays.field.value)):
        for state in range(size):
            arrays.field.gradient[area, unsigned(arrays.column[state])] += arrays.by_state.gradient[
                area, state
            ]
