"""Contact along the branches: a field over the globe steers where each branch changes to.

A branch whose lower end has the age ``t`` and lies in the area ``a`` leans to state ``j`` by
``exp(−t / FADING) × σ × f[a, j]``. Each state's field ``f`` is normal, with a Matérn 3/2 covariance between the
centres of the areas, less its mean over them: so the rates are those of an average place. What a subgroup takes
from its area, its daughters inherit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import unsigned
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.lanes import accumulate, load, scale
from ursprache.kernels.steps import Constant, step
from ursprache.models.areas import find_areas, matern, separations
from ursprache.models.branches import Branches, branches_of
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.parts.sharing import defaults_to_rich
from ursprache.models.places import millennia_per_unit, node_ages, node_places
from ursprache.models.priors import exponential_quantile
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

FEWEST_PLACED = 50
"""With fewer languages that have a value and coordinates, the default model has no area."""
RANGE = 1000.0
"""In kilometres."""
FADING = 3.0
"""In millennia. Today's map says little about the distant past."""
FIELD_SCALE = 2.0
"""The mean of the exponential prior of σ, in log odds."""


class _Field(NamedTuple):
    """``basis @ noise`` has the field's covariance. ``padded`` is scratch for the noise, or for its gradient."""

    basis: Floats
    x: Variable
    noise: Variable
    padded: Floats
    unscaled: Floats
    spread: Variable
    field: Variable


@dataclass(frozen=True, eq=False)
class Area(Part):
    """``centres`` are the areas, on the unit sphere. ``size`` counts states, and ``kilometres`` is the range."""

    stage = 42
    steers = True

    centres: Floats
    size: int
    kilometres: float = RANGE
    fading: float = FADING

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Area | None":
        points = study.languages.points[modelled_trait(study).has_value]
        placed = int(np.isfinite(points).all(axis=1).sum())
        if options.area and not placed:
            raise UrspracheError(
                "--area needs coordinates: give latitude and longitude columns, or Glottocodes."
            )
        is_open = options.area is None and options.contact is None
        is_default = is_open and placed >= FEWEST_PLACED and defaults_to_rich(options, study, earlier)
        return (
            cls(find_areas(points), len(earlier.states), RANGE, FADING)
            if options.area or is_default
            else None
        )

    def counts(self) -> Counts:
        return Counts(correlated=1, independent=len(self.centres) * self.size)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        field: Dimensions = {"area": len(self.centres), "target": modelled_trait(study).states}
        return {"area_spread": {"field": 1}, "area_field": field}

    def area_of(self, points: Floats) -> Ints:
        """Return the area of each point on the unit sphere: that of the nearest centre."""
        return np.asarray((np.nan_to_num(points) @ self.centres.T).argmax(axis=1))

    def locate_nodes(self, study: Study) -> tuple[Ints, Floats]:
        """Return the area of every node of every forest, and how much of the field is left at its age."""
        areas, fades, unit = [], [], millennia_per_unit(study.trees)
        for forest in study.trees.forests:
            places, ages = node_places(forest, study.languages.points), node_ages(forest, study)
            areas.append(self.area_of(places).astype(np.int16))
            fades.append(
                np.where(np.isfinite(places[:, 0]), np.exp(-unit * ages / self.fading), 0).astype(np.float32)
            )
        return np.concatenate(areas), np.concatenate(fades)

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        def square_root() -> Floats:
            centring = np.eye(len(self.centres)) - 1 / len(self.centres)
            variances, axes = np.linalg.eigh(
                centring @ matern(separations(self.centres), self.kilometres) @ centring
            )
            return np.ascontiguousarray(axes * np.sqrt(np.maximum(variances, 0)))

        size, empty = Constant(self.size), np.zeros((len(self.centres), self.size))
        arrays = _Field(
            basis=space.once("area basis", square_root),
            x=unknowns.correlated,
            noise=unknowns.independent.view(slice(None), *empty.shape),
            padded=space.vectors(empty, varies=False).value,
            unscaled=space.vectors(empty, varies=False).value,
            spread=space.parameters["area_spread"],
            field=space.parameters["area_field"],
        )
        space.to_parameters.add(_set_field, _reverse_field, size, arrays)
        areas, fades = space.once("areas of nodes", lambda: self.locate_nodes(space.study))
        arguments = size, areas, fades, arrays.field, space.vectors(empty), branches_of(space, self.size)
        space.to_inputs.add(_lean, _reverse_leaning, *arguments)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        return {"spread of the areal field": values["area_spread"][..., 0]}

    def phrases(self, states: Sequence[str]) -> list[str]:
        return ["an areal field"]

    def sentence(self, study: Study) -> str:
        return (
            "To allow for contact, a geographic field of estimated strength (Matérn 3/2, with a range of "
            f"{self.kilometres:,.0f} km) steered the state to which each branch changed. Ancestors were placed by "
            f"Brownian motion on the globe, and the field faded with their age on a scale of "
            f"{self.fading * 1000:,.0f} years."
        )


@step
def _set_field(size: int, arrays: _Field) -> None:
    arrays.spread.value[0] = spread = FIELD_SCALE * exponential_quantile(arrays.x.value[0])[0]
    areas = len(arrays.basis)
    for area, state in np.ndindex(areas, size):
        arrays.padded[area, state] = arrays.noise.value[area, state]
        arrays.unscaled[area, state] = 0.0
    for axis in range(areas):
        noise = load(size, arrays.padded, axis)
        for area in range(areas):
            accumulate(arrays.unscaled, area, scale(noise, arrays.basis[area, axis]))
    for area, state in np.ndindex(areas, size):
        arrays.field.value[area, state] = spread * arrays.unscaled[area, state]


@step
def _reverse_field(size: int, arrays: _Field) -> None:
    areas, in_spread = len(arrays.basis), 0.0
    for area, state in np.ndindex(areas, size):
        in_spread += float(arrays.field.gradient[area, state] * arrays.unscaled[area, state])
        arrays.unscaled[area, state] = arrays.spread.value[0] * arrays.field.gradient[area, state]
        arrays.padded[area, state] = 0.0
    arrays.x.gradient[0] += FIELD_SCALE * exponential_quantile(arrays.x.value[0])[1] * in_spread
    for area in range(areas):
        gradient = load(size, arrays.unscaled, area)
        for axis in range(areas):
            accumulate(arrays.padded, axis, scale(gradient, arrays.basis[area, axis]))
    for area, state in np.ndindex(areas, size):
        arrays.noise.gradient[area, state] += arrays.padded[area, state]


@step
def _lean(
    size: int, areas: Ints, fades: Floats, field: Variable, padded: Variable, branches: Branches
) -> None:
    for area, state in np.ndindex(len(field.value), size):
        padded.value[area, state] = field.value[area, state]
    for row in range(branches.used[0]):
        node = unsigned(branches.node[row])
        accumulate(branches.leaning.value, row, scale(load(size, padded.value, areas[node]), fades[node]))


@step
def _reverse_leaning(
    size: int, areas: Ints, fades: Floats, field: Variable, padded: Variable, branches: Branches
) -> None:
    for row in range(branches.used[0]):
        node = unsigned(branches.node[row])
        accumulate(
            padded.gradient, areas[node], scale(load(size, branches.leaning.gradient, row), fades[node])
        )
    for area, state in np.ndindex(len(field.value), size):
        field.gradient[area, state] += padded.gradient[area, state]
