"""``fit --sensitivity``."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from ursprache.cli import main


def test_each_refit_is_the_fit_with_that_one_option_changed(world):
    table = world(3, 10) | {"A": np.where(np.arange(30) < 12, "no", "yes")}
    options = {"data": table, "trait": "A", "num_trees": 1, "draws": 200, "workers": 1, "contact": False}
    found = ursprache.fit(sensitivity=True, out="run", **options)
    changes = {
        "main": {},
        "combination trees": {"trees": "combination"},
        "genetic trees": {"trees": "genetic"},
        "geographic trees": {"trees": "geographic"},
        "stationary roots": {"root": "stationary"},
        "uniform roots": {"root": "uniform"},
        "observed roots": {"root": "observed"},
        "common rates": {"sharing": "common"},
        "hierarchical rates": {"sharing": "hierarchical"},
    }
    chances = found.sensitivity.probabilities.loc["Ancestor of Stock 0"]
    assert list(chances.index) == list(changes)
    for name in ("main", "genetic trees", "uniform roots", "common rates"):
        assert chances[name] == pytest.approx(
            ursprache.fit(**options | changes[name]).roots.loc["Stock 0", "no"]
        )
    assert any("common rates has not converged" in note for note in found.sensitivity.notes)

    again = ursprache.load("run/posterior.nc")
    assert again.sensitivity.table.equals(found.sensitivity.table)
    assert again.settings == found.settings
    assert "Robust conclusions" in repr(again)
    assert "Robust conclusions" in Path("run/report.html").read_text(encoding="utf-8")
    stored = json.loads(Path("run/summary.json").read_text())["sensitivity"]["conclusions"]
    assert [row["status"] for row in stored] == pd.read_csv("run/sensitivity.csv")["status"].tolist()


def test_the_tendency_models_ancestors_move_only_with_the_trees_and_the_area(monkeypatch):
    monkeypatch.setattr("ursprache.commands.fit.sensitivity._MANY_LANGUAGES", 10)
    options = {
        "families": ["Uralic", "Turkic"],
        "num_trees": 3,
        "draws": 24,
        "workers": 1,
        "subgroup": ["Finnic", "Common Turkic"],
    }
    options |= {"area": True, "ancestors": "tendency"}
    refits = ursprache.fit(sensitivity=True, **options).sensitivity
    answers = {name: run["Ancestor of Common Turkic"]["SVO"] for name, run in refits.runs.items()}
    assert answers["main"] == answers["stationary roots"] != answers["no area"]
    for name, change in {"no area": {"area": False}, "genetic trees": {"trees": "genetic"}}.items():
        direct = ursprache.fit(**options | change | {"subgroup": "Common Turkic"})
        assert answers[name] == pytest.approx(direct.subgroups.loc["Common Turkic", "SVO"], abs=2e-3)
    assert "Ancestor of Finnic: there is no node for it with combination trees" in " ".join(refits.sentences)
    assert refits.errors["no area"]["Most stable state"]["SOV"] > 0


def test_supplied_trees_and_fixed_rates_stay_as_they_are(capsys):
    Path("trees.nwk").write_text("((a:1,b:1):1,(c:1,d:1):1);\n((a:1,c:1):1,(b:1,d:1):1);\n")
    Path("table.csv").write_text("language,order\na,OV\nb,OV\nc,OV\nd,VO\n")
    Path("rates.csv").write_text("from,OV,VO\nOV,0,0.1\nVO,0.2,0\n")
    words = (
        "fit --data table.csv --trees trees.nwk --unit millennia --rates rates.csv --sensitivity --out run"
    )
    assert main([*words.split(), "--no-report"]) == 0
    assert "no tree method is varied" in capsys.readouterr().out
    refits = list(ursprache.load("run").sensitivity.runs)[1:]
    assert refits == ["posterior tree weights", "uniform roots", "observed roots"]


def test_the_main_run_is_kept_if_no_refit_is_possible(caplog):
    """Only the lost state c leads to both a and b, and neither other root prior allows it."""
    Path("tree.nwk").write_text("(x:1,y:1);")
    Path("rates.csv").write_text("from,a,b,c\na,0,0,0\nb,0,0,0\nc,1,1,0\n")
    data = {"data": {"x": "a", "y": "b"}, "states": list("abc"), "trees": "tree.nwk", "unit": "millennia"}
    found = ursprache.fit(rates="rates.csv", root="uniform", sensitivity=True, **data)
    assert found.sensitivity is None
    assert "There is no refit with stationary roots" in caplog.text
