"""What a fit says of the area and of the roots."""

import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.commands.fit.test_document import page_of
from ursprache.analysis.area import last_changes

FAMILIES = 14


def fit_world(folder, *, is_areal):
    """Each family has two subgroups at home, in its own state, and one abroad. If areal, the east has y."""
    random, rows, trees = np.random.default_rng(0), [], []
    for family in range(FAMILIES):
        groups = []
        for group in range(3):
            is_east = (family % 2 == 1) != (group == 2)
            state = "xy"[is_east] if is_areal else "xy"[(family // 2 % 2 == 1) != (group == 2 and family < 4)]
            names = [f"l{family}_{group}_{number}" for number in range(3)]
            for name in names:
                rows.append((name, f"F{family}", *random.normal((0, 60 * is_east), 2), state))
            groups.append(f"({','.join(f'{name}:0.2' for name in names)})")
        trees.append(folder / f"F{family}.nwk")
        trees[-1].write_text(f"(({groups[0]}:0.8,{groups[2]}:0.8):1,{groups[1]}:1.8);")
    table = pd.DataFrame(rows, columns=["language", "family", "latitude", "longitude", "trait"])
    model = {"area": True, "root": "learned", "sharing": "common", "draws": 200, "workers": 1}
    return ursprache.fit(data=table, trees=trees, unit="millennia", out=folder / "run", report=False, **model)


@pytest.fixture(scope="module")
def areal(tmp_path_factory):
    return fit_world(tmp_path_factory.mktemp("areal"), is_areal=True)


def test_each_area_favours_the_state_that_was_planted_there(areal):
    assert areal.shows_area
    assert (areal.areas["favours"] == np.where(areal.areas["longitude"] > 30, "y", "x")).all()
    assert (areal.areas["factor"] > 1).all()
    assert areal.areas["languages"].sum() == 9 * FAMILIES


def test_the_subgroups_abroad_have_inherited_what_their_area_explains(areal):
    languages = areal.areal_languages
    is_abroad = languages["language"].str.contains("_2_")
    assert languages["inherited"][is_abroad].min() > 0.5 > languages["inherited"][~is_abroad].max()
    assert (languages["neighbours"] == 1).all()
    assert (languages["inherited"] <= languages["areal"]).all()
    changes = pd.read_csv(areal.folder / "areal_changes.csv")
    assert (changes["areal"] <= changes["probability"]).all()
    best = changes.drop_duplicates("family").set_index("family")
    assert [best.loc[f"F{family}", "target"] for family in range(FAMILIES)] == list("yx") * (FAMILIES // 2)


def test_the_page_tells_of_area_and_roots(areal):
    text = page_of(areal)
    for words in (
        "Neighbours change alike",
        "net of area",
        "The changes that it best explains",
        "What the roots suggest",
    ):
        assert words in text
    assert areal.root_shares["mean"].sum() == pytest.approx(1)


def test_where_place_means_nothing_no_change_is_put_down_to_it(tmp_path):
    result = fit_world(tmp_path, is_areal=False)
    assert not result.shows_area
    assert result.areal_changes.empty
    assert result.areal_languages.empty
    assert "no clear sign that neighbours change alike" in page_of(result)


def test_a_language_goes_back_to_the_last_change_above_it(areal):
    histories = areal.histories(20)
    for forest, numbers in histories.by_forest():
        for history in (histories.maps[number] for number in numbers):
            expected = []
            for node in forest.tips_by_language:
                while node >= 0 and node not in history.changes[:, 0]:
                    node = forest.parent[node]
                expected.append(np.flatnonzero(history.changes[:, 0] == node).max(initial=-1))
            assert last_changes(forest, history).tolist() == expected
