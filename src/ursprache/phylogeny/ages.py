"""How old families and clades are, in years."""

import math
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError


@dataclass(frozen=True)
class Age:
    """A normal distribution of years before the present, cut off below a tenth of its mean.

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

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        """Draw ``count`` ages."""
        means, deviations = np.broadcast_arrays(*self._parts())
        part = generator.integers(len(means), size=count)
        ages = np.zeros(count)
        while (low := ages < means[part] / 10).any():
            ages[low] = generator.normal(means[part[low]], deviations[part[low]])
        return ages

    def _parts(self) -> tuple[Floats, Floats]:
        means = np.array(self.mean, dtype=float, ndmin=1)
        return means, means / 12 if self.sd is None else np.array(self.sd, dtype=float, ndmin=1)


PUBLISHED = {
    "Afro-Asiatic": Age(12_500, 1_280),
    "Arawakan": Age(4_000, 510),
    "Athabaskan-Eyak-Tlingit": Age(8_530, 2_180),
    "Atlantic-Congo": Age(6_530, 1_670),
    "Austroasiatic": Age(6_000, 1_000),
    "Austronesian": Age(5_280, 270),
    "Cariban": Age(2_360, 600),
    "Central Sudanic": Age(5_110, 1_300),
    "Dravidian": Age(4_700, 850),
    "Hmong-Mien": Age(2_500, 51),
    "Indo-European": Age(6_470, 560),
    "Mande": Age(5_250, 1_340),
    "Mayan": Age(6_500, 1_280),
    "Nakh-Daghestanian": Age(3_910, 1_000),
    "Nilotic": Age(5_000, 1_280),
    "Nuclear Torricelli": Age(5_750, 1_470),
    "Nuclear Trans New Guinea": Age(10_000, 1_020),
    "Otomanguean": Age(6_200, 410),
    "Pama-Nyungan": Age(5_700, 650),
    "Quechuan": Age(1_150, 290),
    "Sepik": Age(4_830, 1_230),
    "Sino-Tibetan": Age(6_900, 1_300),
    "Tai-Kadai": Age(4_000, 510),
    "Tupian": Age(5_000, 1_280),
    "Turkic": Age(2_280, 170),
    "Uralic": Age(5_400, 1_070),
}
"""The largest families, as Bouckaert et al. (2022) date them for their global phylogeny."""


def draw_by_size(size: float, generator: np.random.Generator, count: int) -> Floats:
    """Draw ages for a family of ``size`` languages, by the regression of published ages on size."""
    return generator.lognormal(7.29 + 0.25 * math.log(size), 0.52, count)
