"""Maps of the areal field, and of the field of contact."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from ursprache.analysis.area import area_gains
from ursprache.analysis.findings import Findings
from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import Languages, sphere_points
from ursprache.core.numbers import probability
from ursprache.core.trait import Trait
from ursprache.models.areas import blend
from ursprache.models.parts.area import Area
from ursprache.models.parts.contact import Contact
from ursprache.report import maps
from ursprache.report.drawing import Drawing, styled
from ursprache.report.palette import COLOURS, INK, colour
from ursprache.report.sections.input import placed_rows

LEVELS = (0.6, 0.8)
"""The colour of the field of contact deepens at these probabilities."""
GAINS = (0.05, 0.15, 0.3)
"""That of the areal field starts and deepens at these gains in a state's share of the changes."""


@styled()
def area_map(fit: Findings, *, legend: bool = True) -> Drawing:
    """Draw the state that each area favours, and the languages that probably owe their state to it."""
    if not (area := fit.model.part(Area)):
        raise UrspracheError("This model has no area. Fit it with --area.")
    languages, gains = fit.study.languages, area_gains(fit)

    def gains_at(points: Floats) -> Floats:
        areas, weights = blend(points, area.centres)
        return np.asarray((gains[np.minimum(areas, len(gains) - 1)] * weights[..., None]).sum(axis=1))

    rows = placed_rows(languages, fit.trait)
    view = maps.choose_view(languages, rows)
    figure, axes = maps.land_map(view, fit.states if legend else ())
    _draw_field(axes, view, languages.points[rows], gains_at, GAINS)
    levels = [f"{100 * gain:.0f}" for gain in GAINS]
    caption = (
        f"The state that each area favours. The colour starts where it draws {levels[0]} percentage points more "
        f"of the changes than usual, and deepens at {levels[1]} and {levels[2]}."
    )
    if fit.shows_area:
        areal = fit.areal_languages.set_index("language")["areal"].reindex(languages.label).to_numpy()
        _mark_likely(figure, axes, view, languages, fit.trait, areal, "Owed to the area")
        caption += " Marks are languages that probably owe their state to the area."
    return figure.captioned(caption)


@styled()
def contact_map(fit: Findings, *, legend: bool = True) -> Drawing:
    """Draw the state that is likeliest to be borrowed near each language, and the likely borrowers.

    Of a pair of traits, this is the field of the first.
    """
    if not fit.model.part(Contact):
        raise UrspracheError("This model has no contact. Fit it with --contact.")
    languages, trait = fit.study.languages, fit.study.traits[0]
    rows = placed_rows(languages, trait)
    view = maps.choose_view(languages, rows)
    figure, axes = maps.land_map(view, trait.states if legend else ())

    def chances_at(points: Floats) -> Floats:
        return fit.model[Contact].mean_field(fit.posterior.values, points)[0]

    _draw_field(axes, view, languages.points[rows], chances_at, (0, *LEVELS))
    _mark_likely(
        figure, axes, view, languages, trait, fit.prediction.means[f"borrowed {trait.id}"], "Borrowed"
    )
    return figure.captioned(
        "The state that a language would most likely borrow, if it did. The colour deepens at probabilities "
        f"of {LEVELS[0]} and {LEVELS[1]}. Marks are languages that probably borrowed their state."
    )


def _mark_likely(
    figure: Drawing,
    axes: Axes,
    view: maps.View,
    languages: Languages,
    trait: Trait,
    chances: Floats,
    what: str,
) -> None:
    """Mark the languages of one state whose chance is above a half."""
    rows = placed_rows(languages, trait)
    likely = rows[(chances[rows] > 0.5) & (trait.allowed[rows].sum(axis=1) == 1)]
    points = maps.map_points(languages, likely, view.centre)
    for state in range(len(trait.states)):
        maps.draw_marks(axes, points[trait.allowed[likely, state]], state, 4.5, INK)
    texts = [
        f"{maps.language_hint(languages, trait, row)}\n{what} with probability {probability(chances[row])}"
        for row in likely.tolist()
    ]
    figure.hints.append((axes, points, texts))


def _draw_field(
    axes: Axes, view: maps.View, places: Floats, field_at: Callable[[Floats], Floats], levels: Sequence[float]
) -> None:
    """Colour each state's territory, as far as languages are near enough to tell of it."""
    from scipy.spatial import KDTree

    x, y = np.linspace(view.left, view.right, 330), np.linspace(view.bottom, view.top, int(330 * view.aspect))
    # Invert the projection: y depends only on the latitude, and along a parallel x is linear in the longitude.
    parallels = np.linspace(-90, 90, 361)
    per_degree, heights = maps.project(parallels, np.ones(len(parallels))).T
    east = x / np.interp(y, heights, per_degree)[:, None]
    north = np.broadcast_to(np.interp(y, heights, parallels)[:, None], east.shape)
    points = sphere_points(north, east + view.centre)
    reach = 0.02 * (view.right - view.left)
    distance = KDTree(places).query(points, distance_upper_bound=1.5 * reach)[0]
    is_near = np.isfinite(distance) & (abs(east) < 190)
    nearness = np.where(is_near, 1 - distance / reach, -0.5)
    values = field_at(points[is_near])
    field = np.zeros((*east.shape, values.shape[1]))
    field[is_near] = values

    for state in np.unique(field[is_near].argmax(axis=1)).tolist():
        chance = field[..., state]
        margin = np.minimum(chance - np.delete(field, state, axis=2).max(axis=2), nearness)
        for level in levels:
            if (inside := np.minimum(margin, chance - level)).max() > 0:
                axes.contourf(x, y, inside, [1e-9, 2], colors=[colour(state)], alpha=0.24)
        if state >= len(COLOURS):
            row, column = np.nonzero(np.minimum(margin, chance - levels[0])[::4, ::4] > 0)
            maps.draw_marks(axes, np.column_stack([x[4 * column], y[4 * row]]), state, 3.5, "none")
