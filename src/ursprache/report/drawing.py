"""What all figures share: their style, their legend of states, and how they are written."""

import io
import math
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from ursprache.core.arrays import Floats
from ursprache.core.errors import choose
from ursprache.core.files import atomic_file
from ursprache.core.numbers import significant, with_span
from ursprache.report.palette import ACCENT, FAINT, INK, MUTED, colour, marker
from ursprache.report.phrases import shorten

WIDE, NARROW = 9.4, 4.5
"""In inches: a figure across the page, and one of two side by side. Only narrow ones fit a phone unscrolled."""
FORMATS = ("svg", "pdf", "png")
_DPI, _MOST_PIXELS = 200, 40_000_000

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.use_mathtext": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "ursprache",
    "pdf.fonttype": 42,
    "savefig.dpi": _DPI,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the shared style, in which no text is mathematics. ``@styled()`` marks a function that draws."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # In SVG the reader's own fonts draw the text, whatever the font that measures it lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


class Drawing(Figure):
    """A figure that keeps its style whenever it is drawn, since matplotlib makes ticks only then.

    Attributes:
        hints: For the page: axes, points in their data coordinates, and the text that hovering over each shows.
        caption: How to read it.
        shrinks: On a phone it is scaled down. Other wide figures scroll there.
    """

    caption, shrinks = "", False

    def __init__(self, width: float = NARROW, height: float = 3.2, **options: Any) -> None:
        super().__init__((width, height), **options)
        self.hints: list[tuple[Axes, Floats, Sequence[str]]] = []

    def captioned(self, caption: str) -> "Drawing":
        """Set the caption, and return the figure."""
        self.caption = caption
        return self

    def inset(self, left: float, bottom: float, right: float, top: float) -> Axes:
        """Add axes within margins given in inches. That draws in half the time of ``layout="constrained"``."""
        width, height = self.get_size_inches()
        size = (width - left - right) / width, (height - bottom - top) / height
        return self.add_axes((left / width, bottom / height, *size))

    def draw(self, renderer: RendererBase) -> None:
        """Draw in the shared style."""
        with styled():
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Write in the shared style."""
        with styled():
            super().savefig(fname, **options)

    def _repr_svg_(self) -> str:
        file = io.StringIO()
        self.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return file.getvalue()

    def inline(self, prefix: str) -> str:
        """Return an ``svg`` element that scales to its place in a page, and whose IDs start with ``prefix``."""
        text = self._repr_svg_()
        opening, _, rest = text[text.index("<svg") :].partition(">")
        rest = re.sub(r"<style.*?</style>", "", rest, count=1)
        rest = re.sub(r'<g id="\w+_\d+"', "<g", rest)
        # Users' text lies between the tags, and is left alone.
        rest = re.sub(r"<[^>]*>", lambda tag: _compact(tag[0], prefix), rest)
        view_box = opening[opening.index("viewBox") :].partition(" xmlns")[0]
        return f"<svg {view_box}>" + re.sub(r">\n\s*", ">", rest)


def _compact(tag: str, prefix: str) -> str:
    """Put a prefix before a tag's IDs, and round its coordinates to two decimals."""
    for start in (' id="', "url(#", 'href="#'):
        tag = tag.replace(start, start + prefix)
    tag = tag.replace(" \n", " ")
    return tag if " transform=" in tag else re.sub(r"(?<=\.\d\d)\d+", "", tag)


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure as SVG, PDF or PNG, as the name of the file says."""
    kind = choose(path.suffix.lstrip("."), FORMATS, "format of figure")
    dpi = min(_DPI, math.sqrt(_MOST_PIXELS / figure.get_size_inches().prod()))
    with atomic_file(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=dpi)


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Cut names and keep them apart: those that start alike lose their shared words, or else get their number."""
    cut = [shorten(name, most) for name in names]
    apart = []
    for name, shortened in zip(names, cut, strict=True):
        alike = [other for other, short in zip(names, cut, strict=True) if short == shortened]
        start = os.path.commonprefix(alike).rfind(" ") + 1  # noqa: RUF071
        apart.append(shorten(f"…{name[start:]}", most) if len(alike) > 1 and start else shortened)
    return [name if apart.count(name) == 1 else f"{name} {number}" for number, name in enumerate(apart, 1)]


def text_width(texts: Sequence[str], size: float = 9) -> float:
    """Return about how many inches the longest text takes."""
    return max(map(len, texts), default=0) * size * 0.62 / 72


def log_scale(axes: Axes, low: float, high: float) -> None:
    """Make the horizontal axis logarithmic, with the most round numbers whose labels stay apart."""
    axes.set(xscale="log", xlim=(low, high))
    inches_per_decade = axes.bbox.width / axes.figure.dpi / math.log10(high / low)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    tick_patterns = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in range(1, len(powers) + 1))]
    for steps, stride in tick_patterns:
        ticks = [step * 10.0**power for power in powers if power % stride == 0 for step in steps]
        ticks = [tick for tick in ticks if low <= tick <= high]
        labels = [significant(tick, 1) for tick in ticks]
        gaps = np.diff(np.log10(ticks)) * inches_per_decade
        if all(gaps >= text_width(labels) + 0.08):
            break
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(ticks, labels)


def legend_height(labels: Sequence[str], width: float) -> float:
    """Return the inches that a legend takes in a figure of this width."""
    return 0.2 * _legend_rows(labels, width)


def _legend_rows(labels: Sequence[str], width: float) -> int:
    return math.ceil(len(labels) / max(int(width / (text_width(labels) + 0.42)), 1))


def state_legend(figure: Figure, labels: Sequence[str], *, ring: bool = False, bottom: float = 0) -> None:
    """Add a legend of the states' marks, so many inches up. With ``ring``, the last label is that of a ring."""
    marks = [
        Line2D([], [], ls="", marker=marker(state), color=colour(state), ms=7, mew=0)
        for state in range(len(labels))
    ]
    if ring:
        marks[-1] = Line2D([], [], ls="", marker="o", ms=5.5, mfc="white", mec=MUTED)
    columns = math.ceil(len(labels) / _legend_rows(labels, figure.get_figwidth()))
    anchor = 0.5, bottom / figure.get_figheight()
    figure.legend(marks, labels, loc="lower center", bbox_to_anchor=anchor, ncols=columns, handletextpad=0.1)


def legend_figure(
    labels: Sequence[str], width: float, height: float, *, left: float, right: float, top: float = 0.1
) -> tuple[Drawing, Axes]:
    """Make a figure whose axes end ``height`` inches from the top, above an axis label and a legend of states."""
    below = 0.65 + legend_height(labels, width)
    figure = Drawing(width, height + below)
    state_legend(figure, labels)
    return figure, figure.inset(left, below, right, top)


def time_ticks(axes: Axes, most: int) -> None:
    """Label the horizontal axis with a few round times."""
    axes.xaxis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda time, _: f"{time:,.9g}"))


def label_rows(axes: Axes, labels: Sequence[str], places: Sequence[float] | None = None) -> None:
    """Name rows from the top down, at 0, 1, 2 and so on unless ``places`` are given. Ticks would be slower."""
    places = range(len(labels)) if places is None else places
    axes.set(yticks=[], ylim=(max(places, default=0) + 0.7, -0.7))
    axes.spines["left"].set_visible(False)
    for place, label in zip(places, labels, strict=True):
        axes.text(-0.025, place, label, ha="right", va="center", transform=axes.get_yaxis_transform())


def row_figure(
    labels: Sequence[str], step: float, places: Sequence[float] | None = None, width: float = NARROW
) -> tuple[Drawing, Axes]:
    """Make a figure with a named row every ``step`` inches, and room below for an axis with its label."""
    figure = Drawing(width, 0.55 + step * (1.4 + (len(labels) - 1 if places is None else max(places))))
    axes = figure.inset(text_width(labels) + 0.2, 0.5, 0.25, 0.05)
    label_rows(axes, labels, places)
    axes.grid(axis="x")
    return figure, axes


def draw_intervals(
    axes: Axes,
    places: Sequence[float],
    values: Floats,
    states: Sequence[int] | None,
    names: Sequence[str],
    include: Sequence[float] = (),
) -> None:
    """Draw each row's centre, low and high on a logarithmic axis, which also spans the values to ``include``.

    The axis has eight decades at most, and an interval that reaches zero or infinity runs to its edge.
    """
    shown = [value for value in (*values.ravel(), *include) if 0 < value < math.inf] or [1]
    limits = max(min(shown), max(shown) / 1e8) / 2, max(shown) * 2
    log_scale(axes, *limits)
    (centre, low, high), heights = np.clip(values, *limits).T, np.array(places)
    marks = np.zeros(len(names), int) if states is None else np.array(states)
    shades = {mark: ACCENT if states is None else colour(mark) for mark in marks.tolist()}
    axes.hlines(heights, low, high, colors=[shades[mark] for mark in marks], linewidth=1.8)
    for mark, shade in shades.items():
        rows = (marks == mark) & (centre == values[:, 0])
        axes.plot(centre[rows], heights[rows], marker(mark), color=shade, ms=7, mec="white", mew=0.6)
    texts = [f"{name}\n{with_span(*row)}" for name, row in zip(names, values, strict=True)]
    cast(Drawing, axes.figure).hints.append((axes, np.column_stack([centre, heights]), texts))


def ratio_figure(names: Sequence[str], values: Floats, label: str) -> Drawing:
    """Draw named ratios with their intervals, the largest first, against a line at 1."""
    order = np.argsort(-values[:, 0], kind="stable")
    names = [names[row] for row in order]
    figure, axes = row_figure([shorten(name, 24) for name in names], min(0.4, max(3 / len(names), 0.19)))
    draw_intervals(axes, range(len(names)), values[order], None, names, include=[1])
    axes.axvline(1, color=MUTED, linewidth=0.9, linestyle=(0, (3, 2)), zorder=1)
    axes.set_xlabel(label)
    return figure
