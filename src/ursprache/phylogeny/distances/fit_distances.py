"""Fitting the constants of the distances to reference phylogenies, as Maurits and Griffiths (2014) did."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize, nnls

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait
from ursprache.phylogeny.comparison import correlation, pairs
from ursprache.phylogeny.constants import Constants, Line
from ursprache.phylogeny.distances.measures import (
    PARTS,
    base_matrix,
    genetic,
    great_circle,
    hamming,
    weighted_hamming,
)

ALPHAS = np.arange(10, 100) / 100
SHIFTS, STRETCHES = np.linspace(-0.12, 0.12, 25), np.linspace(-0.6, 0.6, 13)
CANDIDATES = 25
SEARCH_STEPS = 4000


@dataclass(frozen=True, eq=False)
class Reference:
    """The languages that a source of data shares with a published tree.

    Attributes:
        languages: All of one family.
        features: Their traits. All references of one fit have the same traits in the same order.
        distances: The path along the tree between each pair, as a share of the longest.
        meeting: The node at which each pair meets.
    """

    languages: Languages
    features: tuple[Trait, ...]
    distances: Floats
    meeting: Ints

    def weighted(self, weights: Mapping[str, float]) -> tuple[Trait, ...]:
        """Return the features that have a weight."""
        return tuple(feature for feature in self.features if feature.id in weights)


def fit_constants(
    references: Sequence[Reference], seed: int, *, alpha: float | None = None, features: Sequence[str] = ()
) -> Constants:
    """Fit the constants, with each reference counting equally. A given ``alpha`` or ``features`` is kept."""
    targets = [reference.distances for reference in references]
    geographic = fit_line([np.log(pairs(great_circle(one.languages))) for one in references], targets)
    alpha = alpha or _best_alpha(references)
    lineal = fit_line([pairs(genetic(one.languages, alpha)) for one in references], targets)
    weights = _weigh_features(references, features, np.random.default_rng(seed))
    references = [replace(one, features=one.weighted(weights)) for one in references]
    feature = fit_line([pairs(weighted_hamming(one.features, weights)) for one in references], targets)
    unmixed = Constants(geographic, lineal, feature, alpha, weights, (), ())
    parts = [
        np.column_stack([pairs(base_matrix(one.languages, one.features, part, unmixed)) for part in PARTS])
        for one in references
    ]
    products = np.mean([_products(np.c_[part, y]) for part, y in zip(parts, targets, strict=True)], axis=0)
    mix, short = (tuple(_least_squares(products, np.arange(3) < count).tolist()) for count in (3, 2))
    return replace(unmixed, mix=mix, mix_without_features=short[:2])


def correlations(reference: Reference, constants: Constants) -> dict[str, float]:
    """Return how well each method's distances correlate with those along the reference tree."""
    languages, features = reference.languages, reference.weighted(constants.feature_weights)
    matrices = {
        "geographic, linear": great_circle(languages),
        **{name: base_matrix(languages, features, name, constants) for name in (*PARTS, "combination")},
        "combination without features": base_matrix(languages, (), "combination", constants),
    }
    return {name: correlation(pairs(matrix), reference.distances) for name, matrix in matrices.items()}


def fit_line(raw: Sequence[Floats], targets: Sequence[Floats]) -> Line:
    """Find the rising line with the least mean Kolmogorov–Smirnov distance from samples to their targets."""
    steps = [np.unique(sample, return_counts=True) for sample in raw]
    shares = [np.r_[0, np.cumsum(counts)] / counts.sum() for _, counts in steps]
    ordered = [np.sort(target) for target in targets]
    centre, spread = np.mean([x.mean() for x in raw]), np.mean([x.std() for x in raw]) or 1.0

    def line(point: Floats) -> Line:
        slope = math.exp(point[1]) / spread
        return Line(float(point[0] - slope * centre), float(slope))

    def distance(point: Floats) -> float:
        gaps = []
        for (values, _), share, target in zip(steps, shares, ordered, strict=True):
            mapped = line(point)(values)
            above = share[1:] - np.searchsorted(target, mapped, "right") / len(target)
            below = np.searchsorted(target, mapped, "left") / len(target) - share[:-1]
            gaps.append(max(above.max(), below.max()))
        return float(np.mean(gaps))

    # The distance is a step function, so the search starts at the best of a grid around equal moments.
    moments = np.array([np.mean([y.mean() for y in targets]), np.log(np.mean([y.std() for y in targets]))])
    grid = [moments + np.array([shift, stretch]) for shift in SHIFTS for stretch in STRETCHES]
    start = min(grid, key=distance)
    simplex = start + np.array([[0, 0], [0.02, 0], [0, 0.1]])
    best = minimize(distance, start, method="Nelder-Mead", options={"initial_simplex": simplex})
    return line(best.x)


def _best_alpha(references: Sequence[Reference]) -> float:
    """Choose the alpha of the best correlation, with each node of a reference tree counting equally.

    The paper's Kolmogorov–Smirnov distance is ruled by ties, which no alpha breaks, and a plain correlation
    by the many pairs that meet at the root. The first takes alpha to 1 and the second to 0.
    """

    def fit(one: Reference, alpha: float) -> float:
        weights = 1 / np.bincount(one.meeting)[one.meeting]
        moments = np.cov(pairs(genetic(one.languages, alpha)), one.distances, aweights=weights)
        return float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1]))

    return float(max(ALPHAS, key=lambda alpha: sum(fit(one, alpha) for one in references)))


def _weigh_features(
    references: Sequence[Reference], given: Sequence[str], generator: np.random.Generator
) -> dict[str, float]:
    """Weigh the given features, or those that a search finds among the best attested, by least squares."""
    ids = [feature.id for feature in references[0].features]
    attested = np.mean([[feature.has_value.mean() for feature in one.features] for one in references], axis=0)
    columns = [ids.index(name) for name in given] or np.argsort(-attested, kind="stable")[
        :CANDIDATES
    ].tolist()
    tables = [
        np.column_stack([*(pairs(hamming(one.features[column])) for column in columns), one.distances])
        for one in references
    ]
    centre = np.mean([table.mean(axis=0) for table in tables], axis=0)
    pooled = np.mean([_products(table - centre) for table in tables], axis=0)
    chosen = np.ones(len(columns), dtype=bool)
    if not given:
        chosen = search_features(pooled, [np.cov(table.T) for table in tables], generator)
    weights = _least_squares(pooled, chosen)
    weights = weights if weights.any() else chosen.astype(float)
    shares = zip(columns, (weights / weights.sum()).tolist(), strict=True)
    return {ids[column]: share for column, share in shares if given or share > 0}


def search_features(pooled: Floats, covariances: Sequence[Floats], generator: np.random.Generator) -> Bools:
    """Find by simulated annealing the features whose regression has the best worst correlation.

    The matrices are over the features' distances and, last, the tree's: ``pooled`` for all references
    together, and a covariance for each.
    """

    def worst(chosen: Bools) -> float:
        weights = _least_squares(pooled, chosen)
        return min(
            float(weights @ c[:-1, -1] / np.sqrt(weights @ c[:-1, :-1] @ weights * c[-1, -1] + 1e-30))
            for c in covariances
        )

    best = current = np.ones(len(pooled) - 1, dtype=bool)
    best_score = score = worst(current)
    for temperature in np.geomspace(0.02, 0.0002, SEARCH_STEPS):
        proposal = current ^ (np.arange(len(current)) == generator.integers(len(current)))
        if proposal.any() and (new := worst(proposal)) > score - temperature * generator.exponential():
            current, score = proposal, new
            if score > best_score:
                best, best_score = current, score
    return best


def _products(table: Floats) -> Floats:
    return table.T @ table / len(table)


def _least_squares(products: Floats, chosen: Bools) -> Floats:
    """Regress the last column on the chosen others, with no weight below 0, from their mean products."""
    columns = np.flatnonzero(chosen)
    lower = np.linalg.cholesky(products[np.ix_(columns, columns)] + 1e-10 * np.eye(len(columns)))
    weights = np.zeros(len(chosen))
    weights[columns] = nnls(lower.T, np.linalg.solve(lower, products[columns, -1]))[0]
    return weights
