"""What all figures share: axes, names, the palette and the projection."""

from itertools import pairwise

import numpy as np
import pytest

from ursprache.core.limits import MAX_STATES
from ursprache.report import maps, palette
from ursprache.report.drawing import log_scale, row_figure, short_names


@pytest.mark.parametrize(("low", "high"), [(0.12, 0.5), (2000, 8000), (0.03, 700), (1e-9, 10), (200, 3e6)])
def test_a_logarithmic_axis_has_true_labels_that_stay_apart(low, high):
    figure, axes = row_figure(["a rather long name of a row"], 0.5)
    log_scale(axes, low, high)
    figure.draw_without_rendering()
    labels = axes.get_xticklabels()
    assert len(labels) >= 2
    assert [float(label.get_text().replace(",", "")) for label in labels] == pytest.approx(axes.get_xticks())
    assert not any(
        left.get_window_extent().overlaps(right.get_window_extent()) for left, right in pairwise(labels)
    )


def test_names_that_are_cut_stay_apart():
    names = ["Relative clause precedes", "Relative clause follows", "Mixed", "x" * 20 + "a", "x" * 20 + "b"]
    assert short_names(names, 10) == ["…precedes", "…follows", "Mixed", "xxxxxxxxx… 4", "xxxxxxxxx… 5"]


def test_every_state_has_its_own_mark():
    marks = {(palette.colour(state), palette.marker(state)) for state in range(MAX_STATES)}
    assert len(marks) == MAX_STATES
    assert tuple(map(palette.colour, range(8))) == palette.COLOURS
    assert set(map(palette.marker, range(8))) == {"o"}


def test_the_projection_keeps_areas():
    north, east, step = np.linspace(-80, 80, 9), np.linspace(-170, 170, 9), 1e-4
    up, across = (
        maps.project(north + a, east + b) - maps.project(north, east) for a, b in [(step, 0), (0, step)]
    )
    areas = across[:, 0] * up[:, 1] - across[:, 1] * up[:, 0]
    assert areas == pytest.approx(np.radians(step) ** 2 * np.cos(np.radians(north)), rel=1e-3, abs=0)
