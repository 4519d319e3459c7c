"""Inputs that break other tools, through the library as users call it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.formats.inputs import refused, write

EQUAL = pd.DataFrame(1 - np.eye(2), list("xy"), list("xy"))


def fit(tree, data, **options):
    return ursprache.fit(data=data, trees=write("tree.nwk", tree), **{"unit": "millennia"} | options)


def pairs(count, length):
    return "(" + ",".join(f"(a{k}:{length},b{k}:{length}):1" for k in range(count)) + ");"


def test_a_star_of_2000_tips():
    tree = "(" + ",".join(f"t{k}:0.1" for k in range(2000)) + ");"
    found = fit(tree, {f"t{k}": "xy"[k // 1000] for k in range(2000)}, rates=EQUAL)
    assert found.log_likelihood == pytest.approx(-2495.9273, abs=1e-4)
    np.testing.assert_allclose(found.roots, 0.5, atol=1e-6)
    assert np.isfinite(found.predictions.to_numpy()).all()


def test_the_root_prior_counts_once():
    found = fit("(A:1,B:1);", {"A": "x", "B": "y"}, rates=EQUAL, root="x=0.7,y=0.3")
    assert found.log_likelihood == pytest.approx(-1.40478, abs=1e-5)
    assert found.roots.iloc[0]["x"] == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("tree", "more"),
    [
        ("(((A:0.4):0.6,B:1,C:1):0.5,D:1.5);", {}),
        ("(((A:1,B:1):0,C:1):0.5,D:1.5);", {}),
        ("(((A:0.5,E:0.5):0.5,B:1,C:1):0.5,(D:1,F:1):0.5);", {"E": "?", "F": "NA"}),
        ("(((A:0,E:0):1,B:1,C:1):0.5,D:1.5);", {"E": "x"}),
    ],
    ids=["one-child node", "resolved polytomy", "missing tips", "agreeing twins"],
)
def test_trees_that_mean_the_same(tree, more):
    data = {"A": "x", "B": "y", "C": "x", "D": "y"}
    plain = fit("((A:1,B:1,C:1):0.5,D:1.5);", data, rates=EQUAL * 0.3)
    found = fit(tree, data | more, rates=EQUAL * 0.3)
    assert found.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-9)
    np.testing.assert_allclose(found.roots, plain.roots, atol=1e-9)


def test_a_missing_tip_is_predicted_and_renaming_only_permutes():
    tree, data = "((A:0.1,B:0.1,E:0.1):1,(C:0.1,D:0.1):1);", dict(zip("ABCDE", "xxyy?", strict=True))
    rates = EQUAL * [0.2, 0.5]
    found = fit(tree, data, rates=rates)
    assert found.predictions.loc["E", "x"] > 0.9
    names = {"x": "z", "y": "a", "?": "?"}
    renamed = fit(
        tree, {k: names[v] for k, v in data.items()}, rates=rates.rename(index=names, columns=names)
    )
    assert renamed.states == ("a", "z")
    np.testing.assert_allclose(renamed.predictions[["z", "a"]], found.predictions, atol=1e-6)


def test_the_adaptive_prior_gives_the_same_answer_in_any_unit():
    data = {f"{side}{k}": "xy"[(k + (side == "a" and k < 3)) % 2] for side in "ab" for k in range(12)}
    slow, fast = (
        fit(
            pairs(12, 0.5).replace(":0.5", f":{0.5 * f}").replace("):1", f"):{f}"), data, unit="substitutions"
        )
        for f in (1, 1024)
    )
    np.testing.assert_allclose(slow.rate_matrix, fast.rate_matrix * 1024, rtol=1e-4)


def test_rates_out_of_a_state_that_no_language_has_are_marked():
    data = {f"{side}{k}": "xy"[(k + (side == "a" and k < 6)) % 2] for side in "ab" for k in range(60)}
    found = fit(pairs(60, 0.2), data, states=["x", "y", "z"])
    marked = found.rates[found.rates["prior_only"]]
    assert set(marked["source"]) == {"z"}
    assert "rests on the prior" in repr(found)
    assert not any("saturated" in caution for caution in found.cautions)


def test_a_trait_without_signal_is_called_saturated():
    found = fit(pairs(30, 0.5), {f"{side}{k}": "xy"[side == "a"] for side in "ab" for k in range(30)})
    assert "saturated" in found.cautions[0]
    assert "unknowable" in found.cautions[0]


def test_a_stationary_root_that_is_undefined_asks_for_a_prior():
    data = {"A": "x", "B": "y", "C": "z"}
    with refused("--root uniform"):
        fit("(A:1,B:1,C:1);", data, zero=["y>*", "z>*"], root="stationary")
    assert fit("(A:1,B:1,C:1);", data, zero=["y>*", "z>*"], root="uniform").roots.iloc[0][
        "x"
    ] == pytest.approx(1)


def test_impossible_data_is_refused():
    with refused("impossible"):
        fit("(A:1,B:1);", {"A": "x", "B": "y"}, zero="x>y", root="x=1")


def test_hostile_names_stay_text():
    data = {"=1+1": "@x", "<script>": "y", "a'b(c)": "y"}
    fit("('=1+1':1,'<script>':1,'a''b(c)':1);", data, out="run", report=False)
    for path in Path("run").glob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str).fillna("").to_numpy().ravel()
        assert not any(cell.startswith(("=", "@")) for cell in cells), path
    assert set(json.loads(Path("run/summary.json").read_text())["states"]) == {"@x", "y"}
    assert set(ursprache.load("run").predictions.index) == set(data)


@pytest.mark.parametrize(
    "text",
    [
        "from,x,y\nx,0,0.25\ny,1.5,0\n",
        "\ufefffrom;y;x\r\n\r\nY;;1,5\r\nX;0,25;\r\n",
        '"x"\t"y"\n"x"\t-0.25\t0.25\n"y"\t1.5\t-1.5\n',
        "y,,from,x\n0.25,,x,0\n0,,y,1.5\n",
        "from,x,y,Remarks\nx,0,0.25,slow\ny,1.5,0,\n",
        "My rates,,,\n,x,y,\nx,,2.5E-1,\ny,1.5,,\n",
    ],
)
def test_rates_files_as_people_save_them(text):
    found = fit("(A:1,B:1);", {"A": "x", "B": "y"}, rates=write("rates.csv", text))
    np.testing.assert_array_equal(found.rate_matrix, [[0, 0.25], [1.5, 0]])


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"rates": EQUAL * -1}, "0 or more"),
        ({"rates": EQUAL[:1]}, "exactly one row"),
        ({"rates": EQUAL, "jump": True}, "fixes every rate"),
        ({"prior": "exponential"}, "exponential:MEAN"),
        ({"prior": "gamma:-1,2"}, "positive"),
        ({"root": "x=a"}, "Cannot read the shares"),
        ({"root": "q=1"}, "Unknown state"),
        ({"tie": "x"}, "in quotes"),
        ({"zero": "*>*"}, "no change at all"),
        ({"contact": True}, "needs coordinates"),
        ({"hidden": 0}, "--hidden"),
        ({"draws": 0}, "--draws"),
        ({"seed": -1}, "--seed"),
        ({"drawz": 1}, "Did you mean 'draws'"),
    ],
)
def test_bad_options_are_named(options, pattern):
    with refused(pattern):
        fit("(A:1,B:1);", {"A": "x", "B": "y"}, **options)


def test_states_that_are_numbers_are_not_mistaken_for_rates():
    found = fit("(A:1,B:1);", {"A": "0", "B": "1"}, rates=write("rates.csv", ",0,1\n0,0,1\n1,2,0\n"))
    np.testing.assert_array_equal(found.rate_matrix, [[0, 1], [2, 0]])
