"""A numeric or categorical fact about languages, such as their number of speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Covariate:
    """A value for each language, which may explain a trait or its rates.

    Attributes:
        id: Its column, or its ID in the source.
        values: The number, or the position of the category in ``levels``. NaN is no value.
        levels: The categories. A numeric covariate has none.
        is_logarithmic: Whether ``values`` are the logarithms to base 10 of the numbers that were given.
    """

    id: str
    values: Floats
    levels: tuple[str, ...] = ()
    is_logarithmic: bool = False

    @property
    def has_value(self) -> Bools:
        """Which languages have a value."""
        return np.asarray(np.isfinite(self.values))

    def take(self, rows: Sequence[int] | Ints) -> "Covariate":
        """Return the values of the given languages, in the given order."""
        return replace(self, values=self.values[np.asarray(rows, dtype=np.int64)])
