"""Figures with a curve for each state, drawn from tables that have a ``state`` column."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ursprache.report.drawing import (
    NARROW,
    WIDE,
    Drawing,
    legend_figure,
    legend_rows,
    log_scale,
    state_legend,
    styled,
    time_ticks,
)
from ursprache.report.palette import colour
from ursprache.report.phrases import shorten

MOST_PANELS, _ACROSS = 16, 4


@styled()
def state_curves(table: pd.DataFrame, along: str, label: str, value: str = "probability") -> Drawing:
    """Draw ``value`` against the column ``along``, with a band if the table has ``low`` and ``high``."""
    figure, axes = _with_legend(table)
    _draw(axes, table, along, value)
    _label_times(axes, 5)
    axes.set(xlabel=label, ylabel="Probability" if value == "probability" else "Share", ylim=(0, 1))
    return figure


@styled()
def family_curves(table: pd.DataFrame, along: str, label: str) -> Drawing:
    """Draw each state's ``probability`` against the column ``along``, in a panel for each ``family``."""
    families = table["family"].unique()[:MOST_PANELS].tolist()
    labels = [shorten(name, 24) for name in table["state"].unique()]
    across, width = min(len(families), _ACROSS), WIDE if len(families) > 2 else NARROW
    rows, (lines, columns) = math.ceil(len(families) / across), legend_rows(labels, width)
    below = 0.75 + 0.2 * lines
    height = 2 * rows + below - 0.3
    figure = Drawing(width, height)
    margins = {
        "left": 0.56 / width,
        "right": 1 - 0.33 / width,
        "top": 1 - 0.3 / height,
        "bottom": below / height,
    }
    grid = figure.add_gridspec(rows, across, wspace=0.3, hspace=0.45, **margins)
    for number, family in enumerate(families):
        axes = figure.add_subplot(grid[number])
        _draw(axes, table[table["family"] == family], along, "probability")
        _label_times(axes, 2)
        axes.set(title=shorten(family, 22), ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
        axes.set_ylabel("" if number % across else "Probability")
        axes.set_xlabel(label if number + across >= len(families) else "")
    state_legend(figure, labels, loc="lower center", ncols=columns)
    return figure


@styled()
def density_curves(table: pd.DataFrame, unit: str = "years") -> Drawing:
    """Draw the posterior of each state's mean lifetime, as ``lifetime_densities`` gives it."""
    figure, axes = _with_legend(table)
    _draw(axes, table.assign(low=0, high=table["density"]), "lifetime", "density")
    log_scale(axes.xaxis, table["lifetime"].min(), table["lifetime"].max())
    axes.set(xlabel=f"Mean lifetime in {unit}", ylabel="Posterior density", ylim=(0, None), yticks=[])
    return figure


def _with_legend(table: pd.DataFrame) -> tuple[Drawing, Axes]:
    labels = [shorten(name, 24) for name in table["state"].unique()]
    return legend_figure(labels, NARROW, 2.45, left=0.6, right=0.35)


def _draw(axes: Axes, table: Any, along: str, value: str) -> None:
    for state, (_, rows) in enumerate(table.groupby("state", sort=False)):
        axes.plot(rows[along], rows[value], color=colour(state), linewidth=1.7)
        if "low" in rows:
            axes.fill_between(
                rows[along], rows["low"], rows["high"], color=colour(state), alpha=0.13, linewidth=0
            )


def _label_times(axes: Axes, ticks: int) -> None:
    axes.margins(x=0)
    time_ticks(axes, ticks)
    axes.grid(axis="y")
