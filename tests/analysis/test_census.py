"""Counts of the sample, and the information criterion."""

import numpy as np
import pytest

from tests.analysis.small import naive_below
from ursprache.analysis.census import information_criterion, states_by_family


def test_counts_and_the_criterion(separate):
    assert states_by_family(separate).sum(axis=1).to_dict() == {"Family 0": 12, "Family 1": 8}
    forest, allowed = separate.study.trees.forests[0], separate.trait.allowed
    best = max(
        sum(np.log(naive_below(forest, allowed, rates[tree])[tree].mean()) for tree in range(2))
        for rates in separate.posterior.values["family_rate"].reshape(-1, 2, 3, 3).astype(float)
    )
    expected = {"log_likelihood": best, "parameters": 12, "languages": 20, "bic": 12 * np.log(20) - 2 * best}
    assert information_criterion(separate) == pytest.approx(expected, rel=1e-5)
