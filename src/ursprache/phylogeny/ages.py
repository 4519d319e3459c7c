"""How old families and clades are, in years."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.history import shipped_rows

GLOBAL_TREE = "Bouckaert et al. 2022 (global tree)"
"""The weakest source of the shipped ages, to which the model is not fitted."""


@dataclass(frozen=True)
class Age:
    """An age that the caller gives: a normal distribution of years, reflected at a tenth of its mean.

    Attributes:
        mean: The centre, or several that are equally likely, as rival hypotheses are.
        sd: The standard deviation, or one for each mean. By default a twelfth of the mean, so that an age is
            rarely off by more than a quarter. 0 fixes the age.
    """

    mean: float | tuple[float, ...]
    sd: float | tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        means, deviations = self._parts()
        if len(means) == 0 or len(deviations) not in (1, len(means)):
            raise UrspracheError("An age needs a mean, and one standard deviation for all means or for each.")
        if not (np.isfinite([*means, *deviations]).all() and means.min() > 0 and deviations.min() >= 0):
            raise UrspracheError(
                "An age needs a mean above 0 years and a standard deviation of 0 or more, "
                f"not {self.mean} and {self.sd}."
            )

    @property
    def median(self) -> float:
        """The middle of the means."""
        return float(np.median(self.mean))

    @property
    def spread(self) -> float:
        """The standard deviation as a share of the age."""
        return float(self._parts()[1].mean() / self.median)

    def draw(self, generator: np.random.Generator, count: int, scores: Floats | None = None) -> Floats:
        """Draw ``count`` ages, at the given standard normal ``scores`` if there are any."""
        means, deviations = np.broadcast_arrays(*self._parts())
        part = generator.integers(len(means), size=count)
        scores = generator.standard_normal(count) if scores is None else scores
        return np.asarray(means[part] / 10 + np.abs(0.9 * means[part] + deviations[part] * scores))

    def _parts(self) -> tuple[Floats, Floats]:
        means = np.array(self.mean, dtype=float, ndmin=1)
        return means, means / 12 if self.sd is None else np.array(self.sd, dtype=float, ndmin=1)


class Estimate(NamedTuple):
    """An age from the shipped tables, with its 95% range. It is lognormal on either side of the median."""

    median: float
    low: float
    high: float
    source: str = ""

    @property
    def spread(self) -> float:
        """The standard deviation of the logarithm, averaged over both sides."""
        return float(np.log(self.high / self.low) / (2 * 1.96))

    def at(self, scores: Floats) -> Floats:
        """Return the ages at standard normal ``scores``."""
        ratio = np.where(scores > 0, self.high / self.median, self.median / self.low)
        return np.asarray(self.median * ratio ** (scores / 1.96))


@functools.lru_cache(maxsize=2)
def known_ages(glottolog: Glottolog) -> Mapping[str, Estimate]:
    """Return the shipped ages, by the name that each clade has in ``glottolog``."""
    ages = {}
    for row in shipped_rows("phylogeny/known/published.csv") + shipped_rows("phylogeny/known/recorded.csv"):
        name = row["name"]
        if name not in glottolog.sizes and row["glottocode"] in glottolog.languoids:
            name = glottolog.languoids[row["glottocode"]].name
        ages[name] = Estimate(float(row["age"]), float(row["low"]), float(row["high"]), row["source"])
    return ages
