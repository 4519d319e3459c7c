"""A fit's figures."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path

from ursprache import UrspracheError
from ursprache.commands.fit.figures.catalogue import FIGURES
from ursprache.report import maps
from ursprache.report.sections.input import placed_rows


def texts_of(figure):
    file = io.StringIO()
    figure.savefig(file, format="svg")
    return [text.text for text in ElementTree.fromstring(file.getvalue()).iterfind(".//{*}text")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FIGURES)
def test_each_figure_keeps_names_as_text_and_leaves_the_users_style_alone(hostile, hostile_names, name):
    with matplotlib.rc_context({"text.parse_math": True, "font.size": 20}):
        figure = hostile.figure(name)
        texts = texts_of(figure)
        assert matplotlib.rcParams["font.size"] == 20
    assert isinstance(figure, Figure)
    assert any(
        hostile_names["states"][1][:7] in text or hostile_names["families"][2] in text for text in texts
    )
    assert not any("mathdefault" in text for text in texts)


def test_figures_that_a_result_lacks_say_why(fixed, on_trees):
    bare = on_trees(["((a:1,b:1):1,c:2);"], {"a": "x", "b": "x", "c": "y"})
    assert set(FIGURES) - set(bare.figure_names) == {"overview", "map", "families", "area", "contact"}
    for name, cause in {
        "map": "coordinates",
        "families": "--sharing",
        "area": "--area",
        "contact": "--contact",
        "mop": "Choose",
    }.items():
        with pytest.raises(UrspracheError, match=cause):
            bare.figure(name)
    with pytest.raises(UrspracheError, match="Uralic"):
        fixed.figure("tree", "Uralik")
    with pytest.raises(UrspracheError, match="Only"):
        fixed.figure("map", "Uralic")


def test_the_tree_of_a_chosen_family(fixed):
    texts = " ".join(texts_of(fixed.figure("tree", "uralic")))
    assert "Samoyedic" in texts
    assert "Slavic" not in texts


def test_the_marks_of_rates_stand_at_their_means(hostile):
    (_, points, texts), means = *hostile.figure("rates").hints, hostile.rates["mean"]
    assert points[:, 0] == pytest.approx(means.to_numpy())
    assert len(texts) == 6


def test_the_marks_of_families_stand_at_their_ratios(hostile):
    ((_, points, _),) = hostile.figure("families").hints
    ratios = hostile.family_rates.query("source == '*'")["ratio"]
    assert points[:, 0] == pytest.approx(sorted(ratios, reverse=True), rel=0.05)


def test_languages_lie_on_land(fixed):
    ((axes, points, _),) = fixed.figure("map").hints
    rings = axes.collections[0].get_paths()[0].to_polygons()
    assert np.any([Path(ring).contains_points(points) for ring in rings], axis=0).mean() > 0.9


def test_the_world_is_seen_from_the_pacific_and_a_region_from_its_middle(hostile):
    languages = hostile.study.languages
    rows = placed_rows(languages, hostile.trait)
    assert len(rows) == 58
    assert 140 < maps.choose_view(languages, rows).centre < 180
    across_the_date_line = rows[abs(languages.longitude[rows]) > 120]
    assert maps.choose_view(languages, across_the_date_line).centre % 360 == pytest.approx(180, abs=10)
