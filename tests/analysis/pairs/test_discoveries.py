"""The control of false discoveries, against SciPy's and in simulation."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from ursprache.analysis.pairs.discoveries import q_values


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
