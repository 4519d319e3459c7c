"""Figures with a curve for each state, drawn from tables that have a ``state`` column."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ursprache.report import drawing
from ursprache.report.drawing import NARROW, WIDE, Drawing, short_names, styled
from ursprache.report.palette import COLOURS, colour, marker
from ursprache.report.phrases import shorten

MOST_PANELS, _ACROSS = 16, 4


@styled()
def state_curves(table: pd.DataFrame, along: str, label: str, value: str = "probability") -> Drawing:
    """Draw ``value`` against the column ``along``, with a band if the table has ``low`` and ``high``."""
    figure, axes = _with_legend(table)
    _draw(axes, table, along, value)
    _label_times(axes, 4)
    axes.set(xlabel=label, ylabel="Probability" if value == "probability" else "Share", ylim=(0, 1))
    return figure


@styled()
def family_curves(table: pd.DataFrame, along: str, label: str) -> Drawing:
    """Draw each state's ``probability`` against the column ``along``, in a panel for each ``family``."""
    families = table["family"].unique()[:MOST_PANELS].tolist()
    labels = short_names(table["state"].unique().tolist(), 24)
    across, width = min(len(families), _ACROSS), WIDE if len(families) > 2 else NARROW
    rows, below = math.ceil(len(families) / across), 0.75 + drawing.legend_height(labels, width)
    height = 2 * rows + below - 0.3
    figure = Drawing(width, height)
    margins = 0.56 / width, below / height, 1 - 0.33 / width, 1 - 0.3 / height
    figure.subplots_adjust(*margins, wspace=0.3, hspace=0.45)
    for number, family in enumerate(families):
        axes = figure.add_subplot(rows, across, number + 1)
        _draw(axes, table[table["family"] == family], along, "probability")
        _label_times(axes, 2)
        axes.set(title=shorten(family, 22), ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
        axes.set_ylabel("" if number % across else "Probability")
        axes.set_xlabel(label if number + across >= len(families) else "")
    drawing.state_legend(figure, labels)
    return figure


@styled()
def density_curves(table: pd.DataFrame, unit: str = "years") -> Drawing:
    """Draw the posterior of each state's mean lifetime, as ``lifetime_densities`` gives it."""
    figure, axes = _with_legend(table)
    _draw(axes, table.assign(low=0, high=table["density"]), "lifetime", "density")
    drawing.log_scale(axes, table["lifetime"].min(), table["lifetime"].max())
    axes.set(xlabel=f"Mean lifetime in {unit}", ylabel="Posterior density", ylim=(0, None), yticks=[])
    return figure


def _with_legend(table: pd.DataFrame) -> tuple[Drawing, Axes]:
    labels = short_names(table["state"].unique().tolist(), 48)
    return drawing.legend_figure(labels, NARROW, 2.45, left=0.6, right=0.35)


def _draw(axes: Axes, table: Any, along: str, value: str) -> None:
    """Draw each state's curve. Where there are too many states for colours alone, marks replace the bands."""
    is_crowded = table["state"].nunique() > len(COLOURS)
    for state, (_, rows) in enumerate(table.groupby("state", sort=False)):
        (line,) = axes.plot(rows[along], rows[value], color=colour(state), linewidth=1.7)
        if is_crowded:
            line.set(linewidth=1, marker=marker(state), markevery=(state % 10, 10), markersize=4)
        elif "low" in rows:
            axes.fill_between(rows[along], rows["low"], rows["high"], color=colour(state), alpha=0.14, lw=0)


def _label_times(axes: Axes, ticks: int) -> None:
    axes.margins(x=0)
    drawing.time_ticks(axes, ticks)
    axes.grid(axis="y")
