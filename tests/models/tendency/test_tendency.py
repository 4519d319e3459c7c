"""The tendency model against a plain statement of it."""

from dataclasses import replace

import numpy as np
import pytest

from tests.kernels.gaussian.twins import covariance_of_tips
from tests.studies import random_study
from ursprache.analysis.past.reconstruction import Reconstructor
from ursprache.core.clades import find_clade, tree_of_language
from ursprache.core.forest import Forest
from ursprache.models.areas import blend, find_areas
from ursprache.models.places import node_places
from ursprache.models.tendency.inference import _Propagation, fit_tendency
from ursprache.models.tendency.layout import lay_out
from ursprache.models.tendency.model import Parameters, Tendency


def paths(forest):
    """By node, which branches lie between it and its root."""
    above = np.eye(len(forest))
    for node in reversed(range(len(forest))):
        above[node] += above[forest.parent[node]] if forest.parent[node] >= 0 else 0
    return above


@pytest.mark.parametrize("seed", range(3))
def test_the_covariance_is_that_of_the_equation(seed):
    study, model, parameters = (
        random_study(seed, nodes=120),
        Tendency(),
        Parameters(1.5, 0.8, 4.0, 3000.0, 6.0, 0.3),
    )
    forest = study.trees.forests[0]
    # The first tree has an ancient language, but a later one too.
    study.languages.years_ago[forest.language[forest.tips[0]]] = 1e-9
    ancestors = np.r_[forest.roots, np.flatnonzero(forest.language < 0)[::5], forest.tips[0]]
    layout, nodes = lay_out(study, ancestors[None]), np.r_[forest.tips_by_language, ancestors]

    tree, depth, above = forest.tree_of_node[nodes], forest.depth[nodes], paths(forest)[nodes]
    apart = abs(above[:, None] - above) @ forest.time
    age, centres = forest.heights[tree] - depth, find_areas(study.languages.points)
    areas, weights = blend(node_places(forest, study.languages.points)[nodes], centres)
    fade = np.exp(-age / 6)
    field = fade[:, None] * np.einsum("ta,tac->tc", weights, np.eye(len(centres) + 1, len(centres))[areas])
    chord = np.sqrt(3) * 6371 * np.linalg.norm(centres[:, None] - centres, axis=2) / 3000
    same_trend = np.eye(len(tree), dtype=bool) | (tree[:, None] == tree) & (tree == 0)
    expected = (
        1.5**2 * np.exp(-apart / 4) * (tree[:, None] == tree)
        + 0.8**2 * (field @ ((1 + chord) * np.exp(-chord)) @ field.T + np.diag(1 - fade**2))
        + np.eye(len(nodes))
    ) / (1.5**2 + 0.8**2 + 1) + (
        1
        + 0.3**2 * np.sqrt(np.outer(age, age)) * (model.shared_trend + (1 - model.shared_trend) * same_trend)
    )
    version = layout.versions[0]
    np.testing.assert_allclose(
        covariance_of_tips(version.pattern, model.process(layout, version, parameters)), expected, atol=1e-4
    )


def test_places_are_the_conditional_means_of_brownian_motion():
    study = random_study(2, nodes=40, trees=1)
    forest, points = study.trees.forests[0], study.languages.points
    forest = Forest(forest.parent, forest.time + (forest.parent >= 0), forest.rate, forest.language)
    covariance = 1e6 + paths(forest) * forest.time @ paths(forest).T
    placed = np.isfinite(points[:, 0])
    tips = forest.tips_by_language[placed]
    expected = covariance[:, tips] @ np.linalg.solve(covariance[np.ix_(tips, tips)], points[placed])
    np.testing.assert_allclose(
        node_places(forest, points), expected / np.linalg.norm(expected, axis=1)[:, None], atol=5e-3
    )


@pytest.mark.parametrize("states", [2, 3])
def test_the_gradient_is_that_of_the_evidence(states, monkeypatch):
    monkeypatch.setattr("ursprache.models.tendency.inference._FIT_TOLERANCE", 1e-8)
    study, point = random_study(0, (states,), nodes=150), np.array([0.3, -0.2, 0.5, 0.1, -0.4, 0.2])
    layout, allowed = (
        lay_out(study, np.zeros((1, 0), int)),
        np.eye(states, dtype=bool)[study.traits[0].allowed.argmax(1)],
    )
    factors = _Propagation(Tendency(), layout, 1.0 * allowed, np.zeros(len(allowed), bool))
    up, down = (
        np.array(
            [factors.evidence_and_gradient(layout.versions[0], point + step)[0] for step in size * np.eye(6)]
        )
        for size in (1e-3, -1e-3)
    )
    np.testing.assert_allclose(
        factors.evidence_and_gradient(layout.versions[0], point)[1:], (up - down) / 2e-3, atol=2e-3
    )


@pytest.mark.parametrize("states", [2, 4])
def test_renaming_states_only_permutes_the_answer(states):
    study = random_study(1, (states,), nodes=90, versions=3)
    reconstruct, trait = (
        Reconstructor(study, [find_clade(study, name) for name in study.trees.names]),
        study.traits[0],
    )
    straight, reverse = (reconstruct(replace(trait, allowed=trait.allowed[:, ::way])) for way in (1, -1))
    assert straight.converged
    np.testing.assert_allclose(straight.probabilities, reverse.probabilities[:, ::-1], atol=1e-4)
    largest = np.bincount(tree_of_language(study)).argmax()
    assert straight.probabilities[largest].argmax() == largest % states


def test_it_needs_neither_coordinates_nor_dates_and_undated_trees_have_no_unit():
    study, answers = random_study(1, (2,)), []
    study = replace(study, languages=replace(study.languages, latitude=study.languages.latitude * np.nan))
    for factor in (1, 1000):
        forest = replace(study.trees.forests[0], time=study.trees.forests[0].time * factor)
        layout = lay_out(
            replace(study, trees=replace(study.trees, forests=(forest,), dated=False)), forest.roots[None]
        )
        answers.append(
            fit_tendency(Tendency(), layout, study.traits[0].allowed, np.arange(-3, 0), 1).probabilities
        )
    np.testing.assert_allclose(*answers, atol=1e-4, equal_nan=False)
