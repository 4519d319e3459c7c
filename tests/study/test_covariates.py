"""Joining a table, and reading covariates."""

import numpy as np
import pandas as pd
import pytest

from tests.formats.inputs import STATES, TREE, notes, refused, used, write
from ursprache.commands.fit.options import FitCommand
from ursprache.study.prepare import prepare


def joined(content, data=STATES, **options):
    table = write("more.csv", content) if isinstance(content, str) else content
    return prepare(
        FitCommand(data=data, with_=table, trees=write("t.nwk", TREE), unit="millennia", **options), 1
    )


def test_a_missing_value_drops_no_language():
    study = joined("language,size,written\nD,4,no\nb,2.5,yes\nA,1,\nZ,7,no\n", rates_by="size,written")
    assert used(study) == STATES
    np.testing.assert_array_equal(study.covariates["size"].values, [1, 2.5, np.nan, 4])
    np.testing.assert_array_equal(study.covariates["written"].values, [np.nan, 1, np.nan, 0])
    assert study.covariates["written"].levels == ("no", "yes")
    assert "match 3 of 4 languages. Rows that match none: Z." in notes(study)


@pytest.mark.parametrize(
    "cells",
    [
        ("1500000", "830", "12000", "0"),
        ("1,500,000", "830", "12,000", "0"),
        ("1.500.000", "830", "12.000", "0"),
        ("1 500 000", "830", "12 000", "0"),
        ("1.5e6", "830.0", "1.2E+04", "0"),
    ],
)
def test_a_skewed_count_is_taken_on_the_log_scale(cells):
    study = joined(pd.DataFrame({"language": list("ABCD"), "speakers": cells}), rates_by="speakers")
    np.testing.assert_allclose(10 ** study.covariates["speakers"].values, [1_500_000, 830, 12_000, 830])
    assert "log scale" in notes(study)


def test_decimal_commas():
    study = joined("language;x\nA;1,5\nB;-0,25\nC;2,125\nD;NA\n", states_by="x")
    np.testing.assert_array_equal(study.covariates["x"].values, [1.5, -0.25, 2.125, np.nan])


def test_a_joined_column_can_be_the_trait_and_the_data_can_hold_the_covariate():
    data = {"language": list("ABCD"), "size": [1, 2, 4, 3]}
    study = joined("language,tone\nA,no\nB,yes\nD,no\n", data, trait="tone", rates_by="size")
    assert used(study) == {"A": "no", "B": "yes", "C": "?", "D": "no"}
    assert study.covariates["size"].values.tolist() == [1, 2, 4, 3]


def test_one_row_serves_all_varieties_of_its_language():
    data = {
        "language": list("ABCD"),
        "glottocode": ["stan1293"] * 2 + ["dutc1256", "swed1254"],
        "t": list("xyxy"),
    }
    study = joined("language,size\nEnglish,3\nDutch,2\nSwedish,1\n", data, rates_by="size")
    assert study.covariates["size"].values.tolist() == [3, 3, 2, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("language,x\nA,1\nB,2\nC,about 3\nD,4\n", "numbers, but for 'about 3'"),
        ("language,x\nA,1\nB,1\n", "the same for all"),
        ("language,x\nY,1\nZ,2\n", "No row of more.csv matches"),
    ],
)
def test_what_cannot_be_used_is_named(content, message):
    with refused(message):
        joined(content, rates_by="x")
