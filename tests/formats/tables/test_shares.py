"""Languages that use several states."""

import numpy as np
import pytest

from tests.formats.inputs import TREE, fates, notes, on_tree, refused, study, table, write


def spelled(trait):
    return trait.spelled(trait.states)


@pytest.mark.parametrize(
    "cell",
    [
        "SOV 70%|SVO 30%",
        "svo 30 % | SOV 70 %",
        "70% SOV, 30% SVO",
        "70% SOV,30% SVO",
        "SOV (70%); SVO (30%)",
        "SOV:70,0%/SVO:30,0%",
        "SOV=70%|SVO=30%|VSO=0%",
    ],
)
def test_shares_as_people_type_them(cell):
    trait = table(f'language,order\nA,"{cell}"\nB,SVO 100%\nC,SOV\nD,?\nE,VSO\n').trait()
    assert spelled(trait) == ["SOV 70%|SVO 30%", "SVO", "SOV", "SOV|SVO|VSO", "VSO"]
    np.testing.assert_allclose(trait.counts, [1.7, 1.3, 1])


def test_states_that_are_named_by_percentages_stay_states():
    trait = table("language,loans\nA,under 10%\nB,over 50%\nC,10-50%\n").trait()
    assert trait.states == ("10-50%", "over 50%", "under 10%")


def test_shares_that_do_not_add_up_are_refused():
    with refused("'SOV 70%.SVO 40%', a value of order, do not sum"):
        table("language,order\nA,SOV 70%|SVO 40%\nB,SVO\n").trait()


def test_using_both_of_two_states_is_a_value():
    prepared = on_tree(TREE, {"A": "x 50%|y 50%", "B": "y", "C": "x", "D": "x|y"})
    assert [(fate.status, fate.value) for fate in fates(prepared).values()] == [
        *(("used", "x 50%|y 50%"), ("used", "y"), ("used", "x"), ("predicted", "")),
    ]
    assert "several, in known shares (1)" in notes(prepared)
    assert not prepared.traits[0].without(np.ones(4, bool)).has_value.any()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"recode": "y,z=w"}, "x 50%|w 50%"),
        ({"recode": "z=?"}, "x 62.5%|y 37.5%"),
        ({"states": "z,y"}, "z 40%|y 60%"),
        ({"recode": "z=u|v"}, "x|y|u|v"),
        ({"ambiguous": "own"}, "x/y/z"),
    ],
)
def test_shares_follow_their_states(options, expected):
    data = {"A": "x 50%|y 30%|z 20%", "B": "y", "C": "x", "D": "z"}
    assert spelled(on_tree(TREE, data, **options).traits[0])[0] == expected


def test_frequencies_in_cldf():
    rows = ["A,x,70", "A,y,30", "B,x,100", "C,x,", "C,y,60", "D,z,"]
    text = "ID,Parameter_ID,Language_ID,Value,Frequency\n" + "".join(
        f"{n},p,{r}\n" for n, r in enumerate(rows)
    )
    trait = study(write("cldf/values.csv", text), trees=write("t.nwk", TREE), unit="millennia").traits[0]
    assert spelled(trait) == ["x 70%|y 30%", "x", "x|y", "z"]
