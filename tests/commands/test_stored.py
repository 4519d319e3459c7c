"""Every kind of folder, in every stored format, opens with the numbers that it was written with."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ursprache
from tests.formats.inputs import refused
from ursprache.cli import main
from ursprache.commands import COMMANDS

STORED = Path(__file__).parents[1] / "stored"
FOLDERS = sorted(STORED.glob("*-format-*"))
NUMBERS = {
    "fit": ("rates", "roots", "prediction", "parameters", "diagnostics", "evidence", "sensitivity", "check"),
    "correlate": (
        "log_bayes_factor",
        "log_bayes_factor_error",
        "replication",
        "odds_ratio",
        "independent",
        "dependent",
    ),
    "paper": ("verdicts", "converged"),
}
"""The parts of a summary that are worked out again from the draws and the tables."""


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, item in items for name, leaf in leaves(item, f"{path}/{key}").items()}


def assert_same_numbers(folder, kind):
    """Load a folder, save it elsewhere, and compare the two."""
    result = ursprache.load(folder)
    assert result.kind == kind
    again = result.save("again", report=False)
    summary = json.loads((again / "summary.json").read_text())
    assert summary["kind"] == ursprache.load(again).kind == kind
    if kind in NUMBERS:
        stored = json.loads((folder / "summary.json").read_text())
        expected = leaves({part: stored[part] for part in NUMBERS[kind] if part in stored})
        expected = {name: value for name, value in expected.items() if isinstance(value, int | float)}
        assert {name: leaves(summary)[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    for file in folder.glob("*.csv"):
        if kind not in NUMBERS or file.stem in ("rates", "roots", "claims", "sensitivity"):
            table = pd.read_csv(file).select_dtypes("number")
            pd.testing.assert_frame_equal(pd.read_csv(again / file.name)[table.columns], table, rtol=1e-4)
    for file in (file for suffix in ("nex", "nwk", "simmap") for file in folder.rglob(f"*.{suffix}")):
        assert (again / file.relative_to(folder)).read_bytes() == file.read_bytes()


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_result_opens_whole_and_says_something(folder):
    assert_same_numbers(folder, folder.name.partition("-")[0])
    result = ursprache.load(folder)
    assert repr(result)
    assert "<" in result._repr_html_()


@pytest.mark.parametrize("folder", sorted(STORED.glob("*-format-1")), ids=lambda folder: folder.name)
def test_every_kind_has_a_report(folder):
    assert main(["report", str(shutil.copytree(folder, "run"))]) == 0
    assert "Ursprache" in Path("run/report.html").read_text(encoding="utf-8")
    assert main(["report", "run"]) == 0


def test_every_command_that_writes_a_result_has_one_stored():
    for version in {folder.name[-1] for folder in FOLDERS}:
        kinds = {folder.name.partition("-")[0] for folder in FOLDERS if folder.name.endswith(version)}
        later = {"reconstruct"} if version == "1" else set()
        assert kinds == COMMANDS.keys() - {"ancestor", "report", "data", *later}


@pytest.mark.parametrize("kind", ["fit", "correlate", "scan"])
def test_the_shared_results_open_with_the_same_numbers(kind, shared):
    assert_same_numbers(shared / "reference" / "stored" / f"{kind}-format-1", kind)


def test_the_small_results_have_their_members():
    assert ursprache.load(STORED / "trees-format-1").newick("tree") == (
        (STORED / "trees-format-1" / "tree.nwk").read_text().split()
    )
    simulation = ursprache.load(STORED / "simulate-format-1")
    assert (simulation.names, simulation.dated) == (["trait_1", "trait_2"], True)
    assert set(ursprache.load(STORED / "compare-format-1").table.index) == {"fit", "equal"}
    assert len(ursprache.load(STORED / "histories-format-1")) == 20
    assert 0 < ursprache.load(STORED / "calibrate-format-1").constants["uriel"].alpha <= 1


def test_states_that_look_like_numbers_or_formulas_come_back_as_text():
    rates = pd.DataFrame([[0, 1, 1], [1, 0, 1], [1, 1, 0]], ["01", "NA", "=x"], ["01", "NA", "=x"])
    data = {"language": list("abcd"), "family": ["7"] * 4, "t": list("xyxy")}
    made = ursprache.simulate(rates=rates, data=data, count=20, num_trees=1, out="made")
    loaded = ursprache.load("made")
    for table in ("roots", "rates"):
        pd.testing.assert_frame_equal(getattr(loaded, table), getattr(made, table), check_dtype=False)
    assert loaded.traits[made.names].to_numpy().tolist() == made.traits[made.names].to_numpy().tolist()


def test_what_is_no_whole_result_gets_a_message():
    shutil.copytree(STORED / "histories-format-1", "runs/maps")
    with refused(r"These folders hold one: runs.maps"):
        ursprache.load("runs")
    with refused("holds no fitted model"):
        ursprache.ancestor("runs/maps", "tree")
    Path("runs/maps/changes.csv").unlink()
    with refused("incomplete or damaged"):
        ursprache.load("runs/maps")
    Path("runs/maps/summary.json").write_text('{"kind": "divine", "version": "9", "files": []}')
    with refused("later Ursprache"):
        ursprache.load("runs/maps")
