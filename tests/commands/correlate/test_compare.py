"""``compare``."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from ursprache import UrspracheError
from ursprache.cli import main


@pytest.fixture(scope="module")
def table(world):
    return pd.DataFrame(world(8, 8)).assign(A=lambda rows: np.where(rows.index % 16 < 7, "no", "yes"))


def fixed(table, rate, **options):
    rates = pd.DataFrame([[0, rate], [rate, 0]], ["no", "yes"], ["no", "yes"])
    return ursprache.fit(data=table, trait="A", rates=rates, **{"num_trees": 2, "evidence": True} | options)


def test_differences_are_paired_by_language_whatever_the_order_of_rows(table):
    slow, fast = fixed(table, 0.05), fixed(table[::-1], 5.0, trees="genetic")
    found = ursprache.compare({"fast": fast, "slow": slow})
    scores = [np.log(run.surprises.set_index("language")["probability"]) for run in (fast, slow)]
    gaps = (scores[0] - scores[1]).to_numpy()
    row = found.table.loc["fast"]
    assert list(found.table.index) == ["slow", "fast"]
    assert row["log_score"] == pytest.approx(fast.prediction.log_score)
    assert row["score_difference"] == pytest.approx(gaps.mean())
    assert row["score_difference_error"] == pytest.approx(gaps.std(ddof=1) / 8)
    assert row["log_bayes_factor"] == pytest.approx(fast.evidence[0] - slow.evidence[0])
    assert row["differs_in"] == "trees: genetic"
    assert found.conclusions[0] == "slow predicts best, by more than two standard errors."


def test_equal_runs_have_no_clear_winner(table):
    found = ursprache.compare(fixed(table, 0.05), fixed(table, 0.05))
    assert found.conclusions[0] == "run 1 predicts best, but not clearly better than run 2."


def test_the_command_ranks_folders_and_says_which_lack_evidence(table, capsys):
    fixed(table, 0.05, evidence=False).save("slow", report=False)
    fixed(table, 5.0).save("fast", report=False)
    assert main(["compare", "fast", "slow/", "--out", "ranking"]) == 0
    assert "fit with --evidence: slow." in capsys.readouterr().out
    runs = json.loads(Path("ranking/summary.json").read_text())["runs"]
    assert (runs["slow"]["score_rank"], runs["slow"]["log_marginal_likelihood"]) == (1, None)
    assert pd.read_csv("ranking/scores.csv").shape == (64, 3)
    for words, message in [
        (["slow"], "two or more"),
        (["slow", "slow"], "named twice"),
        (["slow", "nowhere"], "no fitted model"),
        (["slow", "fast", "--out", "slow", "--overwrite"], "holds the result of fit"),
    ]:
        assert main(["compare", *words]) == 2
        assert message in capsys.readouterr().err


def test_other_languages_or_values_are_refused(table):
    whole = fixed(table, 0.05)
    with pytest.raises(UrspracheError, match=r"1 language only in run 1 \(tongue 0\)"):
        ursprache.compare(whole, fixed(table[1:], 0.05))
    with pytest.raises(UrspracheError, match=r"1 language with other values \(tongue 0\)"):
        ursprache.compare([whole, fixed(table.assign(A=["yes", *table["A"][1:]]), 0.05)])


def test_a_language_without_a_value_is_no_difference_in_the_data(table):
    blank = table.assign(A=["", *table["A"][1:]])
    assert len(ursprache.compare(fixed(table[1:], 0.05), fixed(blank, 0.05)).scores) == 63


def test_a_correlation_counts_as_its_two_models(table):
    pair = ursprache.correlate(data=table, trait=["A", "B"], num_trees=1, draws=40, workers=1)
    found = ursprache.compare({"pair": pair})
    assert found.table["log_bayes_factor"].min() == pytest.approx(-abs(pair.log_bayes_factor))
    assert found.cautions[0].startswith("Not converged")
