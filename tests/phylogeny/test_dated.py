"""Dated trees: clades, dates and the law by which polytomies are resolved."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from ursprache.core.errors import UrspracheError
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.comparison import clades, common_ancestors
from ursprache.phylogeny.constants import shipped_branching
from ursprache.phylogeny.dated.branching import (
    AGE,
    COLUMNS,
    FLOOR,
    FORGETTING,
    IS_NAMED,
    NEAR,
    POOL,
    SHORTEST_STEP,
    SIZE,
    date,
    keep_sampled,
)
from ursprache.phylogeny.dated.known import SHORTEST_TIP
from ursprache.phylogeny.generate import generate_trees

MODEL = shipped_branching()
STRICT = MODEL._replace(closeness=8)


def parted(tree):
    """The years at which each pair parted, where the deepest tip is a living language."""
    return 1000 * (tree.heights[0] - tree.depth)[common_ancestors(tree)]


def naive_resolutions(groups, points, closeness):
    """The probability of each set of clades that joining the groups can give."""
    if len(groups) == 2:
        return {frozenset(): 1.0}
    odds = {
        (a, b): (np.mean([np.sum((points[i] - points[j]) ** 2) for i in a for j in b]) + NEAR)
        ** (-closeness / 2)
        for a, b in itertools.combinations(groups, 2)
    }
    law = Counter()
    for (a, b), weight in odds.items():
        for rest, chance in naive_resolutions(groups - {a, b} | {a | b}, points, closeness).items():
            law[rest | {a | b}] += chance * weight / sum(odds.values())
    return law


@given(st.lists(st.lists(st.sampled_from("ABC"), max_size=4), min_size=2, max_size=30), st.integers(0, 9))
def test_every_clade_is_kept_and_languages_end_at_their_dates(make, paths, seed):
    years = np.random.default_rng(seed).choice([0, 0, 0, 900, 9000], len(paths))
    years[0] = 0
    languages = make(*("/".join(["Uralic", *path]) for path in paths), years_ago=years)
    tree = generate_trees(languages, "dated", 1, seed).forests[0]
    named = {
        frozenset(row for row, other in enumerate(paths) if other[:level] == path[:level])
        for path in paths
        for level in range(1, len(path) + 1)
    }
    assert {clade for clade in named if 1 < len(clade) < len(paths)} <= clades(tree)
    np.testing.assert_allclose(parted(tree).diagonal(), years, atol=1e-6)
    assert tree.time[tree.tips].min() >= SHORTEST_TIP / 1000 - 1e-12


@pytest.mark.parametrize("closeness", [0, 1.5])
def test_polytomies_are_resolved_by_the_stated_law(make, closeness):
    languages, count = make(*"FFFFF"), 8000
    law = naive_resolutions({frozenset({tip}) for tip in range(5)}, languages.points, closeness)
    sample = generate_trees(languages, "dated", count, 0, branching=MODEL._replace(closeness=closeness))
    seen = Counter(frozenset(clades(tree)) for tree in sample.forests)
    assert chisquare([seen[key] for key in law], [count * chance for chance in law.values()]).pvalue > 1e-4


def random_tree(generator, leaves):
    """The parents of a tree with nodes of one or two children, children first."""
    parent, open_nodes = [-1] * leaves, list(range(leaves))
    while len(open_nodes) > 1:
        for _ in range(generator.integers(1, 3)):
            parent[open_nodes.pop(generator.integers(len(open_nodes)))] = len(parent)
        open_nodes.append(len(parent))
        parent.append(-1)
    return np.array(parent, np.int32)


def line_up(parent, node):
    return [node, *line_up(parent, parent[node])] if node >= 0 else []


@pytest.mark.parametrize("seed", range(5))
def test_dating_agrees_with_its_formula(seed):
    generator, leaves = np.random.default_rng(seed), 12
    parent = random_tree(generator, leaves)
    clade, noise = np.zeros((len(parent), COLUMNS)), generator.standard_normal(len(parent))
    for leaf in range(leaves):
        clade[line_up(parent, leaf), SIZE] += generator.integers(1, 9)
    clade[:, IS_NAMED], clade[:, FLOOR] = generator.integers(2, size=len(parent)), 10
    clade[line_up(parent, 0), FLOOR] = 900
    clade[-1, AGE], clade[parent[1], AGE] = 6000, 1000
    before = clade.copy()

    def age_and_score(node):
        size, named, floor, known = before[node, [SIZE, IS_NAMED, FLOOR, AGE]]
        if known:
            return known, noise[node]
        (older, score), larger = age_and_score(parent[node]), before[parent[node], SIZE]
        r = (size / larger) ** FORGETTING
        score = r * score + np.sqrt(1 - r**2) * noise[node]
        growth = (MODEL.scale + MODEL.stem * named) / size**MODEL.size - MODEL.scale / larger**MODEL.size
        free = 1000 / (1000 / older + growth * np.exp(MODEL.scatter * score)) * (1 - SHORTEST_STEP)
        return np.hypot(floor, np.sqrt(older**2 - floor**2) * free / older), score

    date(parent, leaves, MODEL, noise, clade)
    np.testing.assert_allclose(
        clade[leaves:, AGE], [age_and_score(node)[0] for node in range(leaves, len(parent))]
    )


@pytest.mark.parametrize("seed", range(10))
def test_cutting_keeps_the_marked_nodes_and_their_common_ancestors(seed):
    generator = np.random.default_rng(seed)
    parent = random_tree(generator, 15)
    marked = generator.choice(len(parent), 5, replace=False)
    lines = [line_up(parent, node) for node in marked]
    kept = sorted({min(set(left) & set(right)) for left in lines for right in lines})
    above = [next((up for up in line_up(parent, node)[1:] if up in kept), None) for node in kept]
    clade = np.zeros((len(parent), COLUMNS))
    clade[:, AGE] = 1000 * np.arange(len(parent))
    number, new_parent, time = np.empty_like(parent), np.empty(len(kept), np.int32), np.zeros(len(kept))
    keep_sampled(parent.copy(), clade, np.isin(np.arange(len(parent)), marked), number, new_parent, time)
    assert np.flatnonzero(number >= 0).tolist() == kept
    assert new_parent.tolist() == [-1 if up is None else kept.index(up) for up in above]
    assert time.tolist() == [0 if up is None else up - node for node, up in zip(kept, above, strict=True)]


def test_every_named_clade_has_a_node_of_its_own_above_just_its_languages(make):
    languages = make("F/A/X", "F/B", "F/B/Y", "F/B/Y", "G/C", "")
    sample = generate_trees(languages, "dated", 10, 0)
    assert sample.clades.keys() == set("FAXBYGC")
    for number, forest in enumerate(sample.forests):
        assert len({nodes[number] for nodes in sample.clades.values()}) == len(sample.clades)
        for name, nodes in sample.clades.items():
            below = [nodes[number] in line_up(forest.parent, tip) for tip in forest.tips_by_language]
            assert below == [name in lineage for lineage in languages.lineage]


def test_a_polytomy_larger_than_the_pool_still_follows_the_map(make):
    east = np.arange(8 * POOL) % 2
    languages = make(*"F" * len(east), latitude=np.linspace(0, 1, len(east)), longitude=90 * east)
    tree = generate_trees(languages, "dated", 1, 0, branching=STRICT).forests[0]
    assert frozenset(np.flatnonzero(east).tolist()) in clades(tree)


def test_varieties_of_one_language_are_sisters(make):
    sample = generate_trees(make(*"FFFFF", glottocode=["a", "b", "a", "", "a"]), "dated", 20, 0)
    assert all(frozenset({0, 2, 4}) in clades(tree) for tree in sample.forests)
    assert all((tree.time[:-1] > 0).all() for tree in sample.forests)


def test_an_unclassified_language_can_join_its_neighbour(make):
    languages = make("F/A", "F/B", "", family="F", latitude=[0, 50, 0], longitude=[0, 0, 1])
    assert clades(generate_trees(languages, "dated", 1, 0, branching=STRICT).forests[0]) == {
        frozenset({0, 2})
    }


def test_given_clade_ages_hold_and_stay_in_order(make):
    languages = make("F/A/X", "F/A/X", "F/A", "F/B", "F/B")
    ages = {"X": Age(2000, 500), "A": Age(2100, 500), "B": Age(9000, 0)}
    years = np.array(
        [parted(tree) for tree in generate_trees(languages, "dated", 1000, 0, ages=ages).forests]
    )
    np.testing.assert_allclose(years[:, 3, 4], 9000)
    assert (years[:, 0, 1] < years[:, 0, 2]).all()
    assert (years[:, 0, 3] > 9000).all()
    for drawn, mean in ((years[:, 0, 1], 2000), (years[:, 0, 2], 2100)):
        assert drawn.mean() == pytest.approx(mean, abs=4 * 500 / np.sqrt(len(drawn)))
        assert drawn.std() == pytest.approx(500, rel=4 / np.sqrt(2 * len(drawn)))


def test_an_age_that_contradicts_a_date_names_both(make):
    languages = make("F/A", "F/A", "F", name=["Old", "New", "Other"], years_ago=[3000, 0, 0])
    with pytest.raises(UrspracheError, match=r"given for A, about 2,000 .* Old within it, at about 3,000"):
        generate_trees(languages, "dated", 5, 0, ages={"A": Age(2000, 0)})


def test_rates_have_mean_one_and_leave_times_alone(make):
    still, varied = (
        generate_trees(make(*"F" * 5001), "dated", 1, 0, rate_spread=spread).forests[0] for spread in (0, 0.5)
    )
    np.testing.assert_array_equal(still.time, varied.time)
    assert (still.rate == 1).all()
    assert varied.rate.mean() == pytest.approx(1, abs=4 * varied.rate.std() / 100)
    assert np.log(varied.rate).std() == pytest.approx(0.5, rel=4 / np.sqrt(20_000))


def test_top_level_families_stay_whole_under_an_added_root(make):
    sample = generate_trees(make("F", "G", "F", "G", family="F"), "dated", 20, 0)
    assert all(clades(tree) == {frozenset({0, 2}), frozenset({1, 3})} for tree in sample.forests)
