"""The figures of a scan, drawn from its summary."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.collections import LineCollection

from ursprache.commands.scan.rows import Row, Summary, label, legend, marks, ranked, subject
from ursprache.core.errors import UrspracheError
from ursprache.core.numbers import decimal, rate_unit, with_span
from ursprache.report.drawing import NARROW, WIDE, Drawing, draw_intervals, log_scale, row_figure, styled
from ursprache.report.palette import ACCENT, FAINT, INK, MUTED
from ursprache.report.phrases import shorten

MOST_NAMED = 40
"""A ranking of more traits than this shows only its two ends, and a network of more only their IDs."""
MOST_EDGES = 200
_SCATTERS = {
    "commonest_share": ("Share of the commonest state", "Lopsided traits lie high."),
    "signal": ("Signal", "Traits that descent explains well lie high."),
}


@styled()
def ranking_figure(summary: Summary) -> Drawing:
    """Draw the traits' rates and intervals, the most stable at the top."""
    rows = _fitted(summary)
    shown, left_out = rows, max(len(rows) - MOST_NAMED, 0)
    places = np.arange(len(rows) - left_out, dtype=float)
    if left_out:
        shown = rows[: MOST_NAMED // 2] + rows[-MOST_NAMED // 2 :]
        places[MOST_NAMED // 2 :] += 1.6
    names = [shorten(label(row["trait"], row["name"]), 56) + marks(row) for row in shown]
    figure, axes = row_figure(names, 0.2, places.tolist(), WIDE)
    values = np.column_stack([_rates(shown, column) for column in ("rate", "rate_low", "rate_high")])
    draw_intervals(axes, places.tolist(), values, None, [label(row["trait"], row["name"]) for row in shown])
    axes.set_xlabel(f"Changes {rate_unit(summary['dated'])}")
    if left_out:
        middle, box = MOST_NAMED // 2 + 0.3, {"color": "white"}
        axes.axhline(middle, color=MUTED, linewidth=0.6, linestyle=":")
        options = {"ha": "center", "va": "center", "color": MUTED, "transform": axes.get_yaxis_transform()}
        axes.text(0.5, middle, f"{left_out:,} more in between", bbox=box, **options)  # type: ignore[arg-type]
    return figure.captioned(
        f"Expected changes, with 95% intervals. The most stable trait is at the top. {legend(rows)}"
    )


@styled()
def scatter_figure(summary: Summary, column: str) -> Drawing:
    """Draw each trait's rate against another of its columns."""
    title, caption = _SCATTERS[column]
    rows, figure = _fitted(summary), Drawing(NARROW, 3.4)
    axes, rates = figure.inset(0.7, 0.5, 0.15, 0.1), _rates(rows, "rate")
    points = np.column_stack([rates, [row[column] for row in rows]])
    axes.plot(*points.T, "o", color=ACCENT, markersize=4, alpha=0.65, markeredgewidth=0)
    axes.set(xlabel=f"Changes {rate_unit(summary['dated'])}", ylabel=title)
    axes.grid()
    log_scale(axes, rates.min() / 1.5, rates.max() * 1.5)
    figure.hints.append((axes, points, list(map(_hint, rows))))
    return figure.captioned(caption)


@styled()
def network_figure(summary: Summary) -> Drawing:
    """Draw the traits on a circle, with a line for each discovery that is the thicker the stronger its evidence."""
    rows = _fitted(summary)
    edges = [row for row in rows if row["discovery"]][:MOST_EDGES]
    names = _names(rows)
    if len(names) > MOST_NAMED:
        names = _names(edges) or _names(rows[: MOST_NAMED // 2])
    order, is_crowded = _circle_order(list(names), edges), len(names) > MOST_NAMED // 2
    angles = {trait: math.pi / 2 - 2 * math.pi * (k + 0.5) / len(order) for k, trait in enumerate(order)}
    point = {trait: np.array([math.cos(angle), math.sin(angle)]) for trait, angle in angles.items()}

    figure, reach = Drawing(WIDE, 7.5 if is_crowded else 4.6), 1.45 if is_crowded else 1.15
    axes = figure.inset(0, 0, 0, 0)
    across = reach * WIDE / figure.get_figheight()
    axes.set(xlim=(-across, across), ylim=(-reach, reach))
    axes.set_axis_off()
    ends = np.array([[point[row["trait_a"]], point[row["trait_b"]]] for row in edges]).reshape(-1, 2, 2)
    evidence = np.array([row["log_bayes_factor"] for row in edges])
    widths = 0.5 + (2.5 if is_crowded else 5) * np.sqrt(evidence / evidence.max(initial=1))
    arcs = _arcs(ends)
    axes.add_collection(LineCollection(list(arcs), linewidths=widths, colors=ACCENT, alpha=0.5))
    linked = _names(edges)
    for trait in order:
        (x, y), colour = point[trait], INK if trait in linked else FAINT
        axes.plot(x, y, "o", color=colour, markersize=5 if is_crowded else 9, markeredgecolor=MUTED)
        text = shorten(trait, 14) if is_crowded else shorten(label(trait, names[trait]), 38)
        side, size = "left" if x > 0 else "right", 9 if len(order) <= MOST_NAMED else 7
        place, turn = (x + math.copysign(0.07, x), 1.05 * y), 0.0
        if is_crowded:
            place, turn = (1.04 * x, 1.04 * y), math.degrees(angles[trait]) + (0 if x > 0 else 180)
        axes.text(*place, text, ha=side, va="center", rotation=turn, rotation_mode="anchor", fontsize=size)
    hints = [f"{trait}\n{names[trait]}" for trait in order]
    hints += [f"{subject(row)}\nlog Bayes factor {decimal(row['log_bayes_factor'], 1)}" for row in edges]
    # Off the middle, where the lines across a circle meet.
    spots = np.vstack([*(point[trait] for trait in order), arcs[:, 6]])
    figure.hints.append((axes, spots, hints))
    caption = "A line joins two correlated traits. The thicker it is, the larger the Bayes factor."
    if (count := sum(row["discovery"] for row in rows)) > MOST_EDGES:
        caption += f" Only the strongest {MOST_EDGES} of {count:,} are drawn."
    return figure.captioned(caption if edges else "No pair is a discovery.")


def _arcs(ends: np.ndarray) -> np.ndarray:
    """Bend the lines between pairs of points towards the centre, so that those between neighbours stay apart."""
    along = np.linspace(0, 1, 17)[:, None]
    start, end = ends[:, :1], ends[:, 1:]
    return np.asarray((1 - along) ** 2 * start + 0.75 * along * (1 - along) * (start + end) + along**2 * end)


def _circle_order(traits: list[str], edges: list[Row]) -> list[str]:
    """Put linked traits side by side, by joining their chains along the strongest edges first."""
    chain = {trait: [trait] for trait in traits}
    for row in edges:
        a, b = row["trait_a"], row["trait_b"]
        if (left := chain[a]) is not (right := chain[b]):
            # Turn both chains so that the two traits are near the ends that meet.
            left = left if 2 * left.index(a) >= len(left) else left[::-1]
            right = right if 2 * right.index(b) < len(right) else right[::-1]
            chain |= dict.fromkeys(left + right, left + right)
    chains = sorted({linked[0]: linked for linked in chain.values()}.values(), key=len, reverse=True)
    return [trait for linked in chains for trait in linked]


def _names(pairs: list[Row]) -> dict[str, str]:
    return {row[f"trait_{side}"]: row[f"name_{side}"] for row in pairs for side in "ab"}


def _fitted(summary: Summary) -> list[Row]:
    if not (rows := ranked(summary)):
        raise UrspracheError("Nothing could be fitted, so there is nothing to draw.")
    return rows


def _rates(rows: list[Row], column: str) -> np.ndarray:
    """Return rates for a logarithmic axis. Where changes are irreversible, the long-run rate is zero."""
    return np.maximum([row[column] for row in rows], 1e-9)


def _hint(row: Row) -> str:
    rate = with_span(row["rate"], row["rate_low"], row["rate_high"])
    return f"{row['trait']}\n{row['name']}\nRate {rate}"


FIGURES: dict[str, Callable[[Summary], Drawing]] = {
    "ranking": ranking_figure,
    "network": network_figure,
    "shares": partial(scatter_figure, column="commonest_share"),
    "signals": partial(scatter_figure, column="signal"),
}
