"""Marked-up text, for paragraphs and the cells of tables.

Each kind is a ``str`` that holds its plain text. ``joined`` keeps the kinds of its parts, while ``+`` and f-strings
give plain text. No text is ever read as HTML or as any other markup.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ursprache.core.numbers import probability


class Span(str):
    """Text of some ``kind``, with the ``value`` that a renderer needs for it. The functions below make them."""

    kind: str
    value: Any


def _span(kind: str, text: str, value: Any = None) -> Span:
    span = Span(text)
    span.kind, span.value = kind, value
    return span


def joined(*parts: str, between: str = "") -> Span:
    """Put texts one after the other, keeping their markup."""
    spaced = [text for part in parts if part for text in (between, part)][1:]
    return _span("joined", "".join(spaced), spaced)


def strong(text: str) -> Span:
    """Set text in bold."""
    return _span("strong", text)


def literal(text: str) -> Span:
    """Set an option or a file's name as code."""
    return _span("literal", text)


def remark(*parts: str) -> Span:
    """Set text in small type, on a line of its own. Only the page shows it."""
    text = joined(*parts)
    return aside(_span("remark", text, text))


def link(file: str) -> Span:
    """Link to a file beside the page."""
    return _span("link", file)


def by_view(*, brief: str, page: str) -> Span:
    """Give the brief view another wording than the page."""
    return _span("by_view", page or brief, (brief, page))


def aside(*parts: str) -> Span:
    """Mark text that only the page shows."""
    return by_view(brief="", page=joined(*parts))


def state_label(states: Sequence[str], name: str) -> Span:
    """Name a state, with its coloured mark."""
    return _span("state", name, states.index(name))


def state_key(states: Sequence[str]) -> Span:
    """List the states with their marks, as the page's legend of maps, bars and pies."""
    return aside(_span("key", ", ".join(states), [state_label(states, name) for name in states]))


def share_bar(states: Sequence[str], shares: Iterable[float]) -> Span:
    """Show a probability for each state as the parts of one bar."""
    return _span("bar", "", list(zip(states, shares, strict=True)))


def shaded(states: Sequence[str], name: str, share: float, note: str = "") -> Span:
    """Make a cell of a heat map: a state and its probability, in the state's colour, the deeper the surer."""
    return _span("shaded", f"{note or probability(share)} {name}", (states.index(name), share))


def likeliest(states: Sequence[str], shares: Iterable[float], most: int = 1) -> Span:
    """Name the likeliest state with its probability, and its rivals of 0.1 or more, up to ``most`` in all."""
    best, *rivals = sorted(zip(states, shares, strict=True), key=lambda pair: -pair[1])[:most]
    named = [best, *((name, share) for name, share in rivals if share >= 0.1)]
    parts = (joined(state_label(states, name), f" ({probability(share)})") for name, share in named)
    return joined(*parts, between=", ")


def spans(text: str, *, brief: bool) -> Iterator[str]:
    """Yield the pieces of a text that one view shows, none of which is ``joined`` or ``by_view``."""
    if isinstance(text, Span) and text.kind == "joined":
        for part in text.value:
            yield from spans(part, brief=brief)
    elif isinstance(text, Span) and text.kind == "by_view":
        yield from spans(text.value[0 if brief else 1], brief=brief)
    else:
        yield text


def shown(text: str, *, brief: bool) -> str:
    """Return the plain text that one view shows."""
    return "".join(spans(text, brief=brief))


def shorten(name: str, most: int = 28) -> str:
    """Cut a name that would not fit."""
    return name if len(name) <= most else f"{name[: most - 1].rstrip()}…"
