"""Figures of how a trait changes."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from ursprache.analysis.change.dynamics import prior_rates, time_unit
from ursprache.analysis.change.sweep import thinned
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import interval, pooled
from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.report.drawing import (
    NARROW,
    Drawing,
    legend_rows,
    log_scale,
    row_figure,
    short_names,
    shorten,
    state_legend,
    styled,
)
from ursprache.report.numbers import rate_unit, significant, span
from ursprache.report.palette import ACCENT, COLOURS, FAINT, MUTED, colour, marker

MOST_ARROWS, MOST_RATES, MOST_FAMILIES = 14, 56, 20


@styled()
def flow_diagram(found: Findings) -> Drawing:
    """Draw the states in a ring, joined by arrows as wide as the changes are frequent."""
    figure = Drawing(NARROW, 1.9 if len(found.states) == 2 else 3.7)
    draw_flows(figure, figure.inset(0, 0, 0, 0), found)
    return figure


def draw_flows(figure: Drawing, axes: Axes, found: Findings) -> None:
    """Fill axes with the diagram of the commonest states. A flow is a rate times its source's share today."""
    today = found.long_run["today"].to_numpy()
    shown = np.sort(np.argsort(-today, kind="stable")[: len(COLOURS)])
    states, today, count = shown.tolist(), today[shown], len(shown)
    flows = today[:, None] * found.rate_matrix.to_numpy()[np.ix_(shown, shown)]
    width, height = axes.get_position().size * figure.get_size_inches() * 36
    axes.set(xlim=(-width, width), ylim=(-height, height))  # The unit is a point.
    axes.set_axis_off()
    turn = np.pi * (0.5 + 1 / count) - 2 * np.pi * np.arange(count) / count
    outward = np.column_stack([np.cos(turn), np.sin(turn)])
    places = outward * (0.55 * width if count == 2 else min(height - 36, width - 62))
    radii = np.maximum((20 if count < 7 else 15) * np.sqrt(today / today.max()), 4)

    largest = np.argsort(-flows, axis=None, kind="stable")[:MOST_ARROWS]
    for source, target in zip(*np.unravel_index(largest[::-1], flows.shape), strict=True):
        if (shaft := 8 * flows[source, target] / max(flows.max(), 1e-300)) >= 0.3:
            arrow = FancyArrowPatch(
                tuple(places[source]),
                tuple(places[target]),
                arrowstyle=f"simple,tail_width={shaft},head_width={1.5 * shaft + 4},head_length={shaft + 5}",
                connectionstyle="arc3,rad=0.16",
                shrinkA=radii[source] + 4,
                shrinkB=radii[target] + 4,
                facecolor=colour(states[source]),
                linewidth=0,
                alpha=0.8,
            )
            axes.add_artist(arrow)
    names = short_names(found.states, 36)
    for state, (x, y), radius, (across, up) in zip(states, places, radii, outward.round(2), strict=True):
        axes.plot(x, y, marker=marker(state), color=colour(state), ms=2 * radius, mew=0)
        if count > 2 and abs(up) < 0.45:
            room, place = width - abs(x) - radius - 5, (x + np.sign(across) * (radius + 5), y)
            align = "left" if across > 0 else "right", "center"
        else:
            room, place = (
                min(2 * (width - abs(x)), 2 * abs(x) - 6 if across else 130),
                (x, y + (radius + 5) * (1 if up > 0 else -1)),
            )
            align = "center", "bottom" if up > 0 else "top"
        letters = max(int(room / 5.2), 6)
        words = " ".join(shorten(word, letters) for word in names[state].split())
        lines = textwrap.wrap(words, letters, max_lines=3, placeholder="…")
        middle = (len(lines) - 1) * {"bottom": 1, "center": 0.5, "top": 0}[align[1]]
        for number, line in enumerate(lines):
            axes.text(place[0], place[1] + 10 * (middle - number), line, ha=align[0], va=align[1])
    texts = [
        f"{found.states[state]}\n{share:.0%} of languages today"
        for state, share in zip(states, today, strict=True)
    ]
    figure.hints.append((axes, places, texts))


@styled()
def lifetime_figure(found: Findings) -> Drawing:
    """Draw how long each state lasts."""
    table, count = found.lifetimes, len(found.states)
    figure, axes = row_figure(
        short_names(found.states, 24), 0.55 if count == 2 else max(3.15 / (count + 0.4), 0.17)
    )
    values = table[["median", "low", "high"]].to_numpy()
    draw_intervals(figure, axes, range(count), values, range(count), found.states, log_limits(values))
    axes.set_xlabel(time_unit(found.posterior)[0].capitalize())
    return figure


@styled()
def rate_figure(found: Findings) -> Drawing:
    """Draw each free rate over the band of its prior. Of very many, only the fastest that the data informs."""
    index, table = found.model.index, found.rates
    table = table.assign(free=index[~np.eye(len(index), dtype=bool)]).query("free >= 0")
    if not len(table):
        raise UrspracheError("Every rate of this model is zero.")
    groups = table.groupby("free").agg(sources=("source", "nunique"), targets=("target", "nunique"))
    table = table.drop_duplicates("free").join(groups, on="free")
    table = table.sort_values(["prior_only", "mean"], ascending=[True, False])[:MOST_RATES].sort_index()
    labels, states = [], []
    brief, longer = (
        dict(zip(found.states, short_names(found.states, most), strict=True)) for most in (14, 22)
    )
    for row in table.to_dict("records"):
        source, target = brief[row["source"]], brief[row["target"]]
        tied = int((index == row["free"]).sum())
        if row["targets"] == 1 and tied == len(index) - 1 > 1:
            label, state = f"any → {longer[row['target']]}", row["target"]
        else:
            label, state = f"{source} → {target}{f' (+{tied - 1})' * (tied > 1)}", row["source"]
        labels.append(label + "*" * row["prior_only"])
        states.append(found.states.index(state))
    order = np.argsort(states, kind="stable")
    table, labels, states = table.iloc[order], [labels[k] for k in order], sorted(states)
    gaps = 0.5 * (np.diff(states, prepend=states[0]) > 0) * (len(set(states)) < len(states))
    places = np.arange(len(table)) + gaps.cumsum()

    figure, axes = row_figure(labels, min(0.4, max(3.4 / len(table), 0.165)), places.tolist())
    values = table[["mean", "low", "high"]].to_numpy()
    limits = log_limits(values)
    if found.model.prior.kind != "fixed":
        # One band serves all, since the free rates have the same prior but for the effects of ties.
        prior = interval(prior_rates(found.posterior, 1000)[:, index >= 0].ravel())
        limits = log_limits(np.r_[values.ravel(), prior["low"], prior["high"]])
        axes.axvspan(
            float(prior["low"]), float(prior["high"]), color=FAINT, alpha=0.45, linewidth=0, zorder=0
        )
    draw_intervals(figure, axes, places.tolist(), values, states, labels, limits)
    axes.set_xlabel(f"Changes {rate_unit(found.study.trees.dated)}")
    return figure


@styled()
def forecast_figure(found: Findings) -> Drawing:
    """Draw each state's expected share of languages from today on."""
    table, labels = found.forecast(steps=40), short_names(found.states, 48)
    rows, columns = legend_rows(labels, NARROW)
    figure = Drawing(NARROW, 3.1 + 0.2 * rows)
    axes = figure.inset(0.55, 0.65 + 0.2 * rows, 0.3, 0.1)
    for state in range(len(labels)):
        time, mean, low, high = table[state :: len(labels)][["time", "mean", "low", "high"]].to_numpy(float).T
        marks: dict[str, Any] = (
            {"marker": marker(state), "markevery": (state % 10, 10), "ms": 4}
            if len(labels) > len(COLOURS)
            else {}
        )
        axes.plot(time, mean, color=colour(state), linewidth=1 if marks else 1.8, **marks)
        if not marks:
            axes.fill_between(time, low, high, color=colour(state), alpha=0.15, linewidth=0)
    axes.set(xlim=(0, table["time"].max()), ylim=(0, None))
    axes.set_xlabel(f"{time_unit(found.posterior)[0].capitalize()} from today")
    axes.xaxis.set(
        major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]),
        major_formatter=FuncFormatter(lambda x, _: f"{x:,.9g}"),
    )
    axes.yaxis.set(major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]), major_formatter=PercentFormatter(1, 0))
    axes.grid(axis="y")
    state_legend(figure, labels, loc="lower center", ncols=columns)
    return figure


@styled()
def family_figure(found: Findings) -> Drawing:
    """Draw how fast the trait changes in each of the largest families, against the overall speed."""
    if not len(found.family_rates):
        raise UrspracheError(
            "In this model no family has rates of its own. Fit it with --sharing hierarchical."
        )
    names = found.family_rates["family"].unique()[:MOST_FAMILIES].tolist()
    draws, today = thinned(found.posterior, 1000), found.long_run["today"].to_numpy()
    groups = [found.model.groups.index(name) for name in names]
    own = pooled(found.posterior.values.rates)[draws[:, None], groups]
    overall = pooled(found.posterior.rates)[draws, None]
    ratios = (own.sum(axis=-1) @ today + 1e-300) / (overall.sum(axis=-1) @ today + 1e-300)
    values = np.column_stack(list(interval(ratios, "median").values()))
    order = np.argsort(-values[:, 0], kind="stable")
    names, values = [names[row] for row in order], values[order]
    figure, axes = row_figure([shorten(name, 24) for name in names], min(0.4, max(3 / len(names), 0.19)))
    draw_intervals(figure, axes, range(len(names)), values, None, names, log_limits(np.append(values, 1)))
    axes.axvline(1, color=MUTED, linewidth=0.9, linestyle=(0, (3, 2)), zorder=1)
    axes.set_xlabel("Times the overall speed")
    return figure


def log_limits(values: Floats) -> tuple[float, float]:
    """Return a logarithmic range that holds the positive, finite values, over eight decades at most."""
    shown = values[np.isfinite(values) & (values > 0)]
    low, high = (shown.min(), shown.max()) if len(shown) else (1, 1)
    return max(low, high / 1e8) / 2, high * 2


def draw_intervals(
    figure: Drawing,
    axes: Axes,
    places: Sequence[float],
    values: Floats,
    states: Sequence[int] | None,
    names: Sequence[str],
    limits: tuple[float, float],
) -> None:
    """Draw each row's centre, low and high. An interval that reaches zero or infinity runs to the edge."""
    log_scale(axes.xaxis, *limits)
    (centre, low, high), heights = np.clip(values, *limits).T, np.array(places)
    colours = [ACCENT] * len(names) if states is None else [colour(state) for state in states]
    axes.hlines(heights, low, high, colors=colours, linewidth=1.8)
    marks = np.zeros(len(names), int) if states is None else np.array(states)
    for mark in np.unique(marks).tolist():
        rows = np.flatnonzero((marks == mark) & (centre == values[:, 0]))
        shade = colours[int(np.argmax(marks == mark))]
        axes.plot(
            centre[rows],
            heights[rows],
            linestyle="",
            marker=marker(mark),
            color=shade,
            ms=7,
            mec="white",
            mew=0.6,
        )
    texts = [
        f"{name}\n{significant(row[0])} ({span(*row[1:])})" for name, row in zip(names, values, strict=True)
    ]
    figure.hints.append((axes, np.column_stack([centre, heights]), texts))
