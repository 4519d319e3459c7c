"""What a run leaves behind, and the command line."""

import json
from pathlib import Path

import arviz
import h5netcdf
import pandas as pd
import pytest
import xarray

import ursprache
from tests.formats.inputs import refused, write
from tests.studies import posterior_of, random_study
from ursprache.analysis.summary import tables
from ursprache.cli import main
from ursprache.runs import folder as output

FLAGS = ["fit", "--data", "table.csv", "--trees", "tree.nwk", "--unit", "millennia", "--no-report"]
STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(autouse=True)
def inputs(isolated):
    write("tree.nwk", "(((A:1,B:1):1,(C:1.5,D:1.5):0.5):1,(E:1,F:1):2);")
    write("table.csv", "language,case\nA,x\nB,x\nC,y\nD,x\nE,y\nF,?\nG,x\n")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_folder_has_the_documented_files(capsys):
    assert main([*FLAGS, "--out", "run", "--evidence"]) == 0
    assert "Converged" in capsys.readouterr().out
    summary = json.loads(Path("run/summary.json").read_text())
    assert summary["states"] == ["x", "y"]
    assert (
        summary["rates"]["x"]["y"]["low"]
        < summary["rates"]["x"]["y"]["mean"]
        < summary["rates"]["x"]["y"]["high"]
    )
    assert sum(summary["roots"]["tree"].values()) == pytest.approx(1)
    assert summary["languages"] == {"used": 5, "dropped": 1, "predicted": 1}
    assert summary["diagnostics"].keys() >= {"converged", "ess_min", "rhat_max", "divergences"}
    assert summary["evidence"]["log_marginal_likelihood"] < summary["log_likelihood"] < 0
    predictions = pd.read_csv("run/predictions.csv", index_col="language")
    assert predictions.loc["F", "y"] > 0.5
    stored = arviz.from_netcdf("run/posterior.nc")
    assert stored.posterior["rate"].dims == ("chain", "draw", "source", "target")
    assert float(stored.posterior["rate"].sel(source="x", target="y").mean()) == pytest.approx(
        summary["rates"]["x"]["y"]["mean"]
    )
    assert xarray.load_datatree("run/posterior.nc").identical(ursprache.load("run").to_datatree())
    assert float(arviz.ess(stored)["rate"].sel(source="x", target="y")) >= 400


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sharing": "hierarchical", "contact": True, "hidden": 2, "known": "family 0=A"},
        {"sharing": "separate", "jump": True, "tree_weights": "posterior", "root": "uniform"},
        {"rates": pd.DataFrame([[0, 0.1], [0.3, 0]], list("AB"), list("AB")), "contact": True},
    ],
)
def test_a_loaded_result_gives_the_same_answers(options):
    result = ursprache.Result(posterior_of(random_study(0, (2,), versions=3), 60, **options), {"options": {}})
    loaded = ursprache.load(result.save("run", report=False))
    assert json.dumps(loaded.summary) == json.dumps(result.summary)
    for name, table in tables(result).items():
        pd.testing.assert_frame_equal(tables(loaded)[name], table, obj=name)


def test_no_run_overwrites_another_unasked(capsys):
    assert main(FLAGS) == main(FLAGS) == 0
    first, _ = sorted(Path("ursprache-results").iterdir())
    before = contents(first)
    assert main([*FLAGS, "--out", str(first), "--seed", "2"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert contents(first) == before


def test_overwriting_removes_the_old_results_files_and_no_others():
    main([*FLAGS, "--out", "run"])
    write("run/report.html", "of the old result")
    write("run/notes.txt", "mine")
    write("rates.csv", "from,x,y\nx,0,1\ny,1,0\n")
    assert main([*FLAGS, "--out", "run", "--overwrite", "--rates", "rates.csv"]) == 0
    assert not Path("run/diagnostics.csv").exists()
    assert not Path("run/report.html").exists()
    assert Path("run/notes.txt").read_text() == "mine"


def test_an_interrupted_run_leaves_earlier_results_whole(monkeypatch):
    main([*FLAGS, "--out", "run"])
    before, write_csv = contents("run"), output.write_csv

    def interrupted(table, path):
        write_csv(table, path)
        if path.name == "roots.csv":
            raise KeyboardInterrupt

    monkeypatch.setattr(output, "write_csv", interrupted)
    assert main([*FLAGS, "--out", "run", "--overwrite", "--seed", "2"]) == 130
    assert contents("run") == before


def test_a_run_that_has_not_converged_says_so_first(capsys):
    assert main([*FLAGS, "--draws", "40"]) == 0
    assert capsys.readouterr().out.startswith("The run has not converged")


def test_bad_input_leaves_no_folder(capsys):
    assert main([*FLAGS, "--trait", "cas3"]) == 2
    assert "case" in capsys.readouterr().err
    assert not Path("ursprache-results").exists()


def test_damaged_and_later_files_are_refused():
    main([*FLAGS, "--out", "run"])
    write("cut.nc", Path("run/posterior.nc").read_bytes()[:9000])
    with refused("damaged"):
        ursprache.load("cut.nc")
    with h5netcdf.File("run/posterior.nc", "a") as file:
        file.attrs["ursprache_format"] = 99
    with refused("later Ursprache"):
        ursprache.load("run")


def test_a_rich_model_of_format_1_opens_whole():
    found = ursprache.load(STORED / "format-1").summary
    expected = json.loads((STORED / "format-1" / "summary.json").read_text())
    for part in ("rates", "roots", "prediction", "parameters", "diagnostics", "evidence", "languages"):
        flat, wanted = (pd.json_normalize(summary[part]).iloc[0].to_dict() for summary in (found, expected))
        assert {key: flat[key] for key in wanted} == pytest.approx(wanted, rel=1e-4), part
