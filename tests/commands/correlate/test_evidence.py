"""The evidence against integrals that use no Markov chain."""

import json

import numpy as np
import pytest
from scipy import integrate, stats

import ursprache
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.models.choices import build_model
from ursprache.models.problem import Problem
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.sampling.evidence import climb_ladder
from ursprache.sampling.moves import tree_log_likelihoods, weigh_trees

PLAIN = {"sharing": "common", "contact": False}


def log_mean(values):
    """Return the logarithm of a Monte Carlo mean, and its standard error."""
    return np.log(values.mean()), values.std() / values.mean() / np.sqrt(values.size)


def assert_agree(found, expected):
    assert abs(found[0] - expected[0]) < 4 * np.hypot(found[1], expected[1]), (found, expected)


def naive_evidence(model, study, count):
    """Average, over draws from the prior, the product of each family's mean likelihood over its trees."""
    problem, random, values = Problem(model, study), np.random.default_rng(0), []
    for _ in range(count):
        problem.draw_from_prior(random)
        table = tree_log_likelihoods(problem, problem.target().position, problem.target().switches)
        values.append(np.exp(weigh_trees(table, problem.versions)[1].sum()))
    return log_mean(np.array(values))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prior": "gamma:2,0.1", "tree_weights": "posterior"},
        {"jump": True, "root": "uniform"},
        {"jump": True, "constraint": "dependent"},
        {"hidden": 2},
        {"sharing": "separate", "prior": "lognormal:0.2,1"},
        {"sharing": "hierarchical"},
        {"contact": True},
        {"sharing": "hierarchical", "contact": True, "constraint": "dependent", "tree_weights": "posterior"},
    ],
    ids=lambda options: ",".join(options) or "plain",
)
def test_every_kind_of_model_agrees_with_monte_carlo_from_the_prior(world, study_of, options):
    table = world(3, 3) | {"A": list("aaabbbaab"), "B": list("aaabbaaab")}
    study = study_of(table, trait=("A", "B") if "constraint" in options else "A")
    model = build_model(ModelOptions(**PLAIN | options), study)
    found = sample(model, study, RunOptions(evidence=True, draws=30), Workers()).evidence
    expected = naive_evidence(model, study, 3000)
    assert max(found.error, expected[1]) < 0.12
    assert_agree(found, expected)


def test_one_rate_agrees_with_quadrature_and_its_error_is_honest(study_of, tmp_path):
    (tmp_path / "star.nwk").write_text("(" + ",".join(f"t{k}:1" for k in range(12)) + ");")
    table = {"language": [f"t{k}" for k in range(12)], "A": list("aaaaaaaaabbb")}
    study = study_of(table, trait="A", trees=str(tmp_path / "star.nwk"), unit="millennia", num_trees=None)
    model = build_model(ModelOptions(constraint="equal", prior="exponential:0.5", root="stationary"), study)

    def joint(rate):
        change = (1 - np.exp(-2 * rate)) / 2
        likelihood = (change**3 * (1 - change) ** 9 + change**9 * (1 - change) ** 3) / 2
        return likelihood * stats.expon.pdf(rate, scale=0.5)

    exact = np.log(integrate.quad(joint, 0, np.inf, epsabs=0)[0])
    runs = (
        sample(model, study, RunOptions(evidence=True, draws=30, seed=seed), Workers()) for seed in range(20)
    )
    scores = np.array([(run.evidence[0] - exact) / run.evidence.error for run in runs])
    assert abs(scores.mean()) < 4 / np.sqrt(20)
    assert stats.chi2.ppf(1e-4, 20) < (scores**2).sum() < stats.chi2.isf(1e-4, 20)


def test_a_long_ladder_between_normal_distributions():
    # The target is exp(-2x²) in each of ten dimensions, and the reference the standard normal density.
    heats, random = np.linspace(0, 1, 7), np.random.default_rng(0)
    draws = random.standard_normal((7, 4, 500, 10)) / np.sqrt(1 + 3 * heats)[:, None, None, None]
    ratios = (-2 * draws**2 - stats.norm.logpdf(draws)).sum(axis=-1)
    found = climb_ladder(heats, ratios)
    assert found.error < 0.05
    assert_agree(found, (5 * np.log(np.pi / 2), 0))


def generators(rates):
    return rates - np.eye(4) * rates.sum(axis=-1, keepdims=True)


def prior_generators(count, random):
    one_trait_changes = np.isin(np.bitwise_xor.outer(range(4), range(4)), (1, 2))
    return generators(random.exponential(0.2, (count, 4, 4)) * one_trait_changes)


def naive_likelihoods(forest, allowed, matrices):
    """Prune under each of a stack of generators, by their eigenvectors, with a uniform root."""
    values, vectors = np.linalg.eig(matrices)
    inverse, inside = np.linalg.inv(vectors), {}
    for node, (parent, length) in enumerate(zip(forest.parent, forest.length, strict=True)):
        if forest.language[node] >= 0 and not allowed[forest.language[node]].all():
            inside[node] = allowed[forest.language[node], :, None]
        if node in inside and parent >= 0:
            message = vectors @ (np.exp(values * length)[..., None] * (inverse @ inside[node]))
            inside[parent] = inside.get(parent, 1) * message.real
    return inside[len(forest) - 1].mean(axis=(1, 2))


@pytest.fixture(scope="module")
def reference(shared):
    """The reference case, and the mean of BayesTraits' two log marginal likelihoods for each model."""
    folder = shared / "reference" / "correlated"
    found = ursprache.correlate(
        data=folder / "table.csv",
        trait=["prepositions", "verb_final"],
        trees=shared / "data" / "phlorest" / "bouckaert_et_al2012",
        num_trees=1000,
        tree_weights="posterior",
        root="uniform",
        prior="exponential:0.2",
        draws=8000,
        workers=1,
    )
    expected = json.loads((folder / "expected.json").read_text())["log_marginal_likelihood"]
    return found, {name: np.mean(values) for name, values in expected.items()}


def test_the_independent_model_agrees_with_bayestraits(reference):
    found, expected = reference
    assert found.independent.evidence[0] == pytest.approx(expected["independent"], abs=0.1)


def test_the_dependent_model_agrees_with_bayestraits_under_the_prior_that_it_really_uses(reference):
    """BayesTraits rejects matrices with complex eigenvalues, and so integrates over the rest of the prior."""
    found, expected = reference
    posterior = generators(found.dependent.posterior.rates.reshape(-1, 4, 4))
    prior = prior_generators(40_000, np.random.default_rng(0))
    after, before = (np.isreal(np.linalg.eigvals(draws)).all(axis=1).mean() for draws in (posterior, prior))
    assert found.dependent.evidence[0] + np.log(after / before) == pytest.approx(
        expected["dependent"], abs=0.1
    )


def test_the_dependent_model_agrees_with_monte_carlo_from_the_whole_prior(reference):
    found, random = reference[0].dependent, np.random.default_rng(0)
    forests, allowed = found.study.trees.forests, found.trait.allowed
    means = [naive_likelihoods(forest, allowed, prior_generators(40, random)) for forest in forests]
    assert_agree(found.evidence, log_mean(np.array(means)))
