"""Fitting the model of dated trees to reference phylogenies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from ursprache.core.arrays import Floats
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.progress import report_progress
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.classification import classify
from ursprache.phylogeny.comparison import Phylogeny, common_ancestors, pairs, share_of_clades
from ursprache.phylogeny.constants import Branching
from ursprache.phylogeny.dated.draw import dated_trees, draw_ages

CLOSENESSES = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 16)
ENOUGH = 0.9
"""The least closeness with this share of the best gain over chance is taken, to keep the trees varied."""

THINNINGS = (1, 2, 4)
"""Data sets are sparser than the references, so these are also thinned to a half and a quarter."""

VERSIONS = 16
EVALUATIONS = 120


def fit_branching(references: Sequence[Phylogeny], sizes: Mapping[str, int], seed: int) -> Branching:
    """Fit the closeness by shared clades, and then the rest by the dates at which pairs of languages part."""
    closeness = _fit_closeness(references, sizes, seed)
    generator = np.random.default_rng(seed)
    cases = [
        _Case.thin(languages, tree, THINNINGS[number % len(THINNINGS)], sizes, generator)
        for languages, trees in references
        for number, tree in enumerate(trees)
    ]
    scores: list[float] = []

    def score(point: Floats) -> float:
        model = Branching(closeness, *np.abs(point))
        scores.append(float(np.mean([case.score(model) for case in cases])))
        report_progress("Fitting the branching model", len(scores), EVALUATIONS)
        return scores[-1]

    simplex = 0.5 - 0.3 * np.eye(5, 4, k=-1)
    best = minimize(
        score, simplex[0], method="Nelder-Mead", options={"initial_simplex": simplex, "maxfev": EVALUATIONS}
    )
    return Branching(closeness, *np.abs(best.x).tolist())


def _fit_closeness(references: Sequence[Phylogeny], sizes: Mapping[str, int], seed: int) -> float:
    found = np.zeros(len(CLOSENESSES))
    for languages, trees in references:
        tree = classify(languages, sizes, ())
        years = draw_ages(languages, tree, {}, np.random.default_rng(seed), 4 * VERSIONS)
        for number, closeness in enumerate(CLOSENESSES):
            batch = dated_trees(tree, years, Branching(closeness, 1, 1, 1, 0), np.random.default_rng(seed))
            found[number] += share_of_clades(batch.versions(), trees)
    gain = found - found[0]
    return float(CLOSENESSES[int(np.argmax(gain >= ENOUGH * gain.max()))])


@dataclass(frozen=True, eq=False)
class _Case:
    """Some languages of one reference tree, and the years at which each pair of them parted."""

    languages: Languages
    root_age: float
    parted: Floats
    sizes: Mapping[str, int]
    seed: int

    @staticmethod
    def thin(
        languages: Languages,
        tree: Forest,
        step: int,
        sizes: Mapping[str, int],
        generator: np.random.Generator,
    ) -> "_Case":
        """Keep a random one in ``step`` of the languages, each with the date that the tree gives it."""
        rows = generator.permutation(len(languages))[::step]
        years = 1000 * (tree.heights[0] - tree.depth)[common_ancestors(tree)[np.ix_(rows, rows)]]
        kept = replace(languages.take(rows), years_ago=years.diagonal().copy())
        return _Case(kept, 1000 * tree.heights[0], pairs(years), sizes, int(generator.integers(2**32)))

    def score(self, model: Branching) -> float:
        """Return the model's continuous ranked probability score for the pairs' dates. Lower is better.

        That is the Brier score of "this pair parted after year t", averaged over t. Each t is weighted by the
        inverse number of such pairs, or else the many pairs that meet near the root would decide alone.
        """
        grid = np.linspace(0, self.root_age, 101)
        recent = np.searchsorted(np.sort(self.parted), grid) + len(self.languages) / 2
        scale = np.cumsum(1 / recent) / len(grid)
        generator = np.random.default_rng(self.seed)
        tree = classify(self.languages, self.sizes, ())
        given = {self.languages.family[0]: Age(self.root_age, 0)}
        batch = dated_trees(
            tree, draw_ages(self.languages, tree, given, generator, VERSIONS), model, generator
        )
        drawn = np.array(
            [
                pairs(np.interp(self.root_age - 1000 * version.depth, grid, scale)[common_ancestors(version)])
                for version in batch.versions()
            ]
        )
        error = np.abs(drawn - np.interp(self.parted, grid, scale)).sum()
        return float(error - np.abs(drawn - np.roll(drawn, 1, axis=0)).sum() / 2) / VERSIONS
