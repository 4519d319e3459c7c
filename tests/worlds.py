"""Small forests on which correlations are quick to test."""

import numpy as np
import pytest

from ursprache.core.data_options import DataOptions
from ursprache.study.prepare import prepare


@pytest.fixture(scope="session")
def world():
    """Return a function that makes a table of families, each around a place of its own, with random traits A and B."""

    def make(families, size, seed=0):
        random, count = np.random.default_rng(seed), families * size
        centres = np.repeat(random.uniform((-50, -170), (50, 170), (families, 2)), size, axis=0)
        latitude, longitude = (centres + random.normal(0, 2, (count, 2))).T
        return {
            "language": [f"tongue {number}" for number in range(count)],
            "family": [f"Stock {number // size}" for number in range(count)],
            "latitude": latitude,
            "longitude": longitude,
            "A": random.permutation(np.resize(["no", "yes"], count)),
            "B": random.permutation(np.resize(["off", "on"], count)),
        }

    return make


@pytest.fixture(scope="session")
def study_of():
    """Return a function that prepares a study of a table's traits A and B, or of those named."""
    return lambda table, **options: prepare(
        DataOptions(**{"trait": ("A", "B"), "num_trees": 3} | options, data=table), 1
    )
