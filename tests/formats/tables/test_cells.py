"""Which cells are states, which are either of several, and which are no value."""

import pandas as pd
import pytest

from tests.formats.inputs import refused, table, values, write
from ursprache.core.files import write_csv
from ursprache.formats.tables.rates import read_rates


def column(*cells, **options):
    return table("language,t\n" + "".join(f"L{row},{cell}\n" for row, cell in enumerate(cells)), **options)


def test_what_was_taken_as_no_value_is_recorded():
    trait = column("x", "y", "??", "n.d.", "", "??", "Missing data").trait()
    assert trait.states == ("x", "y")
    assert trait.missing == {"??": 2, "n.d.": 1, "": 1, "Missing data": 1}


def test_an_ampersand_between_signs_is_either_state():
    dataset = column("0", "1", "2", "0&2", "A&P marking")
    assert list(values(dataset).values()) == ["0", "1", "2", "0|2", "A&P marking"]


def test_na_is_a_state_beside_an_and_a_question_beside_sa():
    trait = column("NA", "AN", "?").trait()
    assert (trait.states, trait.missing) == (("AN", "NA"), {"?": 1})
    assert "--missing NA" in trait.remarks[0]
    assert column("NA", "OV", "VO").trait().states == ("OV", "VO")
    with refused("Is NA a state of t"):
        column("NA", "SA", "EU").trait()
    assert column("NA", "SA", "EU", missing="?").trait().states == ("EU", "NA", "SA")


def test_errors_of_formulas_and_words_for_unknown_are_no_value():
    assert column("x", "y", "Unknown", "#REF!", "--", "n/d", "<?>").trait().states == ("x", "y")


def test_either_state_may_be_written_as_in_nexus():
    assert list(values(column("0", "1", "2", "{12}", "(0 2)")).values())[3:] == ["1|2", "0|2"]


def test_tables_and_rates_that_were_written_for_spreadsheets_are_read_again(tmp_path):
    states = ["+high", "-high"]
    write_csv(pd.DataFrame({"language": ["=A", "B"], "t": states}), tmp_path / "written.csv")
    assert values(table((tmp_path / "written.csv").read_text())) == {"=A": "+high", "B": "-high"}
    write_csv(pd.DataFrame({"from": states, "+high": [0, 2], "-high": [1, 0]}), tmp_path / "rates.csv")
    assert read_rates("rates.csv", states).tolist() == [[0, 1], [2, 0]]


@pytest.mark.parametrize("name", ["rates.xlsx", "rates.txt"])
def test_rates_are_read_as_tables_are_and_may_name_states_by_their_labels(name):
    rates = pd.DataFrame([[0, 0.5], [2, 0]], ["absent", "1"], ["absent", "1"])
    if name.endswith("xlsx"):
        rates.to_excel(name)
    else:
        rates.to_csv(name, sep=" ", index_label=False)
    assert read_rates(name, ["0", "1"], ["absent", "present"]).tolist() == [[0, 0.5], [2, 0]]


def test_rates_may_have_rows_of_groups_units_and_totals():
    write("rates.csv", ",target,target\nfrom,x,y\n,/ky,/ky\nx,0,1\ny,2,0\nTotal,2,1\n")
    assert read_rates("rates.csv", ["x", "y"]).tolist() == [[0, 1], [2, 0]]
