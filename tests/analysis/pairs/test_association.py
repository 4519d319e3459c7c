"""What is read off the dependent model's rates, and the rule of the verdict."""

import numpy as np
import pytest
from scipy.linalg import null_space

from ursprache.analysis.pairs.association import first_trait_leads, odds_ratios
from validation.pairs import pair_rates


def uneven_rates(random):
    return pair_rates(random) * random.lognormal(size=(4, 4))


def test_the_odds_ratio_is_that_of_the_stationary_distribution():
    random = np.random.default_rng(0)
    rates = uneven_rates(random)
    shares = null_space((rates - np.diag(rates.sum(axis=1))).T)[:, 0]
    assert odds_ratios(rates) == pytest.approx(shares[0] * shares[3] / shares[1] / shares[2])
    assert odds_ratios(pair_rates(random)) == pytest.approx(1)
    assert odds_ratios(pair_rates(random, pull=3)) == pytest.approx(9)


@pytest.mark.parametrize("start", range(4))
def test_the_order_of_changes_matches_simulated_passages(start):
    random = np.random.default_rng(start)
    rates, count = uneven_rates(random), 4000
    steps, last = (rates / rates.sum(axis=1, keepdims=True)).cumsum(axis=1), []
    for _ in range(count):
        state = start
        while state != 3 - start:
            before, state = state, int(np.searchsorted(steps[state], random.random()))
        last.append(before)
    expected = first_trait_leads(rates, start)
    error = np.sqrt(expected * (1 - expected) / count)
    assert np.mean(np.array(last) == start ^ 2) == pytest.approx(expected, abs=4 * error)
