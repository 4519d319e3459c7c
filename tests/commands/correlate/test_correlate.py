"""``correlate``, from the library and the command line."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from ursprache import UrspracheError
from ursprache.cli import main
from ursprache.commands.correlate.command import Correlation, build_pair
from ursprache.commands.fit.result import Result
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.sampling.evidence import Evidence

QUICK = {"trait": ["A", "B"], "num_trees": 1, "workers": 1}


@pytest.fixture(scope="module")
def opposed(world):
    """B is on wherever A is no, but in three languages. Five have no value for B."""
    table = world(24, 5)
    table["A"] = np.repeat(np.resize(["no", "yes"], 24), 5)
    table["A"][::5] = table["A"][::-5]
    table["B"] = np.where((table["A"] == "no") ^ (np.arange(120) % 47 == 1), "on", "off").astype(object)
    table["B"][2:100:20] = ""
    return table


@pytest.fixture(scope="module")
def found(opposed):
    return ursprache.correlate(data=opposed, **QUICK)


def test_a_recurring_association_is_a_correlation(found):
    assert found.verdict.kind == "correlated"
    assert set(found.favoured) == {"no+on", "yes+off"}
    assert found.odds_ratio["low"] > 1
    assert found.log_bayes_factor == found.dependent.evidence[0] - found.independent.evidence[0]
    assert found.dependent.model[Sharing].kind == "common"
    assert not found.dependent.model.part(Contact)


def test_the_eight_rates_are_those_of_the_dependent_model(found):
    rates = found.rates.set_index(["trait", "source", "context"])
    assert len(rates) == 8
    assert rates.loc[("B", "off", "no"), "mean"] == pytest.approx(
        found.dependent.rate_matrix.loc["no+off", "no+on"]
    )
    assert rates.loc[("A", "yes", "on"), "mean"] == pytest.approx(
        found.dependent.rate_matrix.loc["yes+on", "no+on"]
    )
    assert rates.loc[("B", "off", "no"), "faster"] + rates.loc[
        ("B", "off", "yes"), "faster"
    ] == pytest.approx(1)


def test_the_families_gains_add_up(found):
    draws = [run.posterior.statistics["log_likelihood"] for run in found.models.values()]
    error = np.sqrt(sum(values.var() / 400 for values in draws))
    assert found.families["gain"].sum() == pytest.approx(draws[1].mean() - draws[0].mean(), abs=4 * error)
    assert found.families["share"].sum() == pytest.approx(1)
    assert found.families["languages"].sum() == 115


def test_unrelated_traits_are_not_correlated(world):
    assert ursprache.correlate(data=world(12, 6), **QUICK).verdict.kind in ("independent", "undecided")


def test_a_single_origin_is_not_called_a_correlation(tmp_path):
    def clade(names):
        half = len(names) // 2
        return f"({clade(names[:half])},{clade(names[half:])}):1" if half else f"{names[0]}:1"

    names = [f"t{number}" for number in range(128)]
    (tmp_path / "tree.nwk").write_text(clade(names) + ";")
    table = {"language": names, "A": ["a"] * 64 + ["b"] * 64, "B": ["c"] * 64 + ["d"] * 64}
    found = ursprache.correlate(
        data=table, trees="tree.nwk", unit="millennia", prior="exponential:0.2", **QUICK
    )
    assert found.log_bayes_factor > 3
    assert (found.verdict.kind, found.origins, found.correlated) == ("few origins", 1, False)


@pytest.mark.parametrize(("turned", "scope"), [(0, "universal"), (1, "lineage-specific")])
def test_hierarchical_rates_tell_a_universal_from_opposite_lineages(world, study_of, turned, scope):
    """B copies A, or in every second family its opposite. The evidence, which is slow, is taken as strong."""
    table = world(8, 12) | {"A": np.resize(["no", "yes", "no"], 96)}
    table["B"] = np.where((table["A"] == "no") ^ (np.arange(96) // 12 % 2 * turned == 1), "off", "on")
    study = study_of(table, num_trees=1)
    model = build_pair(ModelOptions(sharing="hierarchical"), study)[1]
    posterior, record = (
        sample(model, study, RunOptions(draws=400), Workers()),
        {"command": "correlate", "options": {}},
    )
    found = Correlation(
        *(Result(replace(posterior, evidence=Evidence(value, 0)), record) for value in (0, 10))
    )
    assert found.scope == scope
    odds = np.log(found.families.set_index("family")["odds_ratio"])
    assert np.sign(odds["Stock 0"] * odds["Stock 1"]) == 1 - 2 * turned
    found.write_report("report.html")
    assert scope in Path("report.html").read_text(encoding="utf-8")


def test_the_folder_holds_the_public_layout_and_opens_again(found):
    folder = found.save("run")
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["log_bayes_factor"] == found.log_bayes_factor
    for name in ("independent", "dependent"):
        assert set(summary[name]["states"]) == {"no+off", "no+on", "yes+off", "yes+on"}
        assert {"rates", "roots", "log_likelihood", "diagnostics", "prediction", "evidence"} <= summary[
            name
        ].keys()
    assert all((folder / name).is_file() for name in summary["files"])
    assert found.verdict.headline in (folder / "report.html").read_text(encoding="utf-8")
    again = ursprache.load(folder)
    assert repr(again) == repr(found)
    assert ursprache.load(folder / "dependent").evidence == found.dependent.evidence
    with pytest.raises(UrspracheError, match="already holds"):
        found.save("run")


def test_the_command_keeps_names_as_text(opposed, capsys):
    table = pd.DataFrame(opposed).replace(
        {"on": "<script>alert(1)</script>", "no": "=1+1", "yes": "[red]$x^$"}
    )
    table.to_csv("table.csv", index=False)
    words = "correlate --data table.csv --trait A --trait B --num-trees 1 --workers 1 --draws 40 --out run"
    assert main(words.split()) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("The independent model has not converged")
    assert "[red]$x^$" in printed
    assert "<script>alert" not in Path("run/report.html").read_text(encoding="utf-8")
    assert "'=1+1" in Path("run/rates.csv").read_text(encoding="utf-8")


def test_a_dry_run_samples_nothing(opposed):
    plan = ursprache.correlate(data=opposed, dry_run=True, out="plan", **QUICK)
    assert "Nothing was sampled" in repr(plan)
    assert [path.name for path in Path("plan").glob("[!.]*")] == ["languages.csv"]


def test_ties_restrict_the_dependent_model_alone(opposed):
    found = ursprache.correlate(data=opposed, tie="no+on>yes+on=no+off>yes+off", draws=40, **QUICK)
    assert (found.independent.model[Rates].free, found.dependent.model[Rates].free) == (4, 7)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"trait": ()}, "needs two traits"),
        ({}, {"trait": "A"}, "needs two traits, not 1"),
        ({}, {"trait": ["A", "A"]}, "same trait twice"),
        ({}, {"constraint": "equal"}, "takes no --constraint"),
        ({"A": list("abcabc")}, {}, "A has 3: a, b, c. --main-states 2"),
        ({"A": list("aaaaaa")}, {}, "A is constant"),
        ({"A": list("aba???"), "B": list("???aba")}, {}, "a value for both"),
    ],
)
def test_bad_input_is_refused_with_its_cause(world, columns, options, message):
    with pytest.raises(UrspracheError, match=message):
        ursprache.correlate(data=world(2, 3) | columns, **QUICK | options)
