"""The fitted constants of the tree generators."""

import functools
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import resources
from typing import Any, NamedTuple

from ursprache.core.arrays import Floats
from ursprache.core.errors import choose


class Line(NamedTuple):
    """The map ``a + b d`` from a raw distance to the scale of the reference trees."""

    a: float
    b: float

    def __call__(self, distance: Floats) -> Floats:
        return self.a + self.b * distance


class Branching(NamedTuple):
    """The model of dated trees.

    Attributes:
        closeness: Two lineages of a polytomy join with odds of their distance to the power of minus this.
        scale, size, stem: Down a branch, 1 / age in millennia grows by ``scale`` times the growth of
            ``languages ** -size``, and on the branch above a named clade by ``stem × languages ** -size`` more.
        scatter: That growth is multiplied by a lognormal factor of median 1, with this standard deviation.
        family_scale, family_size, family_sd: The logarithm of the age of a top-level family is normal, with the
            mean ``family_scale + family_size × ln(languages)`` and this standard deviation.
    """

    closeness: float
    scale: float
    size: float
    stem: float
    scatter: float
    family_scale: float
    family_size: float
    family_sd: float


@dataclass(frozen=True)
class Constants:
    """The constants of the four distances, for one source of data.

    Attributes:
        geographic, genetic, feature: Each distance's scale.
        alpha: How much each level of the classification counts, relative to the one above.
        feature_weights: By trait ID. They sum to 1.
        mix: The weights of the geographic, genetic and feature distances in their combination.
        mix_without_features: The weights of the first two when they are combined alone.
    """

    geographic: Line
    genetic: Line
    feature: Line
    alpha: float
    feature_weights: Mapping[str, float]
    mix: tuple[float, ...]
    mix_without_features: tuple[float, ...]


def shipped_constants(name: str) -> Constants:
    """Return the constants that were fitted for ``paper``, ``wals`` or ``uriel``."""
    stored = _shipped()["distances"]
    return _parse(**stored[choose(name, stored, "set of constants")])


def shipped_branching() -> Branching:
    """Return the fitted model of dated trees."""
    return Branching(**_shipped()["branching"])


def to_json(distances: Mapping[str, Constants], branching: Branching) -> str:
    """Lay constants out as the package ships them, to four decimals."""
    whole = {
        "branching": branching._asdict(),
        "distances": {name: asdict(c) for name, c in distances.items()},
    }
    rounded = json.loads(json.dumps(whole), parse_float=lambda digits: round(float(digits), 4))
    return json.dumps(rounded, indent=1) + "\n"


@functools.cache
def _shipped() -> Any:
    return json.loads(resources.files("ursprache.phylogeny").joinpath("constants.json").read_bytes())


def _parse(alpha: float, feature_weights: Mapping[str, float], **lists: list[float]) -> Constants:
    geographic, genetic, feature = (Line(*lists[name]) for name in ("geographic", "genetic", "feature"))
    mixes = tuple(lists["mix"]), tuple(lists["mix_without_features"])
    return Constants(geographic, genetic, feature, alpha, dict(feature_weights), *mixes)
