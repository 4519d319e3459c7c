"""Figures of the checks that fit a model again."""

import numpy as np
import pandas as pd

from ursprache.report.drawing import NARROW, Drawing, styled
from ursprache.report.palette import ACCENT, MUTED

_HALVES = {"matrices": "Rate matrices", "rates": "Rates alone", "roots": "Roots"}


@styled()
def recovery_figure(trials: pd.DataFrame, states: int, label: str) -> Drawing:
    """Draw the share of trials ``recovered`` at each ``exit_rate``, with Wilson's 95% interval, against chance."""
    grouped = trials.groupby("exit_rate")["recovered"]
    share, weight = grouped.mean(), 1.96**2 / grouped.size()
    centre = (share + weight / 2) / (1 + weight)
    spread = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    figure = Drawing(NARROW, 3.2)
    axes = figure.inset(0.6, 0.55, 0.15, 0.1)
    axes.vlines(share.index, centre - spread, centre + spread, color=ACCENT, alpha=0.35, linewidth=2)
    axes.plot(share.index, share, color=ACCENT, marker="o", markersize=4.5, clip_on=False)
    axes.axhline(1 / states, color=MUTED, linewidth=0.9, linestyle=(0, (3, 2)))
    axes.text(0.02, 1 / states + 0.015, "chance", color=MUTED, transform=axes.transAxes)
    axes.set(xlabel=label, ylabel="Share of roots recovered", xlim=(0, None), ylim=(0, 1))
    axes.grid(axis="y")
    return figure


@styled()
def split_half_figure(pairs: pd.DataFrame) -> Drawing:
    """Draw a dot for each correlation that ``split_half`` found, and a bar at each mean."""
    figure = Drawing(NARROW, 3.2)
    axes, heights = figure.inset(1.1, 0.55, 0.25, 0.1), np.linspace(-0.25, 0.25, len(pairs))
    for row, column in enumerate(_HALVES):
        axes.plot(pairs[column], row + heights, "o", color=ACCENT, alpha=0.45, ms=4, mew=0)
        axes.vlines(pairs[column].mean(), row - 0.36, row + 0.36, color=ACCENT, linewidth=2)
    axes.set_yticks(range(len(_HALVES)), list(_HALVES.values()))
    axes.set(xlabel="Correlation between two halves", xlim=(None, 1), ylim=(len(_HALVES) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure
