"""Maps of the languages, in the Equal Earth projection."""

import json
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait
from ursprache.core.words import counted
from ursprache.report.drawing import WIDE, Drawing, legend_height, short_names, state_legend, styled
from ursprache.report.html import asset
from ursprache.report.palette import COLOURS, LAND, MUTED, colour, marker
from ursprache.report.sections.input import placed_rows

_REGIONAL = 220
"""Languages within so many degrees of longitude get a map of their own region."""
_EQUAL_EARTH = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
"""Šavrič, Patterson and Jenny (2019)."""


class View(NamedTuple):
    """A central meridian, and the part of the projected plane that a map shows."""

    centre: float
    left: float
    right: float
    bottom: float
    top: float

    @property
    def aspect(self) -> float:
        """The height over the width."""
        return (self.top - self.bottom) / (self.right - self.left)


_WORLD = View(154.0, -2.7, 2.7, -1.08, 1.33)
"""Centred on the Pacific, so that the cut runs through the Atlantic."""


def project(latitude: Floats, east: Floats) -> Floats:
    """Map degrees north, and degrees east of the central meridian, to x and y along a new last axis."""
    angle = np.arcsin(np.sqrt(3) / 2 * np.sin(np.radians(latitude)))
    x = 2 / np.sqrt(3) * np.radians(east) * np.cos(angle) / _EQUAL_EARTH.deriv()(angle)
    return np.stack([x, _EQUAL_EARTH(angle)], axis=-1)


def choose_view(languages: Languages, rows: Ints) -> View:
    """Show the world from the Pacific, or only the region of the languages if they keep to one."""
    if not len(rows):
        raise UrspracheError("A map needs coordinates: give latitude and longitude columns, or Glottocodes.")
    around = np.sort(languages.longitude[rows])
    gaps = np.diff(around, append=around[0] + 360)
    if 360 - gaps.max() > _REGIONAL:
        return _WORLD
    centre = float(around[gaps.argmax()] + gaps.max() / 2 + 180)
    points = map_points(languages, rows, centre)
    (x, y), (width, height) = (points.min(axis=0) + points.max(axis=0)) / 2, 0.58 * np.ptp(points, axis=0)
    width = max(width, 1.7 * height, 0.2)
    height = max(height, 0.42 * width)
    return View(centre, x - width, x + width, y - height, y + height)


@styled()
def language_map(
    languages: Languages, trait: Trait, *, legend: bool = True, margins: tuple[float, float] = (0, 0)
) -> Drawing:
    """Draw each language in the colour of its state, those in rare states on top. One with several is a ring."""
    rows = placed_rows(languages, trait)
    view, allowed = choose_view(languages, rows), trait.allowed[rows]
    points, is_certain = map_points(languages, rows, view.centre), allowed.sum(axis=1) == 1
    figure, axes = land_map(view, trait.states if legend else (), not is_certain.all(), margins)
    size = float(np.clip(160 / np.sqrt(len(rows)), 3.2, 7))
    axes.plot(*points[~is_certain].T, "o", ms=0.8 * size, mfc="white", mec=MUTED, mew=0.7)
    for state in np.argsort(-trait.counts, kind="stable").tolist():
        draw_marks(axes, points[is_certain & allowed[:, state]], state, size, "white")
    figure.hints.append((axes, points, [language_hint(languages, trait, row) for row in rows.tolist()]))
    caption = f"{counted(len(rows), 'language')} by state. Point at one for its name. "
    if not is_certain.all():
        caption += "A ring is a language with several states, or one of several. "
    if unplaced := int(trait.has_value[~languages.is_proto].sum()) - len(rows):
        caption += f"Without coordinates: {unplaced:,} more. "
    return figure.captioned(f"{caption}Land from Natural Earth.")


def land_map(
    view: View, states: Sequence[str], ring: bool = False, margins: tuple[float, float] = (0, 0)
) -> tuple[Drawing, Axes]:
    """Draw the land, above a legend of any ``states``. The ``margins`` are free inches below and above."""
    labels = short_names([*states, "several"] if ring else states, 40)
    below = margins[0] + (legend_height(labels, WIDE) + 0.2 if states else 0)
    figure = Drawing(WIDE, below + WIDE * view.aspect + margins[1])
    figure.shrinks = True
    if states:
        state_legend(figure, labels, ring=ring, bottom=margins[0])
    axes = figure.inset(0, below, 0, margins[1])
    _draw_land(axes, view)
    return figure, axes


def map_points(languages: Languages, rows: Ints, centre: float) -> Floats:
    """Project languages onto a map with this central meridian."""
    return project(languages.latitude[rows], (languages.longitude[rows] - centre + 180) % 360 - 180)


def language_hint(languages: Languages, trait: Trait, row: int) -> str:
    """Return what pointing at a language shows."""
    value = trait.take([row]).spelled(trait.states, " or ")[0]
    return f"{languages.name[row]}\n{languages.family[row]}\n{value}"


def draw_marks(axes: Axes, points: Floats, state: int, size: float, edge: str) -> None:
    """Draw a state's mark at each point."""
    size *= 1.25 if state >= len(COLOURS) else 1
    axes.plot(*points.T, linestyle="", marker=marker(state), ms=size, mfc=colour(state), mec=edge, mew=0.45)


@cache
def _land() -> list[Floats]:
    stored = json.loads(asset("land.json"))
    return [np.reshape(ring, (-1, 2)).cumsum(axis=0) / stored["steps_per_degree"] for ring in stored["rings"]]


def _draw_land(axes: Axes, view: View) -> None:
    """Draw each mass of land whole: on the side of the cut where most of it lies, and for a region on both."""
    rings = []
    for ring in _land():
        turns = round((ring[:, 0].mean() - view.centre) / 360)
        rings.append(ring - (view.centre + 360 * turns, 0))
    if view != _WORLD:
        on_cut = [ring for ring in rings if abs(ring[:, 0]).max() > 180]
        rings += [ring - (360 * np.sign(ring[:, 0].mean()), 0) for ring in on_cut]
    east, north = np.concatenate(rings).T
    parts = np.split(project(north, east), np.cumsum([len(ring) for ring in rings])[:-1])
    low, high = (view.left, view.bottom), (view.right, view.top)
    visible = (part for part in parts if (part.max(axis=0) > low).all() and (part.min(axis=0) < high).all())
    outline = Path.make_compound_path(*(Path(np.vstack([part, part[0]]), closed=True) for part in visible))
    land = PathCollection([outline], facecolors=LAND, edgecolors="#cbd2d9", linewidths=0.3, zorder=0)
    axes.add_collection(land, autolim=False)
    axes.set(xlim=(view.left, view.right), ylim=(view.bottom, view.top))
    axes.set_axis_off()
