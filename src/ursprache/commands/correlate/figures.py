"""Figures of a correlation."""

import numpy as np

from ursprache.analysis.findings import Findings
from ursprache.analysis.pairs.dependence import Dependence
from ursprache.core.numbers import decimal, percent, rate_unit, significant
from ursprache.report.drawing import NARROW, Drawing, draw_intervals, ratio_figure, row_figure, styled
from ursprache.report.maps import language_map
from ursprache.report.palette import ACCENT, MUTED, colour
from ursprache.report.phrases import shorten

MOST_FAMILIES = 16
_AGAINST = "#9aa5b1"


@styled()
def paired_rate_figure(test: Dependence[Findings]) -> Drawing:
    """Draw each change's two rates, one for each state of the other trait, in the colour of the type that changes."""
    rows, types = test.rates.to_dict("records"), test.dependent.states
    places = [3.4 * (number // 2) + number % 2 for number in range(len(rows))]
    figure, axes = row_figure([f"if {shorten(row['context'], 16)}" for row in rows], 0.26, places)
    axes.set_ylim(top=-1.6)
    values = test.rates[["mean", "low", "high"]].to_numpy()
    names = [f"{row['trait']}: {shorten(row['source'], 17)} → {shorten(row['target'], 17)}" for row in rows]
    sources = [types.index(row["type"]) for row in rows]
    draw_intervals(axes, places, values, sources, names)
    for place, name in zip(places[::2], names[::2], strict=True):
        title = axes.annotate(name, (0.015, place - 0.95), xycoords=("figure fraction", "data"), va="center")
        title.set(weight="bold", bbox={"facecolor": "white", "linewidth": 0, "pad": 1})
    axes.set_xlabel(f"Changes {rate_unit(test.study.trees.dated)}")
    return figure.captioned(
        "Means and 95% intervals. If the traits were independent, the two rates of each change would be equal."
    )


@styled()
def square_figure(test: Dependence[Findings]) -> Drawing:
    """Draw the four types at the corners of a square, as large as their long-run shares, with the eight rates."""
    figure = Drawing(NARROW, 3.7)
    axes = figure.inset(0, 0, 0, 0)
    axes.set(xlim=(-36 * NARROW, 36 * NARROW), ylim=(-36 * 3.7, 36 * 3.7))  # The unit is a point.
    axes.set_axis_off()
    rates, shares = test.dependent.rate_matrix.to_numpy(), test.equilibrium["mean"].to_numpy()
    corners = np.array([[-1, 1], [1, 1], [-1, -1], [1, -1]]) * (88, 80)
    radii = np.maximum(26 * shares**0.5, 4)
    for source, target in np.argwhere(rates > 0):
        along = np.sign(corners[target] - corners[source])
        aside, width = np.array([-along[1], along[0]]), 6 * (rates[source, target] / rates.max()) ** 0.5
        start, way = corners[source] + 8 * aside + 30 * along, corners[target] - corners[source] - 60 * along
        head = {"head_width": width + 5, "head_length": width + 5, "length_includes_head": True}
        axes.arrow(*start, *way, width=width, color=colour(source), linewidth=0, **head)
        x, y = start + way / 2 + 11 * aside
        align = {-1: "right", 0: "center", 1: "left"}[aside[0]]
        axes.text(x, y, significant(rates[source, target]), ha=align, va="center")
    for number, ((x, y), name) in enumerate(zip(corners, test.dependent.states, strict=True)):
        axes.plot(x, y, marker="o", color=colour(number), ms=2 * radii[number], mew=0)
        axes.text(x, y + 38 * np.sign(y), shorten(name, 27), ha="center", va="center")
    texts = [
        f"{name}\n{percent(share)} in the long run"
        for name, share in zip(test.dependent.states, shares, strict=True)
    ]
    figure.hints.append((axes, corners, texts))
    return figure.captioned("The mean rates. A circle's area is its type's long-run share.")


@styled()
def gain_figure(test: Dependence[Findings]) -> Drawing:
    """Draw the gains of the families that weigh most, for or against dependence."""
    families = test.weightiest(MOST_FAMILIES)
    figure = _bars(families["family"].tolist(), families["gain"].tolist(), "Gain in log-likelihood")
    return figure.captioned("How much better the dependent model fits each of the families that weigh most.")


@styled()
def group_figure(test: Dependence[Findings]) -> Drawing:
    """Draw how far each region, or each of the weightiest lineages, leans towards the favoured types."""
    groups = test.groups.loc[sorted(test.groups["covariance"].abs().nlargest(MOST_FAMILIES).index)]
    return _bars(
        groups["name"].tolist(), groups["covariance"].tolist(), "Covariance between sisters"
    ).captioned(
        "Bars to the right favour those types. Each region is named for its largest family and a central "
        "language. Languages without coordinates are grouped by lineage."
    )


@styled()
def odds_figure(test: Dependence[Findings]) -> Drawing:
    """Draw each of the largest families' odds ratio."""
    table = test.family_odds[:MOST_FAMILIES]
    return ratio_figure(table.index.tolist(), table.to_numpy(), "Odds ratio in the long run").captioned(
        f"The largest families' odds ratios for {' and '.join(test.favoured)}, with 95% intervals."
    )


def _bars(names: list[str], values: list[float], title: str) -> Drawing:
    figure, axes = row_figure([shorten(name, 30) for name in names], 0.21 if len(names) > 8 else 0.3)
    places = np.arange(len(names))
    axes.barh(places, values, 0.65, color=[ACCENT if value > 0 else _AGAINST for value in values])
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.set_xlabel(title)
    texts = [f"{name}\n{decimal(value, 1)}" for name, value in zip(names, values, strict=True)]
    figure.hints.append((axes, np.column_stack([values, places]), texts))
    return figure


FIGURES = {
    "regions": group_figure,
    "map": lambda *data: language_map(*data).captioned(
        "The languages with both values. Land from Natural Earth."
    ),
    "rates": paired_rate_figure,
    "square": square_figure,
    "gains": gain_figure,
    "odds": odds_figure,
}
