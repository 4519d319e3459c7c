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
        ancestors: The latest common ancestor of each pair.
    """

    languages: Languages
    features: tuple[Trait, ...]
    distances: Floats
    ancestors: Ints

    def weighted(self, weights: Mapping[str, float]) -> tuple[Trait, ...]:
        """Return the features that have a weight."""
        return tuple(feature for feature in self.features if feature.id in weights)


def fit_constants(
    references: Sequence[Reference], seed: int, *, alpha: float | None = None, features: Sequence[str] = ()
) -> Constants:
    """Fit the constants, with each reference counting equally. A given ``alpha`` or ``features`` is kept."""
    targets = [reference.distances for reference in references]
    geographic = fit_line([np.log(pairs(great_circle(ref.languages))) for ref in references], targets)
    alpha = alpha or _best_alpha(references)
    genetic_line = fit_line([pairs(genetic(ref.languages, alpha)) for ref in references], targets)
    weights = _weigh_features(references, features, np.random.default_rng(seed))
    references = [replace(ref, features=ref.weighted(weights)) for ref in references]
    feature = fit_line([pairs(weighted_hamming(ref.features, weights)) for ref in references], targets)
    unmixed = Constants(geographic, genetic_line, feature, alpha, weights, (), ())
    parts = [
        np.column_stack([pairs(base_matrix(ref.languages, ref.features, part, unmixed)) for part in PARTS])
        for ref in references
    ]
    products = np.mean([_moments(np.c_[part, y]) for part, y in zip(parts, targets, strict=True)], axis=0)
    mix = _least_squares(products, np.array([True, True, True])).tolist()
    without_features = _least_squares(products, np.array([True, True, False])).tolist()
    return replace(unmixed, mix=tuple(mix), mix_without_features=tuple(without_features[:2]))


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
    tallies = [np.unique(sample, return_counts=True) for sample in raw]
    cumulative = [np.r_[0, np.cumsum(counts)] / counts.sum() for _, counts in tallies]
    ordered = [np.sort(target) for target in targets]
    centre, spread = np.mean([x.mean() for x in raw]), np.mean([x.std() for x in raw]) or 1.0

    def line(point: Floats) -> Line:
        slope = math.exp(point[1]) / spread
        return Line(float(point[0] - slope * centre), float(slope))

    def distance(point: Floats) -> float:
        gaps = []
        for (values, _), share, target in zip(tallies, cumulative, ordered, strict=True):
            mapped = line(point)(values)
            above = share[1:] - np.searchsorted(target, mapped, "right") / len(target)
            below = np.searchsorted(target, mapped, "left") / len(target) - share[:-1]
            gaps.append(max(above.max(), below.max()))
        return float(np.mean(gaps))

    # The distance is a step function, so the search starts at the best of a grid around equal moments.
    matched = np.array([np.mean([y.mean() for y in targets]), np.log(np.mean([y.std() for y in targets]))])
    grid = [matched + np.array([shift, stretch]) for shift in SHIFTS for stretch in STRETCHES]
    start = min(grid, key=distance)
    simplex = start + np.array([[0, 0], [0.02, 0], [0, 0.1]])
    best = minimize(distance, start, method="Nelder-Mead", options={"initial_simplex": simplex})
    return line(best.x)


def _best_alpha(references: Sequence[Reference]) -> float:
    """Choose the alpha of the best correlation, with each node of a reference tree counting equally.

    The paper's Kolmogorov–Smirnov criterion is dominated by tied distances, and drives alpha to 1. An
    unweighted correlation is dominated by the many pairs that meet at the root, and drives alpha to 0.
    """

    def agreement(ref: Reference, alpha: float) -> float:
        weights = 1 / np.bincount(ref.ancestors)[ref.ancestors]
        moments = np.cov(pairs(genetic(ref.languages, alpha)), ref.distances, aweights=weights)
        return float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1]))

    return float(max(ALPHAS, key=lambda alpha: sum(agreement(ref, alpha) for ref in references)))


def _weigh_features(
    references: Sequence[Reference], given: Sequence[str], generator: np.random.Generator
) -> dict[str, float]:
    """Weigh the given features, or those that a search finds among the best attested, by least squares."""
    ids = [feature.id for feature in references[0].features]
    attested = np.mean([[feature.has_value.mean() for feature in ref.features] for ref in references], axis=0)
    best_attested = np.argsort(-attested, kind="stable")[:CANDIDATES].tolist()
    columns = [ids.index(name) for name in given] or best_attested
    tables = [
        np.column_stack([*(pairs(hamming(ref.features[column])) for column in columns), ref.distances])
        for ref in references
    ]
    centre = np.mean([table.mean(axis=0) for table in tables], axis=0)
    pooled = np.mean([_moments(table - centre) for table in tables], axis=0)
    chosen = np.ones(len(columns), dtype=bool)
    if not given:
        chosen = search_features(pooled, [np.cov(table.T) for table in tables], generator)
    weights = _least_squares(pooled, chosen)
    weights = weights if weights.any() else chosen.astype(float)
    shares = zip(columns, (weights / weights.sum()).tolist(), strict=True)
    return {ids[column]: share for column, share in shares if given or share > 0}


def search_features(pooled: Floats, covariances: Sequence[Floats], generator: np.random.Generator) -> Bools:
    """Choose features by simulated annealing, to maximise their lowest correlation with any reference.

    The matrices are over the features' distances and, last, the tree's: ``pooled`` for all references
    together, and a covariance for each.
    """

    def lowest_correlation(chosen: Bools) -> float:
        weights = _least_squares(pooled, chosen)
        return min(
            float(weights @ c[:-1, -1] / np.sqrt(weights @ c[:-1, :-1] @ weights * c[-1, -1] + 1e-30))
            for c in covariances
        )

    best = current = np.ones(len(pooled) - 1, dtype=bool)
    best_score = score = lowest_correlation(current)
    for temperature in np.geomspace(0.02, 0.0002, SEARCH_STEPS):
        proposal = current ^ (np.arange(len(current)) == generator.integers(len(current)))
        proposed_score = lowest_correlation(proposal) if proposal.any() else -math.inf
        if proposed_score > score - temperature * generator.exponential():
            current, score = proposal, proposed_score
        if score > best_score:
            best, best_score = current, score
    return best


def _moments(table: Floats) -> Floats:
    return table.T @ table / len(table)


def _least_squares(products: Floats, chosen: Bools) -> Floats:
    """Minimise |Xw - y|² over w ≥ 0, for the chosen columns of X. ``products`` is [X y]ᵀ[X y] / rows."""
    columns = np.flatnonzero(chosen)
    lower = np.linalg.cholesky(products[np.ix_(columns, columns)] + 1e-10 * np.eye(len(columns)))
    weights = np.zeros(len(chosen))
    weights[columns] = nnls(lower.T, np.linalg.solve(lower, products[columns, -1]))[0]
    return weights
