"""A document as HTML: a self-contained page, or its brief view for a notebook. All text is escaped."""

import base64
import hashlib
import itertools
import json
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ursprache.core.arrays import Floats
from ursprache.core.files import atomic_file
from ursprache.core.numbers import probability, significant
from ursprache.core.version import __version__
from ursprache.report import palette
from ursprache.report.blocks import Document, brief_view, page_view
from ursprache.report.phrases import Span, spans

if TYPE_CHECKING:
    from ursprache.report.drawing import Drawing


def page_text(document: Document) -> str:
    """Return the page. It needs no other file, and its policy forbids the browser to fetch any."""
    script = asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    sections = [(title, shown) for title, blocks in document.sections if (shown := list(page_view(blocks)))]
    frame = {"style": Markup(asset("page.css")), "script": Markup(script), "digest": digest}
    return _render("page.html", document, brief=False, sections=sections, **frame)


def write_page(document: Document, path: Path) -> None:
    """Write the page, whole or not at all."""
    with atomic_file(path) as scratch:
        scratch.write_text(page_text(document), encoding="utf-8")


def fragment(document: Document) -> str:
    """Return the brief view, for a notebook's ``_repr_html_``."""
    return _render("fragment.html", document, brief=True)


def asset(name: str) -> str:
    """Return the text of a file that ships with the reports."""
    return (files("ursprache.report") / "assets" / name).read_text(encoding="utf-8")


def _render(template: str, document: Document, *, brief: bool, **values: Any) -> str:
    values |= {"view": brief_view if brief else page_view, "markup": partial(_markup, brief=brief)}
    values |= {"document": document, "version": __version__, "serial": itertools.count(1).__next__}
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ursprache.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "hints": _hints, "ticks": _ticks}
    environment.filters |= {"pie": _pie, "mark": _mark, "significant": significant}
    return environment


def _markup(text: str, *, brief: bool) -> Markup:
    return Markup().join(
        _span_markup(piece) if isinstance(piece, Span) else piece for piece in spans(text, brief=brief)
    )


def _span_markup(span: Span) -> Markup:
    match span.kind:
        case "strong":
            return Markup("<strong>{}</strong>").format(span)
        case "literal":
            return Markup("<code>{}</code>").format(span)
        case "remark":
            return Markup(' <small class="remark">{}</small>').format(_markup(span.value, brief=False))
        case "link":
            return Markup('<a href="{}">{}</a>').format(quote(span), span)
        case "state":
            return Markup('<span class="state">{}{}</span>').format(_mark(span.value), span)
        case "shaded":
            state, share = span.value
            opacity = round(160 * max(2 * share - 1, 0.2) ** 2)
            cell = Markup('<span class="shaded" style="background:{}{:02x}">{}</span>')
            return cell.format(palette.colour(state), opacity, span)
        case "key":
            labels = Markup(" ").join(map(_span_markup, span.value))
            return Markup('<span class="key">{}</span>').format(labels)
        case _:
            return _bar(span.value)


def _mark(state: int) -> Markup:
    mark = Markup('<i style="color:{}" aria-hidden="true">{}</i>')
    return mark.format(palette.colour(state), palette.glyph(state))


def _bar(shares: list[tuple[str, float]]) -> Markup:
    """Draw a part for each state. Where colours repeat, the parts that are wide enough show their marks."""
    part, bar = Markup('<i style="flex:{:.3f};background:{};color:{}" title="{} ({})">{}</i>'), Markup()
    for state, (name, share) in enumerate(shares):
        glyph = palette.glyph(state) if len(shares) > len(palette.COLOURS) and share >= 0.08 else ""
        if share >= 0.005:
            background, ink = palette.colour(state), palette.ink_on(state)
            bar += part.format(share, background, ink, name, probability(share), glyph)
    return Markup('<span class="bar">{}</span>').format(bar)


def _pie(shares: Floats) -> Markup:
    ends = enumerate(shares.cumsum().tolist())
    stops = "".join(f"{palette.colour(state)} 0 {end:.0%}," for state, end in ends if shares[state] >= 0.005)
    return Markup('<i class="pie" style="background:conic-gradient({}#fff 0)"></i>').format(stops)


def _ticks(age: float) -> dict[str, float]:
    """Return round ages up to this one, by their labels."""
    from matplotlib.ticker import MaxNLocator

    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, age)
    return {f"{tick:,.9g}": tick for tick in ticks if 0 <= tick <= age}


def _hints(figure: "Drawing") -> str:
    """Return each hint as JSON: its place as shares of the width and the height, and its text."""
    hints = []
    for axes, points, texts in figure.hints:
        places = (axes.transData - figure.transFigure).transform(points).tolist()
        hints += [[round(x, 4), round(1 - y, 4), text] for (x, y), text in zip(places, texts, strict=True)]
    return json.dumps(hints, ensure_ascii=False, separators=(",", ":"))
