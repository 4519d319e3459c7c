"""Every model's density against a plain statement of it, and its gradient against finite differences."""

import numpy as np
import pytest
from scipy import stats

from tests.naive import differences, naive_pruning, naive_stationary
from tests.studies import model_of, random_study, with_covariates
from ursprache.core.forest import clade_sums
from ursprache.models.areas import blend
from ursprache.models.parts.area import Area
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.covariates import Covariates
from ursprache.models.parts.observations import Observations
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.root import Root
from ursprache.models.parts.sharing import Sharing
from ursprache.models.parts.steering import Steering
from ursprache.models.places import node_places
from ursprache.models.problem import Problem
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import name_values
from ursprache.sampling.target import log_density

MODELS = {
    "plain": ((3,), {}),
    "exponential, uniform root": ((3,), {"prior": "exponential:0.4", "root": "uniform"}),
    "gamma, given root": ((3,), {"prior": "gamma:2,0.3", "root": "A=0.7,B=0.3"}),
    "lognormal, symmetric": ((3,), {"prior": "lognormal:0.5,1", "constraint": "symmetric"}),
    "uniform, ordered": ((4,), {"prior": "uniform:0,2", "constraint": "ordered"}),
    "ties and zeros": ((3,), {"tie": "A>B=B>C", "zero": "C>A"}),
    "target": ((6,), {"constraint": "target"}),
    "separate": ((3,), {"sharing": "separate"}),
    "hierarchical": ((3,), {"sharing": "hierarchical"}),
    "jump": ((3,), {"jump": True}),
    "speeds": ((3,), {"sharing": "speeds"}),
    "hidden": ((2,), {"hidden": 3}),
    "contact": ((3,), {"contact": True}),
    "learned root": ((3,), {"root": "learned", "sharing": "separate"}),
    "area": ((3,), {"area": True, "root": "learned", "sharing": "hierarchical", "known": "family 0=B|C"}),
    "area, ordered": ((6,), {"area": True, "constraint": "ordered", "prior": "gamma:2,0.4", "contact": True}),
    "covariates": ((3,), {"rates_by": "size,kind", "states_by": "kind,size", "root": "learned"}),
    "recent covariates, area": (
        (2,),
        {"rates_by": "size", "states_by": "size", "recent": 1500, "area": True},
    ),
    "known": ((3,), {"known": "family 0=B|C"}),
    "independent": ((2, 2), {"constraint": "independent"}),
    "everything": ((2,), {"sharing": "hierarchical", "contact": True, "hidden": 2, "known": "family 0=A"}),
    "everything on a pair": ((2, 2), {"constraint": "dependent", "sharing": "hierarchical", "contact": True}),
}


@pytest.fixture(params=MODELS)
def case(request):
    sizes, options = MODELS[request.param]
    # So many families that the smallest differ in speed alone.
    study = with_covariates(random_study(3, sizes, nodes=150, trees=18))
    model = model_of(study, **options)
    problem = Problem(model, study)
    return problem, np.random.default_rng(0).normal(0, 0.7, problem.size)


def density_at(problem, position):
    problem.target().position[:] = position
    return log_density(problem.target())


def naive_effects(exposures, effects):
    """The log of each term's expected factor, by quadrature over its normal distribution, summed over the terms."""
    points, weights = np.polynomial.hermite_e.hermegauss(30)
    share, mean, variance = exposures.T[:, :, None].astype(float)
    factors = (
        np.exp(effects[..., None] * (mean + np.sqrt(variance) * points)[:, None]) @ weights / weights.sum()
    )
    return np.log(1 - share + share * factors).sum(axis=0)


def naive_multipliers(study, model, values, evidence):
    """Each branch goes by the node at which its lineage next forks, or has evidence."""
    forest, informs = (
        study.trees.forests[0],
        clade_sums(study.trees.forests[0].parent, 1.0 - evidence.all(axis=1)) > 0,
    )
    places, ages = (
        node_places(forest, study.languages.points),
        forest.heights[forest.tree_of_node] - forest.depth,
    )
    leaning, log_speed = np.zeros(evidence.shape), np.zeros(len(forest))
    if covariates := model.part(Covariates):
        exposures = [
            covariates.exposures(study, terms) for terms in (covariates.of_speed, covariates.of_states)
        ]
    for node in range(len(forest)):
        end = node
        while (
            forest.parent[end] >= 0 and len(children := np.flatnonzero((forest.parent == end) & informs)) == 1
        ):
            end = children[0]
        if (area := model.part(Area)) and np.isfinite(places[end, 0]):
            nearest = np.linalg.norm(area.centres - places[end], axis=1).argmin()
            leaning[node] += np.exp(-ages[end] / area.fading) * values["area_field"][nearest]
        if covariates:
            log_speed[node] += naive_effects(exposures[0][end], values["speed_effect"][:, None])[0]
            leaning[node] += naive_effects(exposures[1][end], values["state_effect"])
    return np.exp(leaning + log_speed[:, None]) / (np.exp(leaning) @ model[Steering].weights)[:, None]


def naive_likelihood(study, model, values):
    forest, size, sharing, root = study.trees.forests[0], len(model.states), model[Sharing], model[Root]
    speeds, (switch,) = values.get("class_speed", [1.0]), values.get("class_switch", [0.0])
    classes, matrices = len(speeds), values.get("family_rate", [values["rate"]])
    between = np.kron(1 - np.eye(classes), np.eye(size)) * switch / max(classes - 1, 1)
    rates = [np.kron(np.diag(speeds), own) + between for own in matrices]
    shares = [naive_stationary(own) if root.kind == "stationary" else root.shares for own in matrices]
    shares = [values.get("root_share", own) for own in shares]
    shares = shares if sharing.kind == "separate" else shares[:1] * len(shares)
    groups = [sharing.groups.index(name) if name in sharing.groups else 0 for name in study.trees.names]

    shown = modelled_trait(study).allowed * 1.0
    if contact := model.part(Contact):
        areas, weights = blend(study.languages.points, contact.centres)
        field = (
            values["contact_field"].reshape(len(contact.centres) + 1, -1)[areas] * weights[..., None]
        ).sum(axis=1)
        shown = np.ones((len(field), 1))
        for trait, share, own in zip(
            study.traits, values["contact_share"], np.hsplit(field, len(study.traits)), strict=True
        ):
            vector = (1 - share) * trait.allowed + share * (own * trait.allowed).sum(axis=1, keepdims=True)
            shown = (shown[:, :, None] * vector[:, None, :]).reshape(len(field), -1)
    evidence = np.ones((len(forest), size))
    evidence[forest.tips] = shown
    for clade, states in model[Observations].known:
        evidence[forest.roots[clade.tree]] *= np.isin(range(size), states)
    roots, matrix = np.tile(shares, classes) / classes, np.array(groups)[forest.tree_of_node]
    if model.part(Steering):
        rates = rates / np.hypot(1, np.divide(rates, model[Steering].fastest))
        multipliers = naive_multipliers(study, model, values, evidence > 1 - 1e-9)
        rates, roots = np.array(rates)[matrix] * multipliers[:, None], roots[matrix]
        roots, matrix = roots * multipliers if root.kind == "learned" else roots, np.arange(len(forest))
        roots /= roots.sum(axis=1, keepdims=True)
    return naive_pruning(forest, rates, roots, np.tile(evidence, classes), matrix).sum()


def test_likelihood(case):
    problem, position = case
    likelihood = density_at(problem, position)[1]
    values = name_values(problem.target().values, problem.parameters)
    assert likelihood == pytest.approx(
        naive_likelihood(problem.study, problem.model, values),
        abs=1e-4 if problem.model.part(Steering) else 1e-7,
    )


def test_gradient(case):
    problem, position = case
    expected = differences(lambda point: sum(density_at(problem, point)), position, 1e-4)
    density_at(problem, position)
    gradient = problem.target().gradient
    np.testing.assert_allclose(
        gradient, expected, rtol=1e-5, atol=1e-2 if problem.model.part(Steering) else 1e-5
    )


@pytest.mark.parametrize("constraint", ["different", "equal", "target"])
def test_the_adaptive_prior_is_the_normal_distribution_that_it_draws_from(constraint):
    study, random = random_study(0, (4,)), np.random.default_rng(0)
    model = model_of(study, constraint=constraint)
    (_, (median, own_sd), effects), count = model[Rates].rate_prior, model[Rates].free
    covariance = np.transpose(effects) @ effects + own_sd**2 * np.eye(count)
    position = random.normal(size=count)
    found = density_at(Problem(model, study), position)[0]
    assert found == pytest.approx(stats.multivariate_normal(cov=covariance).logpdf(position))
    logs = np.log(model[Rates].draw_rates(5000, random) / median)
    distances = np.einsum("di,ij,dj->d", logs, np.linalg.inv(covariance), logs)
    assert stats.kstest(distances, stats.chi2(count).cdf).pvalue > 1e-4
