"""What the defaults settle on."""

from dataclasses import replace

import numpy as np
import pytest

from tests.studies import random_study
from ursprache.core.options import ModelOptions
from ursprache.models.choices import build_model
from ursprache.models.parts.area import Area
from ursprache.models.parts.sharing import Sharing
from ursprache.models.traits import present_shares


@pytest.mark.parametrize(
    ("options", "sharing", "area"),
    [
        ({}, "speeds", True),
        ({"sharing": "common"}, "common", True),
        ({"prior": "exponential:0.1"}, "common", False),
        ({"prior": "exponential:0.1", "sharing": "hierarchical"}, "hierarchical", False),
        ({"jump": True}, "common", False),
        ({"hidden": 2}, "common", False),
        ({"contact": True}, "speeds", False),
        ({"contact": False}, "speeds", False),
    ],
)
def test_family_rates_and_area(options, sharing, area):
    model = build_model(ModelOptions(**options), random_study(3, nodes=300, trees=18))
    assert (model[Sharing].kind, bool(model.part(Area))) == (sharing, area)
    assert (12 < model[Sharing].distinct < len(model[Sharing].groups)) == (sharing == "hierarchical")


def test_one_family_has_common_rates_and_no_area():
    model = build_model(ModelOptions(), random_study(3, nodes=300, trees=1))
    assert (model[Sharing].kind, bool(model.part(Area))) == ("common", False)


def test_todays_shares_of_a_pair_come_from_languages_with_both_values():
    study = random_study(0, (2, 2))
    first = np.eye(2, dtype=bool)[np.arange(len(study.languages)) % 2]
    second = first | (np.arange(len(first)) >= 4)[:, None]
    traits = (
        replace(trait, allowed=values) for trait, values in zip(study.traits, (first, second), strict=True)
    )
    np.testing.assert_allclose(present_shares(replace(study, traits=tuple(traits))), [0.5, 0, 0, 0.5])
