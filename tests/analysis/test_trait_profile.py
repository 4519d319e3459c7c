"""The baseline of family frequencies, against a loop over the languages."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ursprache.analysis.trait_profile import family_log_score
from ursprache.core.trait import Trait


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
