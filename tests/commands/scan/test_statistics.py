import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import ursprache
from ursprache.analysis.checks.baseline import family_log_score
from ursprache.analysis.checks.prediction import predict
from ursprache.analysis.pairs.discoveries import q_values
from ursprache.core.options import RunOptions
from ursprache.core.trait import Trait
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.coded import coded_only


@given(st.lists(st.floats(-20, 20) | st.just(-np.inf), min_size=2, max_size=30))
def test_q_values_are_benjamini_and_hochbergs_on_the_inverse_factors(factors):
    expected = false_discovery_control(np.minimum(np.exp(-np.array(factors)), 1))
    np.testing.assert_allclose(q_values(np.array(factors)), expected)


def test_factors_too_large_for_a_float_are_no_problem():
    np.testing.assert_allclose(q_values(np.array([2000.0, -2000.0, np.log(30)])), [0, 1, 0.05])


def test_the_false_discovery_rate_holds_when_the_tests_depend_on_each_other():
    random, shift = np.random.default_rng(0), 3.0
    is_null = np.arange(40) >= 10
    scores = 0.8 * random.normal(size=(2000, 1)) + 0.6 * random.normal(size=(2000, 40)) + shift * ~is_null
    found = np.array([q_values(shift * row - shift**2 / 2) <= 0.1 for row in scores])
    shares = found[:, is_null].sum(axis=1) / np.maximum(found.sum(axis=1), 1)
    assert shares.mean() <= 0.1 + 3 * shares.std() / np.sqrt(len(shares))
    assert found[:, ~is_null].mean() > 0.3


def naive_family_log_score(allowed, families, weight, flatness):
    coded = [k for k, row in enumerate(allowed) if not row.all()]
    scores = []
    for own in coded:
        world, family = np.full(3, flatness / 3), np.zeros(3)
        for other in set(coded) - {own}:
            world += allowed[other] / allowed[other].sum()
            family += allowed[other] / allowed[other].sum() * (families[other] == families[own])
        shares = family + weight * world / world.sum()
        scores.append(np.log(shares[allowed[own]].sum() / shares.sum()))
    return np.mean(scores)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 7), st.sampled_from("ABC")), max_size=6))
def test_family_frequencies_leave_each_language_out(rows):
    codes, families = zip((1, "A"), *rows, strict=True)
    allowed = (np.array(codes)[:, None] & [1, 2, 4]) > 0
    found = family_log_score(Trait("t", "t", tuple("xyz"), allowed), SimpleNamespace(family=families))
    grid = itertools.product(2.0 ** np.arange(-3, 9), repeat=2)
    assert found == pytest.approx(max(naive_family_log_score(allowed, families, *pair) for pair in grid))


def test_cutting_off_the_languages_without_a_value_changes_no_likelihood_or_prediction(database):
    frame = pd.read_csv(database["data"])
    frame.loc[(frame.index % 16 > 5) | (frame.index // 16 == 2), "middle"] = "?"
    rates = pd.DataFrame([[0, 0.1], [0.3, 0]], ["no", "yes"], ["no", "yes"])
    whole = ursprache.fit(**database | {"data": frame}, trait="middle", rates=rates, root="no=0.9,yes=0.1")
    study = coded_only(whole.study)
    cut = sample(whole.model, study, RunOptions(), Workers())
    assert (len(study.languages), len(study.trees.names)) == (7 * 6, 7)
    assert cut.log_likelihood == pytest.approx(whole.log_likelihood)
    np.testing.assert_allclose(predict(cut).scores, whole.prediction.scores[whole.trait.has_value], rtol=1e-5)
