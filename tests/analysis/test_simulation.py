"""Simulated states have the distribution that the model gives them."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import ursprache
from tests.analysis.cases import (
    MODELS,
    OTHER_TREE,
    TABLE,
    TREE,
    Naive,
    assert_mean,
    at_values,
    many_families,
    model_case,
    on_trees,
    planned,
    rate_table,
)
from ursprache.analysis.simulation import ForestPicker, Simulator, simulate_states
from ursprache.cli import main
from ursprache.core.data_options import DataOptions
from ursprache.core.forest import Forest
from ursprache.core.options import ModelOptions
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.choices import build_model
from ursprache.study.prepare import prepare

RATES = np.array([[0, 0.5, 0.1], [0.2, 0, 0.9], [0.7, 0, 0]])


def sticks(count, time, rate=1.0):
    """Trees of one branch."""
    parent = np.where(np.arange(2 * count) % 2, -1, np.arange(2 * count) + 1).astype(np.int32)
    language = np.where(parent < 0, -1, parent // 2).astype(np.int32)
    return Forest(parent, (parent >= 0) * time, np.full(2 * count, rate), language)


@pytest.mark.parametrize("time", [0.0, 0.4, 20.0, 1e12])
def test_a_branch_follows_its_transition_matrix(time):
    roots = np.array([0.5, 0.2, 0.3])
    states = simulate_states(sticks(20_000, time, 2.0), RATES, roots, np.random.default_rng(0))
    expected = roots[:, None] * expm((RATES - np.diag(RATES.sum(axis=1))) * min(2 * time, 1e3))
    assert_mean(np.eye(9)[3 * states[1::2] + states[::2]], expected.ravel())


def test_a_long_branch_remembers_what_its_slow_rates_keep():
    rates = np.array([[0, 1e4, 0], [1e4, 0, 1], [0, 0, 0]])
    states = simulate_states(sticks(5000, 1.0), rates, [1, 0, 0], np.random.default_rng(0))
    assert_mean(np.eye(3)[states[::2]], expm(rates - np.diag(rates.sum(axis=1)))[0])


def test_each_tree_has_its_root_and_each_branch_its_matrix():
    stack = np.array([[[0, 0], [0, 0]], [[0, 50], [0, 0]]])
    roots, matrix = np.eye(2)[[0, 0, 1]], [0, 0, 1, 0, 1, 0]
    states = simulate_states(sticks(3, 1.0), stack, roots, np.random.default_rng(0), matrix)
    assert states.tolist() == [0, 0, 1, 0, 1, 1]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_gives_the_joint_distribution_of_root_and_languages(name):
    simulator, values = model_case(name)
    forest, size, count = simulator.study.trees.forests[0], len(simulator.model.states), 3000
    naive, rows = Naive(simulator, values, forest), [0, 1, 4]
    tips = [forest.tips[forest.language[forest.tips] == row][0] for row in rows]
    ends = np.tile(np.eye(size), (naive.classes, 1)), *map(naive.shows, rows)
    expected = np.einsum("abcd,ai,bj,ck,dl->ijkl", naive.joint([len(forest) - 1, *tips], {}), *ends)
    draws = np.tile(values, (count, 1)), np.zeros((count, 1), int)
    made = simulator.simulate_each(*draws, np.random.default_rng(1))
    cells = [np.ravel_multi_index((one.roots[0], *one.shown[rows]), expected.shape) for one in made]
    assert_mean(np.eye(expected.size)[cells], expected.ravel())


def test_the_prior_of_jumps_is_uniform_over_the_patterns_that_connect_all_states():
    simulator, random = (
        planned(trait="three", jump=True, prior="exponential:2", root="stationary"),
        np.random.default_rng(0),
    )
    rates = np.array([simulator.named(simulator.prior_values(random))["rate"] for _ in range(1500)])
    assert reachable(rates).all()
    # Of the 18 such patterns of three states, 2 have three rates, 9 have four, 6 have five and 1 has six.
    assert_mean(np.eye(7)[(rates > 0).sum(axis=(1, 2))], np.array([0, 0, 0, 2, 9, 6, 1]) / 18)
    assert_mean(rates[rates > 0], 2)


def test_trees_are_mixed_from_several_forests():
    plan = ursprache.fit(dry_run=True, families=["Uralic", "Turkic", "Basque"], num_trees=3)
    forests, choice = plan.study.trees.forests, np.array([2, 0, 1])
    mixed = ForestPicker(plan.study.trees).forest(choice)
    expected = Forest.join([forests[forest].tree(tree) for tree, forest in enumerate(choice)])
    for part in ("parent", "time", "rate", "language"):
        assert np.array_equal(getattr(mixed, part), getattr(expected, part))


def test_simulated_values_replace_only_those_that_the_study_has():
    simulator = planned(trait="three")
    (trait,) = simulator.as_study(np.array([2, 2, 1, 0, 0, 1, 0])).traits
    assert trait.has_value.tolist() == [True, True, True, False, True, True, True]
    assert trait.allowed[trait.has_value].nonzero()[1].tolist() == [2, 2, 1, 0, 1, 0]


def test_the_command_writes_what_its_own_hint_fits(capsys):
    rate_table(RATES / 10, ["a, b", "c", "d"]).to_csv("rates.csv")
    words = "--rates rates.csv --families Uralic,Turkic,Basque --num-trees 2 --count 3 --out made"
    assert main(["simulate", *words.split(), "--root", "c=1"]) == 0
    assert set(pd.read_csv("made/true_roots.csv")["state"]) == {"c"}
    hint = shlex.split(capsys.readouterr().out.partition("To fit it: ursprache")[2].splitlines()[0])
    assert main([*hint, "--rates", "rates.csv", "--no-report", "--out", "fitted"]) == 0
    assert len(ursprache.load("fitted").study.languages) == len(pd.read_csv("made/traits.csv"))


def test_simulating_from_a_run_follows_its_rates_and_its_seed():
    options = on_trees(**many_families(30, 2, list("xyz")), rates=rate_table(RATES), root="x=1")
    result = ursprache.fit(**options)
    made = ursprache.simulate(result, count=50)
    assert set(made.roots["state"]) == {"x"}
    assert made.rates["rate"][:6].tolist() == [0.5, 0.1, 0.2, 0.9, 0.7, 0]
    pairs = (made.traits[made.names].to_numpy()[..., None] == np.array(list("xyz"))).reshape(-1, 3)
    assert_mean(pairs, expm((RATES - np.diag(RATES.sum(axis=1))) * 0.5)[0])
    assert made.traits.equals(ursprache.simulate(result, count=50).traits)
    assert not made.traits.equals(ursprache.simulate(result, count=50, seed=2).traits)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a stored run or --rates"),
        ({"run": "run", "rates": "rates.csv"}, "either a stored run or --rates"),
        ({"run": "run", "count": 0}, "--count must be"),
        ({"run": "run", "seed": -1}, "--seed must be"),
        ({"run": "run", "num_trees": 3}, "takes no --num-trees"),
        ({"run": "run", "out": "made.csv"}, "names a folder"),
        ({"run": "run", "out": "run", "overwrite": True}, "holds the result of fit"),
        ({"rates": rate_table([[0, 1, 1], [0, 0, 0], [0, 0, 0]])}, "no single stationary"),
        ({"rates": rate_table(RATES)[:1]}, "two or more states"),
        ({"rates": rate_table(RATES), "root": "w=1"}, "Unknown state 'w'"),
        ({"rates": rate_table(RATES), "famlies": "Uralic"}, "Unknown option 'famlies'"),
    ],
)
def test_bad_requests_name_their_cause(options, message):
    Path("run").mkdir()
    Path("run/posterior.nc").touch()
    with pytest.raises(ursprache.UrspracheError, match=message):
        ursprache.simulate(**options)


def test_a_pair_becomes_two_columns():
    options = on_trees(TREE + OTHER_TREE, TABLE | {"other": list("pqqppq?")}, trait=["two", "other"])
    study = prepare(DataOptions(**{key: value for key, value in options.items() if key != "workers"}), 1)
    simulator = Simulator(build_model(ModelOptions(constraint="dependent", contact=True), study), study)
    values = simulator.prior_values(np.random.default_rng(0))
    named = simulator.named(values)
    named["contact_share"][:], named["contact_field"].reshape(-1, 4)[:] = [0, 1], [0.5, 0.5, 0, 1]
    made = ursprache.simulate(at_values(simulator, values), count=40)
    assert set(made.traits.filter(like="first").to_numpy().flat) == {"x", "y"}
    assert set(made.traits.filter(like="second").to_numpy().flat) == {"q"}
