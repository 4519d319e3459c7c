"""Small fitted models, and their pages."""

import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.browser import browser, visit

__all__ = ["browser", "visit"]

HOSTILE = {
    "trait": "</title><script>alert(1)</script> $x_$",
    "states": ("<img src=x onerror=alert(2)>", "$\\frac{$ {{7*7}}", '_a" id="b &amp; 語'),
    "families": ("</option><b>bold</b>", "<div onclick='alert(3)'>", "</svg></style>$a^$"),
    "language": "</template></p><script>alert(4)</script>",
}


def made_up_table(states, families, size, trait="trait", language="Language"):
    """Each family has its own region, and mostly its own state."""
    random = np.random.default_rng(0)
    family = np.repeat(np.arange(len(families)), size)
    value = np.where(random.random(len(family)) < 0.8, family, random.integers(len(states), size=len(family)))
    return pd.DataFrame(
        {
            "language": [f"{language} {row}" for row in range(len(family))],
            "family": np.array(families)[family],
            "latitude": random.uniform(-40, 50, len(family)),
            "longitude": -160 + 320 * (family + random.random(len(family))) / len(families),
            trait: np.array(states, object)[value % len(states)],
        }
    )


def equal_rates(states, rate=0.05):
    return pd.DataFrame(rate * (1 - np.eye(len(states))), index=list(states), columns=list(states))


@pytest.fixture(scope="session")
def hostile_names():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile():
    """Family rates, area and contact, with a missing value, an ambiguous one, and a language without coordinates."""
    table = made_up_table(size=20, **HOSTILE)
    table.loc[3, HOSTILE["trait"]] = "?"
    table.loc[4, HOSTILE["trait"]] = "|".join(HOSTILE["states"][:2])
    table.loc[5, ["latitude", "longitude"]] = np.nan
    return ursprache.fit(
        data=table,
        states=HOSTILE["states"],
        sharing="hierarchical",
        contact=True,
        area=True,
        num_trees=4,
        draws=80,
        workers=1,
    )


@pytest.fixture(scope="session")
def fixed():
    """Real languages under fixed rates, so nothing is sampled."""
    states = ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV")
    rates = equal_rates(states, 0.02).mul([1, 2, 4, 4, 4, 4], axis=0)
    return ursprache.fit(families=["Indo-European", "Uralic", "Basque"], rates=rates, num_trees=5, workers=1)


@pytest.fixture(scope="session")
def many_states():
    states = [f"state {number:02}" for number in range(20)]
    table = made_up_table(states, [f"Family {number}" for number in range(20)], 4)
    return ursprache.fit(data=table, rates=equal_rates(states, 0.005), num_trees=2, workers=1)


@pytest.fixture(scope="session")
def on_trees(tmp_path_factory):
    """Fit fixed rates to Newick trees whose tips have no coordinates."""

    def fit(trees, values, **options):
        path = tmp_path_factory.mktemp("trees") / "Sample.nwk"
        path.write_text("\n".join(trees))
        options = {
            "rates": equal_rates(sorted(set(values.values()))),
            "unit": "substitutions",
            "workers": 1,
        } | options
        return ursprache.fit(**{"data": values, "trees": path} | options)

    return fit
