"""Fitting the model of dated trees to known ages and to reference phylogenies."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from ursprache.core.arrays import Floats
from ursprache.core.languages import Languages
from ursprache.core.progress import report_progress
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, place
from ursprache.phylogeny.ages import GLOBAL_TREE, Estimate
from ursprache.phylogeny.classification import Classification, classify, languages_by_family
from ursprache.phylogeny.comparison import Phylogeny, share_of_clades
from ursprache.phylogeny.constants import Branching, shipped_branching
from ursprache.phylogeny.dated.draw import dated_trees

CLOSENESSES = (0, 1, 2, 3, 5, 8)

FEWEST_SUBGROUPS = 5
"""A family takes part in the fit of ages if it has an age, and so have this many of its subgroups."""

QUANTILES = np.array([[0.05], [0.5], [0.95]])
VERSIONS = 64
EVALUATIONS = 120


def fit_closeness(references: Sequence[Phylogeny], glottolog: Glottolog, seed: int) -> float:
    """Fit how strongly neighbours are joined, by the Brier score of the probabilities of clades.

    Up to a constant, that is the share of clades that two generated trees have in common, less twice the share
    that one has in common with a reference. The second term alone would reward trees that are sure of a guess.
    """
    scores = np.zeros(len(CLOSENESSES))
    for languages, published in references:
        tree = classify(languages, glottolog, {}, {})
        for number, closeness in enumerate(CLOSENESSES):
            model = shipped_branching()._replace(closeness=closeness)
            trees = dated_trees(tree, model, np.random.default_rng(seed), 2 * VERSIONS)[0].versions()
            scores[number] += share_of_clades(trees[:VERSIONS], trees[VERSIONS:])
            scores[number] -= 2 * share_of_clades(trees, published)
    return float(CLOSENESSES[scores.argmin()])


def fit_ages(known: Mapping[str, Estimate], glottolog: Glottolog, closeness: float, seed: int) -> Branching:
    """Fit the ages of families by regression on their sizes, and those of subgroups given their family's.

    The second fit minimises the quantile loss of the log ages, at the median and both ends of the 90% interval.
    A family counts by the square root of its number of dated subgroups.
    """
    families = [name for name in languages_by_family(glottolog) if name in known]
    log_sizes = np.log([glottolog.sizes[name] for name in families])
    log_ages = np.log([known[name].median for name in families])
    slope, intercept = np.polyfit(log_sizes, log_ages, 1).tolist()
    by_size = intercept, slope, float(np.std(log_ages - slope * log_sizes, ddof=2))

    cases = []
    for family in families:
        above = {
            clade for language in languages_by_family(glottolog)[family] for clade in language.lineage[1:]
        }
        clades = sorted(clade for clade in above & known.keys() if known[clade].source != GLOBAL_TREE)
        if len(clades) >= FEWEST_SUBGROUPS:
            tree = classify(
                sample_of(clades, glottolog), glottolog, {family: known[family]}, {}, with_splits=False
            )
            cases.append((tree, clades, np.log([known[clade].median for clade in clades])))
    scores: list[float] = []

    def model_at(point: Floats) -> Branching:
        return Branching._make((closeness, *np.abs(point).tolist(), *by_size))

    def score(point: Floats) -> float:
        model, total = model_at(point), 0.0
        for tree, clades, truth in cases:
            drawn = np.log(clade_years(tree, clades, model, seed, VERSIONS))
            misses = truth - np.quantile(drawn, QUANTILES[:, 0], axis=0)
            total += np.maximum(QUANTILES * misses, (QUANTILES - 1) * misses).mean() * np.sqrt(len(clades))
        scores.append(total)
        report_progress("Fitting the model of ages", len(scores), EVALUATIONS)
        return total

    simplex = np.array([0.5, 0.5, 0.5, 0.5]) + 0.3 * np.eye(5, 4, k=-1)
    best = minimize(
        score, simplex[0], method="Nelder-Mead", options={"initial_simplex": simplex, "maxfev": EVALUATIONS}
    )
    return model_at(best.x)


def sample_of(clades: Sequence[str], glottolog: Glottolog) -> Languages:
    """Return a language from each of the clades, which is enough to give each a node."""
    languages = (language for family in languages_by_family(glottolog).values() for language in family)
    member = {clade: language.code for language in languages for clade in language.lineage}
    return place(
        [Record(code, glottocode=code) for code in sorted({member[clade] for clade in clades})], glottolog
    )


def clade_years(
    tree: Classification, clades: Sequence[str], model: Branching, seed: int, count: int
) -> Floats:
    """Draw the ages of the named clades, with shape (count, clades)."""
    batch, nodes = dated_trees(tree, model, np.random.default_rng(seed), count)
    columns = np.column_stack([nodes[clade] for clade in clades])
    first_tip = tree.tips[0].age.median if tree.tips[0].age else 0
    depths = [version.depth for version in batch.versions()]
    above_tip = [depth[0] - depth[row] for depth, row in zip(depths, columns, strict=True)]
    return np.asarray(first_tip + 1000 * np.array(above_tip))
