"""The posterior predictive check accepts the true model and names what a wrong one misses."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.analysis.cases import at_values, many_families, on_trees, planned, rate_table
from ursprache.analysis.simulation import Simulator


def checked(states, rates, families=12, **options):
    return ursprache.fit(
        **on_trees(**many_families(families, 10, states), rates=rate_table(rates), **options)
    )


def test_the_statistics_are_what_they_say():
    result = ursprache.fit(**on_trees(trait="three", rates=rate_table(np.ones((3, 3)))))
    # With exactly one state: x and y in one family, and z, z and y in the other.
    assert result.check.table["observed"].tolist() == pytest.approx([(2 + 3 * 2 / 3) / 5, 0.2, 0.4, 0.4])
    diversity = checked(list("xy"), [[0, 0.3], [0.3, 0]]).check.table.iloc[0]
    error = (diversity["high"] - diversity["low"]) / 4 / np.sqrt(400)
    assert diversity["mean"] == pytest.approx((1 - np.exp(-2 * 0.3)) / 2, abs=4.5 * error)


def test_the_true_model_seldom_fails():
    simulator = planned(**many_families(8, 10, list("xyz")), rates=rate_table(np.full((3, 3), 0.4)))
    random, misfits = np.random.default_rng(0), []
    for _ in range(40):
        made = simulator.from_prior(random)
        again = Simulator(simulator.model, simulator.as_study(made.shown))
        table = at_values(again, made.flat, [[0] * 8]).check.table
        misfits += table.groupby("statistic")["misfit"].any().tolist()
    assert len(misfits) == 120
    assert sum(misfits) <= 0.05 * 120 + 4 * np.sqrt(120 * 0.05 * 0.95)


@pytest.mark.parametrize(
    ("states", "rates", "words"),
    [
        (list("xy"), [[0, 0.05], [0.05, 0]], "Families are more diverse than the model expects"),
        (["x"] * 10 + ["y"] * 10, [[0, 3], [3, 0]], "Families are more uniform than the model expects"),
        (list("xxxy"), [[0, 9], [1, 0]], "x is commoner (75%"),
        (list("xy") * 5 + ["x"] * 60 + ["y"] * 50, [[0, 0.01], [0.01, 0]], "F0 is more diverse (56%"),
    ],
)
def test_a_wrong_model_is_told_what_it_misses(states, rates, words):
    result = checked(states, rates, out="run", report=False)
    assert not result.check.passed
    assert words in " ".join(result.check.sentences)
    assert words in repr(result)
    stored = json.loads(Path("run/summary.json").read_text(encoding="utf-8"))["check"]
    assert (stored["passed"], stored["sentences"]) == (False, result.check.sentences)
    assert pd.read_csv("run/check.csv")["misfit"].any()


def test_data_that_allows_less_is_checked_for_less():
    rates = rate_table(np.ones((3, 3)))
    isolates = {"language": list("ABC"), "family": list("PQR"), "t": list("xyz")}
    assert set(ursprache.fit(data=isolates, rates=rates).check.table["statistic"]) == {"frequency"}
    unsure = ursprache.fit(**on_trees("(A:1,B:1,C:1);", {"A": "x|y", "B": "y|z", "C": "x|z"}, rates=rates))
    assert "cannot be checked" in repr(unsure)
    assert unsure.summary["check"]["statistics"] == []
