"""Tables of probabilities as shaded cells."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from ursprache.core.numbers import probability
from ursprache.report.drawing import NARROW, Drawing, styled, text_width
from ursprache.report.palette import ACCENT, INK
from ursprache.report.phrases import shorten

_MOST_COLUMNS_WITH_NUMBERS = 8


def transition_map(rates: pd.DataFrame) -> Drawing:
    """Draw where each state goes when it changes, from a result's ``rates``."""
    states = rates["source"].unique()
    shares = rates.pivot(index="source", columns="target", values="exit_share").loc[states, states]
    return probability_map(shares, "From", "To")


@styled()
def probability_map(table: pd.DataFrame, down: str = "", across: str = "") -> Drawing:
    """Shade each cell by its probability. A cell without one stays empty."""
    rows, columns = ([shorten(str(name), 20) for name in names] for names in (table.index, table.columns))
    left, values = text_width(rows) + (0.5 if down else 0.25), table.to_numpy(float)
    is_upright = text_width(columns) < (NARROW - left) / len(columns)
    top = (0.3 if is_upright else text_width(columns) + 0.2) + (0.25 if across else 0)
    figure = Drawing(NARROW, top + 0.1 + max(min(0.45 * len(rows), 2.65), 0.17 * len(rows)))
    axes = figure.inset(left, 0.1, 0.1, top)
    shades = LinearSegmentedColormap.from_list("probability", ["#f5f6f8", ACCENT])
    edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
    axes.pcolormesh(*edges, values, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    if len(columns) <= _MOST_COLUMNS_WITH_NUMBERS:
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            ink = "white" if value > 0.6 else INK
            axes.text(column, row, probability(value), ha="center", va="center", color=ink, size=8)
    axes.set_xticks(range(len(columns)), columns, rotation=0 if is_upright else 90)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=across, ylabel=down, ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.tick_params(length=0)
    return figure
