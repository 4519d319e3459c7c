from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from tests.analysis.small import fitted, fixed, small_study
from ursprache import UrspracheError
from ursprache.analysis.reliability import refit_shuffled, root_recovery, split_half
from ursprache.runs.workers import Workers


@pytest.fixture(scope="module")
def found():
    return fitted(small_study((41, 30, 1), forests=2), prior="exponential:0.1")


def test_shuffling_lowers_the_likelihood(found):
    shuffled = refit_shuffled(found, draws=200)
    assert shuffled.trait.counts.tolist() == found.trait.counts.tolist()
    assert shuffled.posterior.statistics["log_likelihood"].max() < found.log_likelihood


def test_halves_divide_each_family_evenly(found):
    halves = []

    def rebuild(rows, seed):
        halves.append(rows)
        return found.study

    split_half(found, 2, rebuild=rebuild)
    assert halves[0].tolist() != halves[2].tolist()
    for first, second in (halves[:2], halves[2:]):
        assert sorted([*first, *second]) == list(range(72))
        assert np.sum(first < 41) in (20, 21)
        assert np.sum((first >= 41) & (first < 71)) == 15


def test_halves_agree_on_roots_that_every_language_shows(found):
    trait = replace(found.trait, allowed=np.eye(3, dtype=bool)[np.repeat([0, 1, 2], [41, 30, 1])])
    table = split_half(fixed(replace(found.study, traits=(trait,)), 0.01 * (1 - np.eye(3))), 3)
    assert (table["roots"] > 0.99).all()
    assert table["rates"].isna().all()


def test_results_do_not_depend_on_the_workers(found):
    with ThreadPoolExecutor(2) as threads:
        assert split_half(found, 2, workers=Workers(threads)).equals(split_half(found, 2))
        assert root_recovery(found, 0.1, 3, workers=Workers(threads)).equals(root_recovery(found, 0.1, 3))


def test_a_root_that_is_never_left_is_always_recovered(found):
    trials = root_recovery(found, 0, 12)
    assert trials["recovered"].all()
    assert trials["family"].tolist() == ["Family 0", "Family 1"] * 6
    assert trials["root"].nunique() > 1


def test_a_root_that_is_left_at_once_is_recovered_no_better_than_by_chance(found):
    assert root_recovery(found, 1000, 24)["recovered"].sum() <= binom.ppf(0.9999, 24, 1 / 3)


def test_bad_counts_get_a_message(found):
    for ask in (
        lambda: split_half(found, 0),
        lambda: root_recovery(found, 1, 0),
        lambda: root_recovery(found, -1),
    ):
        with pytest.raises(UrspracheError, match="or more"):
            ask()
