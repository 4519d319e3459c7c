"""The map of the field of contact."""

import numpy as np
from matplotlib.axes import Axes

from ursprache.analysis.findings import Findings
from ursprache.core.arrays import Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import sphere_points
from ursprache.core.numbers import probability
from ursprache.models.parts.contact import Contact
from ursprache.report import maps
from ursprache.report.drawing import Drawing, styled
from ursprache.report.palette import COLOURS, INK, colour
from ursprache.report.sections.input import placed_rows

LEVELS = (0.6, 0.8)
"""The field's colour deepens at these probabilities."""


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
    _draw_field(axes, view, fit, rows)

    borrowed = fit.prediction.means[f"borrowed {trait.id}"]
    likely = rows[(borrowed[rows] > 0.5) & (trait.allowed[rows].sum(axis=1) == 1)]
    points = maps.map_points(languages, likely, view.centre)
    for state in range(len(trait.states)):
        maps.draw_marks(axes, points[trait.allowed[likely, state]], state, 5.5, INK)
    texts = [
        f"{maps.language_hint(languages, trait, row)}\nBorrowed with probability {probability(borrowed[row])}"
        for row in likely.tolist()
    ]
    figure.hints.append((axes, points, texts))
    return figure.captioned(
        "The state that a language would most likely borrow, if it did. The colour deepens at probabilities "
        f"of {LEVELS[0]} and {LEVELS[1]}. Marks are languages that probably borrowed their state."
    )


def _draw_field(axes: Axes, view: maps.View, fit: Findings, rows: Ints) -> None:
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
    distance = KDTree(fit.study.languages.points[rows]).query(points, distance_upper_bound=1.5 * reach)[0]
    is_near = np.isfinite(distance) & (abs(east) < 190)
    nearness = np.where(is_near, 1 - distance / reach, -0.5)
    field = np.zeros((*east.shape, len(fit.study.traits[0].states)))
    field[is_near] = fit.model[Contact].mean_field(fit.posterior.values, points[is_near])[0]

    for state in np.unique(field[is_near].argmax(axis=1)).tolist():
        chance = field[..., state]
        margin = np.minimum(chance - np.delete(field, state, axis=2).max(axis=2), nearness)
        for level in (0, *LEVELS):
            if (inside := np.minimum(margin, chance - level)).max() > 0:
                axes.contourf(x, y, inside, [1e-9, 2], colors=[colour(state)], alpha=0.24)
        if state >= len(COLOURS):
            row, column = np.nonzero(margin[::4, ::4] > 0)
            maps.draw_marks(axes, np.column_stack([x[4 * column], y[4 * row]]), state, 3.5, "none")
