"""The areas on which the field of contact is laid out. They are small where languages are dense."""

import numpy as np

from ursprache.core.arrays import Floats, Ints

LANGUAGES_PER_AREA = 12
MOST_AREAS = 160
BLENDED = 4
"""How many areas mix into the field at one place."""
SMOOTHED = 6
"""How many areas, itself among them, share in the random part of one area's field."""
EARTH_RADIUS = 6371.0


def separations(centres: Floats) -> Floats:
    """Return the kilometres along the chord between each two points on the unit sphere."""
    return np.asarray(EARTH_RADIUS * np.linalg.norm(centres[:, None] - centres, axis=2))


def matern(kilometres: Floats, field_range: float) -> Floats:
    """Return the Matérn 3/2 correlation at those distances."""
    scaled = np.sqrt(3) * kilometres / field_range
    return np.asarray((1 + scaled) * np.exp(-scaled))


def find_areas(points: Floats) -> Floats:
    """Return the centres of areas with similar numbers of languages, as points on the unit sphere.

    This is k-means, started by halving the most populous group along its longest axis, so it needs no seed.
    """
    points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)
    groups = [points]
    while len(groups) < min(len(points) // LANGUAGES_PER_AREA, MOST_AREAS):
        group = groups.pop(int(np.argmax([len(group) for group in groups])))
        along = group[:, group.var(axis=0).argmax()]
        groups += [group[along <= along.mean()], group[along > along.mean()]]
    centres = np.array([group.sum(axis=0) for group in groups])
    for _ in range(10):
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        # The old centre counts a little, so that an area that has lost its languages stays where it is.
        nearest, centres = (points @ centres.T).argmax(axis=1), centres * 1e-6
        np.add.at(centres, nearest, points)
    return np.asarray(centres / np.linalg.norm(centres, axis=1, keepdims=True))


def blend(points: Floats, centres: Floats, count: int = BLENDED) -> tuple[Ints, Floats]:
    """Return each point's nearest areas, and weights that sum to 1 and vary continuously over the globe.

    Points without coordinates belong to one further area, whose number is ``len(centres)``.
    """
    placed = np.asarray(np.isfinite(points).all(axis=1))
    squared = 2 - 2 * np.nan_to_num(points) @ centres.T
    squared = np.pad(squared, ((0, 0), (0, count + 1)), constant_values=5.0)
    order = np.argsort(squared, axis=1, kind="stable")[:, : count + 1]
    squared = np.take_along_axis(squared, order, axis=1)
    weights = (1 - squared[:, :-1] / (squared[:, -1:] + 1e-12)) ** 2 * (order[:, :-1] < len(centres))
    areas = np.where(placed[:, None], np.minimum(order[:, :-1], len(centres)), len(centres))
    return np.ascontiguousarray(areas), weights / weights.sum(axis=1, keepdims=True)


def smoothing(centres: Floats) -> tuple[Ints, Floats]:
    """Return each area's neighbours, and weights that turn white noise into a smooth field of variance 1."""
    neighbours, weights = blend(np.vstack([centres, np.full(3, np.nan)]), centres, SMOOTHED)
    weights[-1] = np.arange(SMOOTHED) == 0
    return neighbours, weights / np.linalg.norm(weights, axis=1, keepdims=True)
