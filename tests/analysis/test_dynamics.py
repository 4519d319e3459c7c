"""Transition matrices and what follows from them, against plain linear algebra."""

import numpy as np
import pytest
from scipy.linalg import expm

from tests.naive import generator, naive_stationary, random_rates
from ursprache.analysis.dynamics import forecast_draws, long_run, transition_matrices


@pytest.mark.parametrize("time", [0, 1e-6, 1, 300])
def test_transition_matrices(time):
    rates = np.array([random_rates(np.random.default_rng(seed), 4, 10.0**seed) for seed in range(3)])
    np.testing.assert_allclose(
        transition_matrices(rates, time), [expm(generator(r) * time) for r in rates], atol=1e-9
    )


def test_the_long_run_and_the_forecast():
    rates, today = random_rates(np.random.default_rng(0), 3) * [1, 1e-4, 100], np.array([0.2, 0.3, 0.5])
    np.testing.assert_allclose(long_run(rates, today), naive_stationary(rates), rtol=1e-6)
    np.testing.assert_allclose(forecast_draws(rates[None], today, 2, 8)[0, 4], today @ expm(generator(rates)))
    # From the first state a quarter ends in the second, and the rest in the third.
    np.testing.assert_allclose(
        long_run(np.array([[0, 1, 3], [0, 0, 0], [0, 0, 0.0]]), today), [0, 0.35, 0.65], atol=1e-9
    )
