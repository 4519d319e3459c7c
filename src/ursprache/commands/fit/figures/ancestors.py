"""Figures of the ancestors."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.tree_rows import named_trees, outline, time_axis
from ursprache.core.errors import choose
from ursprache.report.drawing import (
    NARROW,
    WIDE,
    Drawing,
    label_rows,
    legend_rows,
    short_names,
    shorten,
    state_legend,
    styled,
    text_width,
)
from ursprache.report.palette import COLOURS, INK, MUTED, colour, ink_on, marker

MOST_FAMILIES = 12
_ROW = 0.16
"""The height of a tree's row, in inches."""


@styled()
def ancestor_figure(found: Findings) -> Drawing:
    """Draw the probability of each state for the ancestors of the largest families."""
    families = [shorten(name, 24) for name in found.roots.index[:MOST_FAMILIES]]
    labels = short_names(found.states, 48)
    rows, columns = legend_rows(labels, NARROW)
    figure = Drawing(NARROW, 0.8 + 0.2 * rows + 0.25 * len(families))
    draw_ancestors(figure.inset(text_width(families) + 0.2, 0.65 + 0.2 * rows, 0.15, 0.05), found)
    state_legend(figure, labels, loc="lower center", ncols=columns)
    return figure


def draw_ancestors(axes: Axes, found: Findings) -> None:
    """Fill axes with a bar for each of the largest families."""
    roots = found.roots[:MOST_FAMILIES]
    shares, places = roots.to_numpy(), np.arange(len(roots))
    for state, (own, end) in enumerate(zip(shares.T, shares.cumsum(axis=1).T, strict=True)):
        axes.barh(places, own, 0.74, end - own, color=colour(state), edgecolor="white", linewidth=0.4)
        if len(found.states) > len(COLOURS):
            middles = (end - own / 2)[own > 0.05], places[own > 0.05]
            axes.plot(*middles, linestyle="", marker=marker(state), color=ink_on(state), ms=4, mew=0)
    label_rows(axes, [shorten(name, 24) for name in roots.index])
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Probability")


@styled()
def tree_figure(found: Findings, family: str | None = None) -> Drawing:
    """Draw a tree's summary, by default the largest one's, with a pie of probabilities at each ancestor."""
    roots = named_trees(found)
    name = next(iter(roots)) if family is None else choose(family, roots, "tree")
    rows, age = outline(found, roots[name]), max(roots[name].age, 1e-12)
    labels = short_names(found.states, 40)
    lines, columns = legend_rows(labels, WIDE)
    figure = Drawing(WIDE, 0.7 + 0.2 * lines + _ROW * (len(rows) + 1))
    axes = figure.inset(0.3, 0.2 + 0.2 * lines, 3.6, 0.5)
    axes.set(xlim=(age, 0), ylim=(len(rows), -1), yticks=[])
    axes.set_xlabel(time_axis(found))
    axes.xaxis.set(label_position="top", ticks_position="top")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:,.9g}"))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)

    inch = np.array([-age / (WIDE - 3.9), -1 / _ROW])
    ages = [row.age for row in rows]
    branches: dict[str, Any] = {"color": MUTED, "linewidth": 0.6, "clip_on": False, "zorder": 1}
    axes.hlines(range(len(rows)), [ages[row.parent] for row in rows], ages, **branches)
    axes.vlines(ages, range(len(rows)), [row.last or number for number, row in enumerate(rows)], **branches)
    slices, colours = [], []
    for number, row in enumerate(rows):
        text = f"{shorten(row.name, 40)}   {shorten(row.note, 44)}".strip()
        axes.text(
            row.age + 0.11 * inch[0],
            number,
            text,
            va="center",
            color=INK if row.kind == "ancestor" else MUTED,
            size=7.5,
        )
        if row.kind == "observed":
            state = int(row.shares.argmax())
            axes.plot(row.age, number, marker=marker(state), color=colour(state), ms=6, mew=0, clip_on=False)
            continue
        for state in np.flatnonzero(row.shares >= 0.005).tolist():
            turns = 2 * np.pi * (row.shares[:state].sum() + np.linspace(0, row.shares[state], 25))
            rim = np.column_stack([np.sin(turns), np.cos(turns)]) * (
                0.07 if row.kind == "ancestor" else 0.045
            )
            slices.append(np.vstack([[0, 0], rim]) * inch + (row.age, number))
            colours.append(colour(state))
    axes.add_collection(PolyCollection(slices, facecolors=colours, clip_on=False, zorder=2), autolim=False)
    state_legend(figure, labels, loc="lower center", ncols=columns)
    return figure
