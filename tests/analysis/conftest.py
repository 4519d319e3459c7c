"""Small fits that several analyses are tested on."""

import pytest

from tests.analysis.small import fitted, fixed, small_study
from ursprache.core.options import RunOptions


@pytest.fixture(scope="session")
def exact():
    return fixed(small_study(forests=3))


@pytest.fixture(scope="session")
def separate():
    return fitted(small_study(), RunOptions(draws=40), sharing="separate", prior="exponential:0.3")
