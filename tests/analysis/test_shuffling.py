import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from tests.analysis.small import RATES, random_tree, small_study
from ursprache import UrspracheError
from ursprache.analysis.shuffling import fewest_changes, phylogenetic_signal, shuffle_tips
from ursprache.core.forest import Forest


def naive_fewest_changes(forest, allowed):
    options = [
        np.flatnonzero(allowed[row]) if row >= 0 else range(allowed.shape[1]) for row in forest.language
    ]
    histories = np.array(list(itertools.product(*options)))
    below = np.flatnonzero(forest.parent >= 0)
    return (histories[:, below] != histories[:, forest.parent[below]]).sum(axis=1).min()


def with_values(study, allowed):
    return replace(study, traits=(replace(study.traits[0], allowed=allowed),))


@pytest.mark.parametrize("seed", range(25))
def test_fewest_changes_match_a_search_of_all_histories(seed):
    random = np.random.default_rng(seed)
    forest = Forest.join([random_tree(random, range(6), widest=4), random_tree(random, [6])])
    allowed = np.eye(3, dtype=bool)[random.integers(3, size=7)] | (random.random((7, 3)) < 0.2)
    assert fewest_changes(forest.parent, forest.language, allowed) == naive_fewest_changes(forest, allowed)


def test_a_shuffle_keeps_each_family_s_counts_and_its_gaps():
    study = small_study((30, 20), rates=5 * RATES)
    allowed = study.traits[0].allowed | (np.arange(50) % 7 == 0)[:, None]
    shuffled = shuffle_tips(with_values(study, allowed)).traits[0].allowed
    assert (shuffled != allowed).any()
    assert shuffled[::7].all()
    for rows in study.languages.by_family().values():
        assert shuffled[rows].sum(axis=0).tolist() == allowed[rows].sum(axis=0).tolist()


def test_families_that_differ_are_signal_unless_values_stay_within_them():
    study = with_values(small_study((15, 15)), np.eye(3, dtype=bool)[np.repeat([0, 1], 15)])
    across, within = phylogenetic_signal(study, 99), phylogenetic_signal(study, 99, within_families=True)
    assert (across.changes, across.strength, across.p_value) == (0, 1, 0.01)
    assert (within.strength, within.p_value) == (0, 1)


def test_a_trait_without_signal_is_rarely_called_significant():
    study, runs = small_study((40, 30), forests=3, rates=3 * RATES), 200
    found = [
        phylogenetic_signal(shuffle_tips(study, k, within_families=False), 19, 1000 + k) for k in range(runs)
    ]
    assert sum(signal.p_value <= 0.1 for signal in found) <= binom.ppf(0.9999, runs, 0.1)
    strengths = np.array([signal.strength for signal in found])
    assert abs(strengths.mean()) < 4 * strengths.std() / np.sqrt(runs)


def test_no_shuffles_is_an_error():
    with pytest.raises(UrspracheError, match="1 or more"):
        phylogenetic_signal(small_study(), 0)
