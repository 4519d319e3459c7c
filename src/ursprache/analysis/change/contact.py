"""The field from which languages borrow."""

from collections.abc import Callable

import numpy as np

from ursprache.analysis.intervals import pooled
from ursprache.core.arrays import Floats
from ursprache.models.areas import blend
from ursprache.models.posterior import Posterior


def field_reader(posterior: Posterior, points: Floats) -> Callable[[Floats], list[Floats]]:
    """Return a function from draws of the areas' field to each trait's field, by draw, point and state."""
    areas, weights = blend(points, posterior.model.areas)
    edges = np.cumsum([len(trait.states) for trait in posterior.study.traits])

    def read(fields: Floats) -> list[Floats]:
        # With the draws last, each point copies whole rows.
        by_area = np.ascontiguousarray(fields.T).reshape(len(posterior.model.areas) + 1, -1)
        mixed = np.einsum("pa,pac->pc", weights.astype(fields.dtype), by_area[areas])
        return np.split(mixed.reshape(len(points), edges[-1], -1).transpose(2, 0, 1), edges[:-1], axis=-1)

    return read


def mean_field(posterior: Posterior, points: Floats) -> list[Floats]:
    """Return, for each trait, the probability of borrowing each state at ``points`` on the unit sphere."""
    mean = pooled(posterior.values.field).mean(axis=0, dtype=float, keepdims=True)
    return [field[0] for field in field_reader(posterior, points)(mean)]
