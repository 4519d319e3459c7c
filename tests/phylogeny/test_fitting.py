"""The fits find what was planted."""

import itertools

import numpy as np
import pytest
from scipy.stats import ks_2samp

from ursprache.core.trait import Trait
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.phylogeny.ages import Estimate
from ursprache.phylogeny.classification import classify, languages_by_family
from ursprache.phylogeny.comparison import pairs
from ursprache.phylogeny.constants import shipped_branching
from ursprache.phylogeny.dated import fit_branching
from ursprache.phylogeny.distances.fit_distances import Reference, correlations, fit_constants, fit_line
from ursprache.phylogeny.distances.measures import genetic, hamming
from ursprache.phylogeny.generate import generate_trees


@pytest.fixture
def languages(make):
    return make(*["F/" + "/".join(path) for path in itertools.product("AB", "CD", "EG")] * 6)


@pytest.fixture
def features(languages):
    values = np.random.default_rng(0).integers(2, size=(8, len(languages)))
    return tuple(Trait(f"f{i}", "", ("0", "1"), np.eye(2, dtype=bool)[row]) for i, row in enumerate(values))


def test_the_line_matches_distributions_at_least_as_well_as_the_true_one():
    raw = np.random.default_rng(0).gamma(2, size=2000).round(1)
    target = 0.3 + 0.1 * np.random.default_rng(1).gamma(2, size=3000)
    line = fit_line([raw], [target])
    assert ks_2samp(line(raw), target).statistic <= ks_2samp(0.3 + 0.1 * raw, target).statistic


def test_the_search_finds_the_features_that_made_the_distances(languages, features):
    distances = 0.2 + pairs(0.6 * hamming(features[2]) + 0.2 * hamming(features[5]))
    reference = Reference(languages, features, distances, np.arange(len(distances)))
    constants = fit_constants([reference], 0, alpha=0.5)
    weights = {name: weight for name, weight in constants.feature_weights.items() if weight > 1e-6}
    assert weights == pytest.approx({"f2": 0.75, "f5": 0.25})
    assert correlations(reference, constants)["feature"] == pytest.approx(1)


def test_alpha_and_the_mix_are_recovered(languages, features):
    distances = 0.2 + 0.6 * pairs(genetic(languages, 0.6))
    distances += np.random.default_rng(0).normal(0, 0.001, len(distances))
    constants = fit_constants(
        [Reference(languages, features, distances, np.arange(len(distances)))], 0, features=["f0"]
    )
    assert constants.alpha == pytest.approx(0.6, abs=0.02)
    assert constants.mix == pytest.approx((0, 1, 0), abs=0.03)


@pytest.mark.parametrize(("planted", "is_strong"), [(-10, False), (10, True)])
def test_the_closeness_is_told_from_none(languages, planted, is_strong):
    trees = generate_trees(
        languages, "dated", 3, 0, branching=shipped_branching()._replace(closeness=planted)
    ).forests
    assert (fit_branching.fit_closeness([(languages, trees)], embedded_glottolog(), 0) > 0) == is_strong


@pytest.mark.parametrize("stem", [0.15, 1.5])
def test_the_fit_of_ages_reproduces_those_of_a_planted_model(stem):
    glottolog, planted = embedded_glottolog(), shipped_branching()._replace(stem=stem, scatter=0.1)
    clades = sorted(
        {clade for language in languages_by_family(glottolog)["Mande"] for clade in language.lineage}
    )
    roots = {name: Estimate(*[1500 * glottolog.sizes[name] ** 0.3] * 3) for name in ("Mande", "Dogon", "Kxa")}
    tree = classify(fit_branching.sample_of(clades, glottolog), glottolog, roots, {})
    years = fit_branching.clade_years(tree, clades, planted, 1, 1)[0]
    known = {clade: Estimate(age, age, age) for clade, age in zip(clades, years, strict=True)} | roots
    fitted = fit_branching.fit_ages(known, glottolog, planted.closeness, 0)
    assert (np.exp(fitted.family_scale), fitted.family_size) == pytest.approx((1500, 0.3))
    errors = np.log(np.median(fit_branching.clade_years(tree, clades, fitted, 2, 50), axis=0) / years)
    assert np.sqrt(np.mean(errors**2)) < planted.scatter
