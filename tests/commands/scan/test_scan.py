import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from ursprache import UrspracheError
from ursprache.cli import main
from ursprache.commands.scan import jobs as scan_jobs


@pytest.fixture(scope="module")
def rows(scanned):
    return scanned.table.set_index("trait")


@pytest.fixture(scope="module")
def paired(database):
    return ursprache.scan(**database, trait="middle,twin,slow,three,constant", all_pairs=True, workers=1)


def test_every_trait_has_a_row_and_unfit_ones_a_reason(rows):
    fitted = dict.fromkeys(["slow", "middle", "noise", "twin", "three"], "ok")
    assert rows["status"].to_dict() == fitted | {"constant": "constant", "tiny": "too few"}
    assert rows["reason"].notna().tolist() == rows["rate"].isna().tolist() == [False] * 5 + [True] * 2
    assert rows.loc[["slow", "tiny"], "languages"].tolist() == [128, 4]


def test_inherited_traits_are_slower_and_have_signal_and_gain(rows):
    assert rows.loc["slow", "rate_high"] < rows.loc["noise", "rate_low"]
    assert rows.loc[["slow", "middle", "noise"], "rate"].is_monotonic_increasing
    assert (rows.loc[["slow", "middle"], ["signal", "predictive_gain"]] > 0.2).all(axis=None)
    assert rows.loc["slow", "signal_p"] == 0.005
    assert abs(rows.loc["noise", ["signal", "predictive_gain"]]).max() < 0.15
    assert rows.loc[["slow", "noise"], "saturated"].tolist() == [False, True]


def test_a_row_holds_the_closed_forms_of_the_draws_of_fit(database, rows):
    result = ursprache.fit(
        **database, trait="middle", root="stationary", sharing="common", contact=False, workers=1
    )
    gain, loss = result.posterior.rates[..., 0, 1], result.posterior.rates[..., 1, 0]
    rates, row = 2 * gain * loss / (gain + loss), rows.loc["middle"]
    assert row["rate"] == pytest.approx(rates.mean())
    assert [row["rate_low"], row["rate_high"]] == pytest.approx(np.quantile(rates, [0.025, 0.975]), rel=0.01)
    assert row["half_life"] == pytest.approx(1000 * math.log(2) / rates.mean())
    assert row["memory"] == pytest.approx(1000 * math.log(2) / (gain + loss).mean())
    assert row["log_score"] == pytest.approx(result.prediction.log_score, abs=0.005)


@pytest.mark.parametrize("error", [MemoryError("too large"), UrspracheError("too large")])
def test_a_failing_trait_does_not_stop_the_rest(database, rows, monkeypatch, error):
    def sample(model, study, *more, real=scan_jobs.sample):
        if study.traits[0].id == "slow":
            raise error
        return real(model, study, *more)

    monkeypatch.setattr(scan_jobs, "sample", sample)
    result = ursprache.scan(**database, trait=["slow", "middle"], workers=2)
    assert result.table["status"].tolist() == ["failed", "ok"]
    assert "too large" in result.table["reason"][0]
    assert result.table["rate"][1] == rows.loc["middle", "rate"]
    assert repr(result).startswith("Failed: slow.")


def test_a_run_that_has_not_converged_says_so_first(database):
    result = ursprache.scan(**database, trait="slow", draws=40, workers=1)
    assert result.table["status"][0] == "not converged"
    assert repr(result).startswith("Not converged: slow.")


def test_only_the_correlated_pair_is_a_discovery(paired):
    table = paired.table.set_index(["trait_a", "trait_b"])
    assert table["status"].value_counts().to_dict() == {"not binary": 4, "ok": 3, "constant": 3}
    assert table.index[table["discovery"].eq(True)].tolist() == [("middle", "twin")]
    row = table.loc["middle", "twin"]
    assert row["q_value"] == pytest.approx(3 * math.exp(-row["log_bayes_factor"]))
    assert set(row["favoured"].split(" and ")) == {"yes+left", "no+right"}


def test_a_listed_pair_has_the_bayes_factor_of_correlate(database, flags, paired):
    Path("pairs.txt").write_text("first;second\nMiddle;twin\n")
    assert main([*flags, "--pairs", "pairs.txt", "--out", "run", "--no-report", "--workers", "1"]) == 0
    [factor] = pd.read_csv("run/scan.csv")["log_bayes_factor"]
    alone = ursprache.correlate(**database, trait=["middle", "twin"], workers=1)
    assert factor == pytest.approx(alone.log_bayes_factor)
    assert factor == pytest.approx(paired.table["log_bayes_factor"][0])


@pytest.mark.parametrize("name", ["scanned", "paired"])
def test_a_saved_scan_opens_again_and_draws_its_page(request, name):
    result = request.getfixturevalue(name)
    folder = result.save("run")
    assert {path.name for path in folder.iterdir()} == {
        "scan.csv",
        "languages.csv",
        "summary.json",
        "report.html",
    }
    loaded = ursprache.load(folder)
    pd.testing.assert_frame_equal(loaded.table, result.table, check_exact=True)
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert "constant is constant" in page
    assert len(loaded.figure().hints[0][2]) == {"scanned": 5, "paired": 4}[name]


def test_names_stay_text(database):
    names = {"slow": "<script>$x$", "middle": "=1+1"}
    frame = pd.read_csv(database["data"])[["language", "family", *names]].rename(columns=names)
    ursprache.scan(**database | {"data": frame}, out="run", workers=1)
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "<script>$x$" not in page
    assert "&lt;script&gt;$x$" in page
    assert pd.read_csv("run/scan.csv")["trait"].tolist() == ["<script>$x$", "'=1+1"]


def test_a_scan_with_nothing_to_fit_still_gives_its_reasons(database):
    result = ursprache.scan(**database, trait=["constant", "tiny"], out="run")
    assert "Nothing could be fitted" in repr(result)
    assert "6 are needed" in Path("run/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--prior", "flat"], "flat"),
        (["--hidden", "0"], "--hidden must be"),
        (["--fdr", "0.1"], "--fdr is for pairs"),
        (["--all-pairs", "--fdr", "5"], "between 0 and 1"),
        (["--all-pairs", "--pairs", "p.csv"], "names the traits itself"),
        (["--all-pairs", "--trait", "slow"], "2 or more"),
        (["--rates", "q.csv"], "takes no --rates"),
        (["--workers", "0"], "--workers must be"),
    ],
)
def test_bad_options_stop_the_scan_and_leave_nothing_behind(flags, capsys, words, message):
    assert main([*flags, *words]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())
