"""Comparisons between sisters, against a recursive twin and on the cases that mislead Pagel's test."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from ursprache.analysis.pairs.origins import compare_sisters
from validation.pairs import UNRELATED, as_study, dependent


def naive_sums(study):
    """Return the covariance between sisters, and the parallel and crossed forks, of a study without coordinates."""
    forest, totals = study.trees.forests[0], np.zeros(3)

    def visit(node):
        if node >= 0 and (row := forest.language[node]) >= 0:
            values = np.array([trait.allowed[row, 0] for trait in study.traits], float)
            return [(values, 2 * values - 1)] if all(trait.has_value[row] for trait in study.traits) else []
        daughters = [found for child in np.flatnonzero(forest.parent == node) for found in visit(child)]
        if not daughters:
            return []
        means, majorities = np.array(daughters).swapaxes(0, 1)
        count = [tuple(majority) for majority in majorities].count
        covariance = (means - means.mean(axis=0)).prod(axis=1).sum()
        totals[:] += covariance, min(count((1, 1)), count((-1, -1))), min(count((1, -1)), count((-1, 1)))
        return [(means.mean(axis=0), np.sign(majorities.sum(axis=0)))]

    visit(-1)
    return totals


def unplaced(table):
    return {name: column for name, column in table.items() if not name.endswith("itude")}


@pytest.mark.parametrize("seed", range(4))
def test_the_sums_match_a_recursive_walk(world, study_of, seed):
    table = unplaced(world(7, 9, seed))
    table["A"][::5] = "?"
    study = study_of(table, num_trees=1)
    found = compare_sisters(study)
    assert [found.covariance.sum(), found.concordant.sum(), found.discordant.sum()] == pytest.approx(
        naive_sums(study)
    )


def test_a_polytomy_and_a_one_child_node(study_of, tmp_path):
    (tmp_path / "tree.nwk").write_text("((a:1,b:1,c:1,d:1):1,((e:1):1,f:2):1);")
    table = {"language": list("abcdef"), "A": list("xxyyxy"), "B": list("ppqqqp")}
    found = compare_sisters(
        study_of(table, trees=str(tmp_path / "tree.nwk"), unit="millennia", num_trees=None)
    )
    assert (found.concordant.sum(), found.discordant.sum(), found.covariance.sum()) == (2, 1, 0.5)


@pytest.mark.parametrize("keep", [dict, unplaced])
def test_one_family_that_differs_in_both_traits_is_one_origin_at_most(world, study_of, keep):
    study = study_of(keep(world(10, 20)))
    found = compare_sisters(as_study(study, 3 * (np.array(study.languages.family) == "Stock 0")))
    assert found.concordant.sum() <= 1
    assert abs(found.score) < 1.96


def test_swapping_the_states_of_one_trait_turns_the_sign(world, study_of):
    study = study_of(world(10, 10))
    first, second = study.traits
    turned = replace(study, traits=(first, replace(second, allowed=~second.allowed)))
    before, after = compare_sisters(study), compare_sisters(turned)
    assert after.score == pytest.approx(-before.score)
    assert after.discordant == pytest.approx(before.concordant)


@pytest.mark.parametrize("keep", [dict, unplaced])
def test_the_score_seldom_passes_by_chance_and_mostly_under_dependence(world, study_of, keep):
    study, random = study_of(keep(world(30, 12)), num_trees=1), np.random.default_rng(0)

    def passes(simulate, count, **options):
        pairs = (
            as_study(study, simulate(study, study.trees.forests[0], random, **options)) for _ in range(count)
        )
        return sum(abs(compare_sisters(pair).score) >= 1.96 for pair in pairs)

    assert passes(UNRELATED["rates vary by family"], 60) <= stats.binom.isf(1e-4, 60, 0.06)
    assert passes(dependent, 15, pull=8) >= stats.binom.ppf(1e-4, 15, 0.9)
