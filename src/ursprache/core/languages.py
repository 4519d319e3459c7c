"""Languages and what is known of them apart from their traits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Languages:
    """A table with one row per language. Unknown text is empty, and an unknown coordinate is NaN.

    Attributes:
        label: The language as the user's data spells it. Unique.
        name: A name to show to people.
        glottocode: Several rows may share one.
        family: The family under which the language is reported. An isolate's is its own name.
        lineage: The names of the clades that hold the language, from the top-level family downwards, the
            language itself left out. It is Glottolog's, so its top need not equal ``family``.
        latitude, longitude: Degrees, the longitude from -180 to 180.
        years_ago: When the language was spoken; 0 for a living one.
        is_proto: Whether it is a proto-language, and so evidence about an ancestor. By default none is.
    """

    label: tuple[str, ...]
    name: tuple[str, ...]
    glottocode: tuple[str, ...]
    family: tuple[str, ...]
    lineage: tuple[tuple[str, ...], ...]
    latitude: Floats
    longitude: Floats
    years_ago: Floats
    is_proto: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))

    def __post_init__(self) -> None:
        if not len(self.is_proto):
            object.__setattr__(self, "is_proto", np.zeros(len(self), dtype=bool))

    def __len__(self) -> int:
        return len(self.label)

    def take(self, rows: Sequence[int] | Ints) -> "Languages":
        """Return the given rows, in the given order."""
        index = np.asarray(rows, dtype=np.int64)
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        for name, column in columns.items():
            is_array = isinstance(column, np.ndarray)
            columns[name] = column[index] if is_array else tuple(column[row] for row in index.tolist())
        return Languages(**columns)

    @staticmethod
    def join(tables: Sequence["Languages"]) -> "Languages":
        """Put tables one below the other."""
        columns: dict[str, Any] = {}
        for column in fields(Languages):
            pieces = [getattr(table, column.name) for table in tables]
            is_array = isinstance(pieces[0], np.ndarray)
            columns[column.name] = np.concatenate(pieces) if is_array else tuple(chain(*pieces))
        return Languages(**columns)

    def by_family(self) -> dict[str, Ints]:
        """Return the rows of each family: the largest family first, and ties by name."""
        rows: dict[str, list[int]] = {}
        for row, family in enumerate(self.family):
            rows.setdefault(family, []).append(row)
        return {
            name: np.array(rows[name]) for name in sorted(rows, key=lambda name: (-len(rows[name]), name))
        }

    @property
    def points(self) -> Floats:
        """Each language as a point on the unit sphere, with shape (languages, 3). NaN without coordinates."""
        return sphere_points(self.latitude, self.longitude)


def sphere_points(latitude: Floats, longitude: Floats) -> Floats:
    """Turn degrees into points on the unit sphere, along a new last axis."""
    north, east = np.radians(latitude), np.radians(longitude)
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)
