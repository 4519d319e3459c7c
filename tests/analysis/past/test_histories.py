"""Stochastic character maps match their analytic expectation, and other programs read them."""

import json
import shutil
import subprocess
from pathlib import Path

import dendropy
import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.analysis.cases import (
    MODELS,
    OTHER_TREE,
    TABLE,
    TREE,
    Naive,
    assert_mean,
    at_values,
    model_case,
    on_trees,
    planned,
    rate_table,
)
from ursprache.analysis.intervals import interval
from ursprache.analysis.past.histories import BETWEEN
from ursprache.analysis.past.history_trees import plain_names
from ursprache.analysis.simulation import ForestPicker, Simulator
from ursprache.cli import main
from ursprache.commands.histories.command import histories
from ursprache.models.groups import OTHERS

RATES = rate_table([[0, 0.5, 0.1], [0.2, 0, 0.9], [0.7, 0, 0]])
SISTERS = {"A": "x", "B": "y"}


def counted(found):
    """By history, family, source and target: the count, with the time in each state on the diagonal."""
    events, size = found.events, found.dwell.shape[2]
    counts = found.dwell[..., None] * np.eye(size)
    codes = (events[column].cat.codes for column in ("family", "source", "target"))
    np.add.at(counts, (events["history"] - 1, *codes), 1)
    return counts


def assert_expected(found, *expectations):
    counts = counted(found)
    for family in expectations[0]:
        mean = np.mean([expected[family] for expected in expectations], axis=0)
        assert_mean(counts[:, found.families.index(BETWEEN if family == OTHERS else family)], mean)


@pytest.mark.parametrize("name", MODELS)
def test_counts_and_times_match_their_expectation_in_every_family(name):
    simulator, values = model_case(name)
    naive = Naive(simulator, values, simulator.study.trees.forests[0])
    assert_expected(at_values(simulator, values).histories(4000), naive.expected(naive.data()))


def test_a_known_ancestor_binds_every_history():
    simulator = planned(trait="three", rates=RATES, known="A,B=z")
    values, forest = simulator.prior_values(np.random.default_rng(0)), simulator.study.trees.forests[0]
    node, naive = forest.parent[forest.language == 0][0], Naive(simulator, values, forest)
    found = at_values(simulator, values).histories(2000)
    assert {history.states[node] for history in found.maps} == {2}
    assert_expected(found, naive.expected(naive.data() | {node: np.eye(3)[2]}))


def test_each_family_keeps_to_its_own_tree_and_rate_multipliers_leave_time_alone():
    table = {
        "language": ["Finnish", "Estonian", "Hungarian", "Turkish", "Yakut", "Chuvash"],
        "t": list("xyzzxx"),
    }
    plan = ursprache.fit(dry_run=True, data=table, rates=RATES / 3, num_trees=2, rate_spread=1)
    simulator, choices = Simulator(plan.model, plan.study), [[0, 1], [1, 1]]
    values = simulator.prior_values(np.random.default_rng(0))
    twins = [
        Naive(simulator, values, ForestPicker(simulator.study.trees).forest(np.array(choice)))
        for choice in choices
    ]
    found = at_values(simulator, values, choices).histories(3000)
    assert_expected(found, *(naive.expected(naive.data()) for naive in twins))


@pytest.mark.parametrize(("constraint", "values", "changes"), [(None, "xy", 1), ("ordered", "xz", 2)])
def test_sisters_that_differ_over_no_time_get_the_fewest_changes(constraint, values, changes):
    data = dict(zip("ABC", [*values, "y"], strict=True))
    simulator = planned(trees="((A:1e-9,B:1e-9):1,C:1);", data=data, constraint=constraint)
    events = at_values(simulator, simulator.prior_values(np.random.default_rng(0))).histories(200).events
    assert events[events["branch"].isin(["A", "B"])].groupby("history").size().tolist() == [changes] * 200


@pytest.mark.parametrize("rate", [30, 5000])
def test_saturated_branches_change_at_the_stationary_rate(rate):
    rates = rate_table([[0, rate], [3 * rate, 0]])
    result = ursprache.fit(**on_trees("(A:1,B:1);", SISTERS, rates=rates))
    simulator = Simulator(result.model, result.study)
    naive = Naive(
        simulator, simulator.prior_values(np.random.default_rng(0)), simulator.study.trees.forests[0]
    )
    (expected,) = naive.expected(naive.data()).values()
    assert expected[0, 1] == pytest.approx(1.5 * rate, rel=0.02)
    found = result.histories(60)
    assert_mean(counted(found).sum(axis=1), expected)
    assert_mean(found.dwell.sum(axis=1) * rate, np.diag(expected) * rate)


def test_endless_histories_are_refused():
    result = ursprache.fit(**on_trees("(A:1,B:1);", SISTERS, rates=rate_table([[0, 1e9], [1e9, 0]])))
    with pytest.raises(ursprache.UrspracheError, match="saturated"):
        result.histories(1)


def test_the_date_of_an_irreversible_change_is_a_truncated_exponential():
    options = on_trees("(A:2,B:2);", SISTERS, rates=rate_table([[0, 1], [0, 0]]), root="x=1")
    found = ursprache.fit(**options).histories(4000)
    assert set(found.events["branch"]) == {"B"}
    waits = 2 - found.events["age"].to_numpy() / 1000
    points = np.array([0.2, 0.7, 1.5])
    assert_mean(waits[:, None] < points, np.expm1(-points) / np.expm1(-2))


def test_the_tables_summarise_the_events():
    found = ursprache.fit(**on_trees(TREE + OTHER_TREE, trait="three", rates=RATES)).histories(301)
    counts, states = counted(found), "xyz"
    assert len(found.changes) == 5
    for table in (found.changes, found.family_changes):
        for row in table.to_dict("records"):
            part = counts[:, found.families.index(row["family"])] if "family" in row else counts.sum(axis=1)
            draws = part[:, states.index(row["source"]), states.index(row["target"])]
            expected = interval(draws) | {"probability": np.mean(draws > 0)}
            assert {name: row[name] for name in expected} == pytest.approx(expected)
    ages = found.events.query("source == 'x' and target == 'y'")["age"].quantile([0.5, 0.025, 0.975])
    assert found.changes.loc[0, ["age", "age_low", "age_high"]].tolist() == pytest.approx(ages.tolist())
    assert found.time_in_states["mean"].sum() == pytest.approx(found.family_time_in_states["mean"].sum())
    assert found.time_in_states["mean"].sum() == pytest.approx(1000 * found.dwell.sum() / 301)


def test_branches_are_named_for_what_they_lead_to():
    names = ["Irish", "Welsh", "Breton", "English", "Dutch"]
    tree = "(((Irish:1,Breton:1):1,Welsh:2):1,(English:1,Dutch:1):2);"
    options = on_trees(tree, dict(zip(names, "xyzxy", strict=True)), rates=RATES)
    branches = set(ursprache.fit(**options).histories(200).events["branch"])
    assert branches == {*names, "Insular Celtic", "part of Insular Celtic", "West Germanic"}


def test_undated_trees_give_no_dates(capsys):
    ursprache.fit(**on_trees(trait="three", rates=RATES, unit="substitutions", out="run", report=False))
    assert main(["histories", "run", "--count", "20", "--out", "maps"]) == 0
    assert "ears" not in capsys.readouterr().out
    assert "age" not in pd.read_csv("maps/changes.csv")


def test_histories_without_any_change_have_empty_tables(capsys):
    rates = rate_table([[0, 1e-12], [1e-12, 0]])
    data = {"language": list("ABCD"), "family": list("NNSS"), "t": list("xxyy")}
    ursprache.fit(**on_trees("(A:1,B:1);\n(C:1,D:1);", data, rates=rates, out="run", report=False))
    assert main(["histories", "run", "--count", "5", "--out", "maps"]) == 0
    assert pd.read_csv("maps/changes.csv")["high"].tolist() == [0, 0]
    assert "0.0 changes" in capsys.readouterr().out


@pytest.fixture
def exported():
    """Histories with awkward names, written as trees."""
    labels = ["Nadëb", "Nadeb", "Ye'kwana", "a (b), c", "E", "F", "G"]
    states = {"x": 'no "case", or: {one}', "y": "y's", "z": "z"}
    tree = TREE
    for letter, label in zip("ABCD", labels, strict=False):
        tree = tree.replace(f"{letter}:", "'" + label.replace("'", "''") + "':")
    data = {"language": labels, "family": ["All"] * 7, "t": [states[state] for state in "xyxzzzy"]}
    result = ursprache.fit(**on_trees(tree, data, rates=rate_table(RATES.to_numpy(), states.values())))
    return histories(result, count=6, out="maps").drawn


def test_the_nexus_trees_hold_the_histories(exported):
    trees = dendropy.TreeList.get(path="maps/trees/All.nex", schema="nexus", preserve_underscores=True)
    assert {taxon.label for taxon in trees.taxon_namespace} == {"Nadëb", "Nadeb", "Ye’kwana", "a_b_c", *"EFG"}
    assert len(trees) == 6
    for tree, expected in zip(trees, counted(exported).sum(axis=1), strict=True):
        state = {node: "nyz".index(node.annotations.get_value("state").strip('"')[0]) for node in tree}
        counts = np.zeros((3, 3))
        for node in tree.preorder_node_iter(lambda node: node.parent_node):
            counts[state[node], state[node]] += node.edge_length
            counts[state[node.parent_node], state[node]] += state[node.parent_node] != state[node]
        assert counts == pytest.approx(expected)


_READ = """
trees <- phytools::read.simmap("maps/trees/All.simmap", format = "phylip")
for (tree in trees) {
    counts <- matrix(0, 3, 3)
    for (map in tree$maps) {
        state <- match(substr(names(map), 1, 1), c("n", "y", "z"))
        for (k in seq_along(map)) counts[state[k], state[k]] <- counts[state[k], state[k]] + map[k]
        for (k in seq_along(map)[-1]) counts[state[k - 1], state[k]] <- counts[state[k - 1], state[k]] + 1
    }
    cat(t(counts), "\\n")
}
tips <- phytools::getStates(trees[[1]], "tips")
cat(paste(names(tips), substr(tips, 1, 1), sep = "="))
"""


def test_phytools_reads_the_histories(exported):
    ask = ["Rscript", "-e", "q(status = !nzchar(system.file(package = 'phytools')))"]
    if not shutil.which("Rscript") or subprocess.run(ask, check=False).returncode:
        pytest.skip("phytools is not installed")
    Path("read.R").write_text(_READ)
    *lines, tips = subprocess.check_output(["Rscript", "read.R"], text=True).splitlines()
    assert np.loadtxt(lines) == pytest.approx(counted(exported).sum(axis=1).reshape(6, 9), rel=1e-5)
    assert set(tips.split()) == {"Nadeb_2=n", "Nadeb=y", "Ye_kwana=n", "a_b_c=z", "E=z", "F=z", "G=y"}


def test_plain_names_stay_distinct():
    assert plain_names(["日本", "한국", "_", "a b", "a_b"]) == ["__2", "__3", "_", "a_b_2", "a_b"]


def test_the_command_repeats_itself_and_overwrites_only_when_asked(capsys):
    ursprache.fit(**on_trees(data=TABLE, trait="three", rates=RATES, out="run", report=False))
    command = ["histories", "run", "--count", "50", "--out", "maps"]
    assert main(command) == 0
    first = Path("maps/changes.csv").read_text()
    assert main(command) == 2
    assert main([*command, "--overwrite", "--export", "0"]) == 0
    assert Path("maps/changes.csv").read_text() == first
    assert not list(Path("maps").rglob("*.nex"))
    assert json.loads(Path("maps/summary.json").read_text())["histories"] == 50
    assert main(["histories", "run", "--out", "run", "--overwrite"]) == 2
    assert main(["histories", "run", "--count", "0"]) == 2
    assert "--count must be" in capsys.readouterr().err
