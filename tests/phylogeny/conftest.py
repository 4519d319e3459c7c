"""Languages for the tests of the tree generators."""

import numpy as np
import pytest

from ursprache.core.languages import Languages
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.languages.placing import Record, identify, place


@pytest.fixture(scope="session")
def real():
    """Look languages up in Glottolog by name."""

    def real(*names):
        return place(identify([Record(name) for name in names], embedded_glottolog()), embedded_glottolog())

    return real


@pytest.fixture(scope="session")
def make():
    """Build languages from lineages such as ``"Family/Branch"``. Any column can be given too."""

    def make(*lineages, **columns):
        paths = tuple(tuple(filter(None, lineage.split("/"))) for lineage in lineages)
        labels = tuple(f"l{row:05}" for row in range(len(paths)))
        generator = np.random.default_rng(0)
        table = {
            "label": labels,
            "name": labels,
            "glottocode": ("",) * len(paths),
            "family": tuple(path[0] if path else label for path, label in zip(paths, labels, strict=True)),
            "lineage": paths,
            "latitude": generator.uniform(-30, 30, len(paths)),
            "longitude": generator.uniform(-30, 30, len(paths)),
            "years_ago": np.zeros(len(paths)),
        }
        for name, values in columns.items():
            values = [values] * len(paths) if isinstance(values, str) else values
            table[name] = tuple(values) if isinstance(table[name], tuple) else np.array(values, dtype=float)
        return Languages(**table)

    return make
