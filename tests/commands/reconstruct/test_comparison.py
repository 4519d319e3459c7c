from pathlib import Path

import pandas as pd
import pytest

import ursprache
from tests.formats.inputs import refused

TABLES = {
    "wide": "ancestor,split,Is there tone?,order,notes\nProto-West,no,?,sov|VSO,mine\nEast,0,yes,OVS,\n",
    "turned": "feature;West;Proto-East\nsplit;no;no\ntone;;1.0\norder;SOV|VSO;OVS\n",
    "long": "Clade,Trait,State\nWest,split,no\nWest,order,SOV\nWest,order,VSO\nEast,split,no\nEast,tone,1\n"
    "East,order,OVS\n",
}
TRAITS = ["split", "tone", "order"]


@pytest.mark.parametrize("layout", TABLES)
def test_every_layout_gives_the_same_comparison(family, layout):
    Path("mine.csv").write_text(TABLES[layout])
    result = ursprache.reconstruct("West", "East", **family, trait=TRAITS, compare="mine.csv")
    rows = result.comparison.set_index(["ancestor", "trait"])
    assert rows[["yours", "agrees"]].apply(tuple, axis=1).to_dict() == {
        ("West", "split"): ("no", "no"),
        ("West", "order"): ("SOV|VSO", "yes"),
        ("East", "split"): ("no", "yes"),
        ("East", "Is there tone?"): ("1", "yes"),
        ("East", "order"): ("OVS", "no"),
    }
    ours = result.ancestors.set_index(["ancestor", "trait", "state"])["probability"]
    either = ours["West", "order", "SOV"] + ours["West", "order", "VSO"]
    assert rows.loc[("West", "order"), "probability_of_yours"] == pytest.approx(either)
    assert "agrees in 3 of 5 answers" in repr(result)
    assert "OVS (no state of the data)" in repr(result)


def test_a_run_agrees_with_its_own_table_where_it_has_an_answer(family, result):
    again = ursprache.reconstruct("Far", **family, compare=result.ancestors)
    agreement = dict(zip(again.comparison["trait"], again.comparison["agrees"], strict=True))
    assert agreement == {"split": "yes", "Is there tone?": "yes", "order": "yes", "eastern": ""}
    assert "no ancestors or traits of this run: " in again.summary["notes"][-1]


def test_a_list_of_traits_is_about_the_one_ancestor(family):
    table = pd.DataFrame({"trait": ["split"], "state": ["yes"]})
    result = ursprache.reconstruct("West", **family, trait="split", compare=table)
    assert result.comparison["agrees"].tolist() == ["yes"]


def test_a_table_about_something_else_is_refused(family):
    with refused("gives no state of these ancestors"):
        ursprache.reconstruct(
            "West", **family, compare=pd.DataFrame({"ancestor": ["North"], "split": ["no"]})
        )


def test_the_table_is_never_overwritten(family):
    Path("run").mkdir()
    Path("run/ancestors.csv").write_text(TABLES["wide"])
    with refused("ancestors.csv"):
        ursprache.reconstruct("West", **family, compare="run/ancestors.csv", out="run", overwrite=True)
    assert Path("run/ancestors.csv").read_text() == TABLES["wide"]
