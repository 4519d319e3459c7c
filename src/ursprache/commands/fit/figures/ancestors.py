"""Figures of the ancestors."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.tree_rows import named_trees, outline
from ursprache.core.errors import choose
from ursprache.report import drawing
from ursprache.report.drawing import NARROW, WIDE, Drawing, legend_figure, short_names, styled, text_width
from ursprache.report.palette import COLOURS, INK, MUTED, colour, ink_on, marker
from ursprache.report.phrases import shorten

MOST_FAMILIES = 12
_ROW = 0.16
"""The height of a tree's row, in inches."""


@styled()
def ancestor_figure(fit: Findings) -> Drawing:
    """Draw the probability of each state for the ancestors of the largest families."""
    families = [shorten(name, 24) for name in fit.roots.index[:MOST_FAMILIES]]
    height, left = 0.15 + 0.25 * len(families), text_width(families) + 0.2
    figure, axes = legend_figure(short_names(fit.states, 48), NARROW, height, left=left, right=0.15, top=0.05)
    draw_ancestors(axes, fit)
    return figure


def draw_ancestors(axes: Axes, fit: Findings) -> None:
    """Fill axes with a bar for each of the largest families."""
    roots = fit.roots[:MOST_FAMILIES]
    shares, places = roots.to_numpy(), np.arange(len(roots))
    for state, (share, end) in enumerate(zip(shares.T, shares.cumsum(axis=1).T, strict=True)):
        axes.barh(places, share, 0.74, end - share, color=colour(state), edgecolor="white", linewidth=0.4)
        if len(fit.states) > len(COLOURS):
            middles = (end - share / 2)[share > 0.05], places[share > 0.05]
            axes.plot(*middles, linestyle="", marker=marker(state), color=ink_on(state), ms=4, mew=0)
    drawing.label_rows(axes, [shorten(name, 24) for name in roots.index])
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Probability")


@styled()
def tree_figure(fit: Findings, family: str | None = None) -> Drawing:
    """Draw a tree's summary, by default the largest one's, with a pie of probabilities at each ancestor."""
    roots = named_trees(fit)
    name = next(iter(roots)) if family is None else choose(family, roots, "tree")
    rows, age = outline(fit, roots[name]), max(roots[name].age, 1e-12)
    height = 0.5 + _ROW * (len(rows) + 1)
    figure, axes = legend_figure(short_names(fit.states, 40), WIDE, height, left=0.3, right=3.6, top=0.5)
    axes.set(xlim=(age, 0), ylim=(len(rows), -1), yticks=[])
    axes.set_xlabel("Years ago" if fit.study.trees.dated else "Branch length")
    axes.xaxis.set(label_position="top", ticks_position="top")
    drawing.time_ticks(axes, 7)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)

    inch = np.array([-age / (WIDE - 3.9), -1 / _ROW])  # In the units of the axes, which both run backwards.
    ages = [row.age for row in rows]
    branches: dict[str, Any] = {"color": MUTED, "linewidth": 0.6, "clip_on": False, "zorder": 1}
    axes.hlines(range(len(rows)), [ages[row.parent] for row in rows], ages, **branches)
    last_children = [row.last_child or number for number, row in enumerate(rows)]
    axes.vlines(ages, range(len(rows)), last_children, **branches)
    slices, colours = [], []
    for number, row in enumerate(rows):
        text = f"{shorten(row.name, 40)}   {shorten(row.note, 44)}".strip()
        ink, radius = (INK, 0.07) if row.kind == "ancestor" else (MUTED, 0.045)
        axes.text(row.age + 0.11 * inch[0], number, text, va="center", color=ink, size=7.5)
        if row.kind == "observed":
            state = int(row.shares.argmax())
            axes.plot(row.age, number, marker=marker(state), color=colour(state), ms=6, mew=0, clip_on=False)
            continue
        for state in np.flatnonzero(row.shares >= 0.005).tolist():
            angles = 2 * np.pi * (row.shares[:state].sum() + np.linspace(0, row.shares[state], 25))
            rim = np.column_stack([np.sin(angles), np.cos(angles)]) * radius
            slices.append(np.vstack([[0, 0], rim]) * inch + (row.age, number))
            colours.append(colour(state))
    axes.add_collection(PolyCollection(slices, facecolors=colours, clip_on=False, zorder=2), autolim=False)
    return figure
