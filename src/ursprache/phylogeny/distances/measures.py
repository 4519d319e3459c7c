"""The four distances of Maurits and Griffiths (2014) between the languages of one family."""

from collections.abc import Mapping, Sequence

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait
from ursprache.phylogeny.classification import lineages, shared_start
from ursprache.phylogeny.constants import Constants

PARTS = ("geographic", "genetic", "feature")
EARTH_RADIUS = 6371.0


def base_matrix(members: Languages, features: Sequence[Trait], method: str, constants: Constants) -> Floats:
    """Return a method's distances on the scale of the reference trees, where the largest is about 1.

    The combination includes the feature distance if there are ``features``.
    """
    if method == "geographic":
        matrix = constants.geographic(np.log(great_circle(members)))
    elif method == "genetic":
        matrix = constants.genetic(genetic(members, constants.alpha))
    elif method == "feature":
        matrix = constants.feature(weighted_hamming(features, constants.feature_weights))
    else:
        mix = constants.mix if features else constants.mix_without_features
        parts = zip(mix, PARTS, strict=False)
        matrix = np.sum(
            [weight * base_matrix(members, features, part, constants) for weight, part in parts], 0
        )
    np.fill_diagonal(matrix, 0)
    return matrix


def great_circle(members: Languages) -> Floats:
    """Return distances on the Earth, at least 1 km, as shares of the largest. Unknown ones are the mean."""
    points = members.points
    kilometres = np.maximum(EARTH_RADIUS * np.arccos(np.clip(points @ points.T, -1, 1)), 1)
    filled = _fill_with_mean(kilometres, 1)
    return np.asarray(filled / filled.max())


def genetic(members: Languages, alpha: float) -> Floats:
    """Sum ``alpha ** level`` over the levels at which two lineages differ, to the end of the shorter.

    Level 1 is the first that divides the languages.
    """
    rows = zip(lineages(members), members.glottocode, members.label, strict=True)
    paths = [(*lineage, f"\0{code or label}") for lineage, code, label in rows]
    start = len(shared_start(paths))
    distance = np.zeros((len(paths), len(paths)))
    for level in range(1, max(map(len, paths)) - start + 1):
        numbers: dict[tuple[str, ...], int] = {}
        clade = np.array([numbers.setdefault(path[: start + level], len(numbers)) for path in paths])
        has_level = np.array([len(path) >= start + level for path in paths])
        distance += alpha**level * ((clade[:, None] != clade) & has_level[:, None] & has_level)
    return distance


def hamming(feature: Trait) -> Floats:
    """Return 0 where two languages may agree, else 1. A pair without both values has the mean."""
    allowed = feature.allowed.astype(float)
    known = feature.has_value
    return _fill_with_mean(np.where(known[:, None] & known, allowed @ allowed.T == 0, np.nan), 0)


def weighted_hamming(features: Sequence[Trait], weights: Mapping[str, float]) -> Floats:
    """Average the features' distances by ``weights``, or equally if any feature lacks a weight."""
    shares = np.array([weights.get(feature.id, np.nan) for feature in features])
    shares = shares / shares.sum() if shares.sum() > 0 else np.full(len(features), 1 / len(features))
    return np.asarray(
        sum(share * hamming(trait) for share, trait in zip(shares, features, strict=True) if share)
    )


def _fill_with_mean(matrix: Floats, default: float) -> Floats:
    unknown = np.isnan(matrix)
    pairs = matrix[np.tril(~unknown, -1)]
    return np.where(unknown, pairs.mean() if pairs.size else default, matrix)
