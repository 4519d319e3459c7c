"""Each option is declared once, and is then a keyword, a flag and an entry in the help of both."""

import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ursprache
from tests.formats.inputs import refused
from ursprache.cli import main
from ursprache.commands import COMMANDS
from ursprache.commands.fit.options import FitCommand
from ursprache.commands.interface import record
from ursprache.core.parsing import flag


@pytest.mark.parametrize("name", COMMANDS)
def test_keywords_flags_and_help_agree(name, capsys):
    function = getattr(ursprache, name)
    parameters = inspect.signature(function).parameters
    assert all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values())
    assert main([name, "--help"]) == 0
    flags, explained = capsys.readouterr().out, pydoc.plain(pydoc.render_doc(function))
    assert f"Example: ursprache {name}" in flags
    for option in parameters:
        assert re.search(rf"^ +{option}: \w", explained, re.MULTILINE)
        assert option == "executor" or f"{flag(option)} " in flags or option.upper() in flags


def test_report_and_paper_are_packages_too():
    script = (
        "import ursprache; ursprache.paper.replication.Replication.load; "
        "from ursprache.report.curves import family_curves; assert callable(ursprache.report)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not hasattr(ursprache.report, "nothing")


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from ursprache.cli import main; main(['fit', '--help']); sys.exit(' '.join(sys.modules))"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.split()
    assert "cyclopts" in modules
    assert not {"numpy", "numba", "pandas", "matplotlib"} & set(modules)


def test_python_values_are_recorded_as_the_command_line_would_give_them():
    options = FitCommand(
        families={"Ural-Altaic": ["Uralic", "Turkic"]},
        known={"Romance": ["SOV", "SVO"]},
        root={"SOV": 0.7, "SVO": 0.3},
        unit="Years",
        num_trees=np.int64(5),
        jump=np.True_,
        workers=2,
        out="run",
    )
    assert record("fit", options)["options"] == {
        "families": ["Ural-Altaic=Uralic+Turkic"],
        "known": ["Romance=SOV|SVO"],
        "root": "SOV=0.7,SVO=0.3",
        "unit": ["years"],
        "num_trees": 5,
        "jump": True,
        "seed": 1,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contact": "no"}, "True or False"),
        ({"draws": "many"}, "--draws must be a whole number"),
        ({"num_trees": 2.5}, "--num-trees"),
        ({"burn_in": 2.5}, "--burn-in"),
        ({"rate_spread": float("nan")}, "--rate-spread"),
        ({"num_tree": 2}, "Did you mean 'num_trees'"),
    ],
)
def test_bad_values_are_refused_before_anything_is_read(options, message):
    with refused(message):
        ursprache.fit(data="nowhere.csv", **options)


def test_a_file_may_start_with_a_tilde():
    Path("~my table.csv").write_text("language,family,t\na,f,x\nb,f,y\n")
    assert ursprache.trees(data="~my table.csv", num_trees=1, out="~my trees").folder.samefile("~my trees")


def test_fit_with_two_traits_points_to_correlate():
    data = {"language": list("abcd"), "family": ["f"] * 4, "A": list("xyxy"), "B": list("xxyy")}
    for trait in ("A,B", ["A", "B"]):
        with refused("Use correlate for two"):
            ursprache.fit(data=data, trait=trait, num_trees=1)
