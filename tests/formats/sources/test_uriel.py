"""The embedded data."""

import numpy as np
import pytest

from tests.formats.inputs import values
from ursprache.core.data_options import DataOptions
from ursprache.formats.languages.glottolog import embedded_file
from ursprache.formats.loading import load_dataset
from ursprache.formats.sources.uriel import COPIES


@pytest.fixture(scope="module")
def embedded():
    return load_dataset(DataOptions())


def test_a_macrolanguage_and_its_member_count_once(embedded):
    orders = zip(embedded.languages.family, values(embedded).values(), strict=True)
    assert [order for family, order in orders if family == "Haida" and order != "?"] == ["SOV"]


def test_every_row_that_is_left_out_has_a_twin_that_stays():
    with np.load(embedded_file("original_uriel/features.npz")) as file:
        flags = file["data"][:, :, file["sources"].tolist().index("WALS")]
        is_copy = np.isin(file["langs"], COPIES.split())
    assert is_copy.sum() == len(COPIES.split())
    assert {row.tobytes() for row in flags[is_copy]} <= {row.tobytes() for row in flags[~is_copy]}


def test_titles_say_what_grambank_asks(embedded):
    assert embedded.columns["GB_S_POSSESSIVE_PREFIX"].name.endswith(
        "prefix on the possessor? (Grambank GB430)"
    )
    assert embedded.columns["GB_S_NUMERAL_AFTER_NOUN"].name == "Numeral after noun (Grambank GB024)"
    assert embedded.trait_id("GB020") == embedded.trait_id("definite article") == "GB_S_DEFINITE_ARTICLE"
