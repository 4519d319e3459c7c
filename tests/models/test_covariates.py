"""Ancestors' values against dense linear algebra, and what a fit makes of covariates."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.studies import model_of, posterior_of, random_study, with_covariates
from ursprache.analysis.effects import effects
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest, TreeSample
from ursprache.models.parts.covariates import Covariates
from ursprache.models.past_values import OWN_LIFETIME, Inheritance, Lineages, fit_inheritance
from ursprache.runs.storage import read_posterior, write_posterior


def distances(forest):
    """The time between every two nodes, which is infinite between trees."""
    result = np.full((len(forest), len(forest)), np.inf)
    for node in range(len(forest) - 1, -1, -1):
        if forest.parent[node] >= 0:
            result[node] = result[:, node] = result[forest.parent[node]] + forest.time[node]
        result[node, node] = 0
    return result


def dense_past(forest, values, inheritance, node, before):
    """The mean and variance at one point, and the log density of the values."""
    mean, inherited, own, lifetime = inheritance
    known, apart = np.isfinite(values), distances(forest)
    tips = forest.tips_by_language[known]
    covariance = inherited**2 * np.exp(-apart[np.ix_(tips, tips)] / lifetime) + own**2 * np.eye(len(tips))
    to_tips = apart[node, tips] + before
    if forest.parent[node] >= 0:
        to_tips = np.minimum(to_tips, apart[forest.parent[node], tips] + forest.time[node] - before)
    shared = inherited**2 * np.exp(-to_tips / lifetime) + own**2 * (tips == node) * np.exp(
        -before / OWN_LIFETIME
    )
    weights = np.linalg.solve(covariance, shared)
    density = stats.multivariate_normal(cov=covariance).logpdf(values[known] - mean)
    return mean + weights @ (values[known] - mean), inherited**2 + own**2 - weights @ shared, density


def test_past_values_are_those_of_the_dense_covariance():
    study = with_covariates(random_study(1, nodes=40))
    forest, values, inheritance = (
        study.trees.forests[0],
        study.covariates["size"].values,
        Inheritance(0.4, 1.2, 0.6, 3),
    )
    before, lineages = forest.time * np.random.default_rng(0).random(len(forest)), Lineages(forest, 1.0)
    expected = np.array([dense_past(forest, values, inheritance, *point) for point in enumerate(before)])
    np.testing.assert_allclose(
        lineages.along_branches(values, inheritance, before), expected.T[:2], atol=1e-4
    )
    assert lineages.log_likelihood(values, inheritance) == pytest.approx(expected[0, 2], abs=1e-4)


def test_the_fitted_process_is_at_least_as_likely_as_the_true_one():
    study, truth = random_study(2, nodes=900, trees=30), Inheritance(2.0, 1.0, 0.5, 4.0)
    forest = study.trees.forests[0]
    apart = distances(forest)[np.ix_(forest.tips_by_language, forest.tips_by_language)]
    values = np.random.default_rng(0).multivariate_normal(
        np.full(len(apart), 2.0), np.exp(-apart / 4) + 0.25 * np.eye(len(apart))
    )
    fitted, lineages = fit_inheritance(study.trees, values), Lineages(forest, 1.0)
    gain = lineages.log_likelihood(values, fitted) - lineages.log_likelihood(values, truth)
    assert 0 < 2 * gain < stats.chi2(4).ppf(0.9999)


@pytest.mark.parametrize("recent", [None, 1500])
def test_a_branch_has_the_moments_of_all_its_pieces(recent):
    study = with_covariates(random_study(1, nodes=8, trees=1))
    # The first language hangs from a node with one child.
    count = len(study.languages)
    parent, time = (
        np.array([count, *[count + 1] * count, -1], np.int32),
        np.array([1.0, *[3.0] * (count - 1), 2, 0]),
    )
    forest = Forest(parent, time, np.ones(count + 2), np.array([*range(count), -1, -1], np.int32))
    trait = study.traits[0].with_values(np.eye(3, dtype=bool)[np.arange(count) % 3])
    study = replace(study, traits=(trait,), trees=TreeSample((forest,), ("family 0",), (1,), ("",)))
    part = model_of(study, rates_by="size", recent=recent)[Covariates]
    (term,), span = part.of_speed, (recent or 3000) / 1000
    points = [(0, age) if age < 1 else (count, age - 1) for age in (np.arange(300) + 0.5) / 300 * span]
    means, variances, _ = np.transpose(
        [dense_past(forest, term.values(study), term.inheritance, *p) for p in points]
    )
    expected = span / 3, means.mean(), means.var() + variances.mean()
    np.testing.assert_allclose(part.exposures(study, [term])[0, 0], expected, atol=1e-3)


def test_effects_are_factors_and_survive_storage(tmp_path):
    study = with_covariates(random_study(0))
    posterior = posterior_of(study, draws=100, rates_by="size,kind", states_by="size")
    table = effects(posterior)
    assert table["state"].tolist() == ["", "", "", "A", "B", "C"]
    assert table["median"][1] == pytest.approx(
        np.exp(np.median(posterior.values["speed_effect"][..., 1])), rel=0.1
    )
    write_posterior(posterior, {}, tmp_path / "posterior.nc")
    assert effects(read_posterior(tmp_path / "posterior.nc")[0]).equals(table)


def test_recent_needs_a_covariate():
    with pytest.raises(UrspracheError, match="--recent needs"):
        model_of(random_study(0), recent=1000)
