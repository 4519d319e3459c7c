"""The options of ``calibrate``."""

from dataclasses import field
from typing import Annotated, Any

from ursprache.core.parsing import Location, Options, Texts, number, one_of

_SOURCES: Any = ("paper", "wals", "uriel")


class CalibrateCommand(Options):
    """Fit the constants of the tree generators to two published phylogenies.

    Example: ursprache calibrate --shipped

    Attributes:
        sources: The data to fit the distances for. paper is WALS 2011 with the paper's α, features and mix.
        shipped: Fit nothing, and only score the constants that the package ships.
        seed: For the search among features and the simulated trees.
        out: A folder for constants.json and correlations.csv.
        overwrite: Replace the calibration that the folder already holds.
    """

    sources: Annotated[Texts, one_of("source", *_SOURCES)] = field(default=_SOURCES, kw_only=False)
    shipped: bool = False
    seed: Annotated[int, number(0)] = 0
    out: Location | None = None
    overwrite: bool = False
