"""A document's brief view, as text."""

import io
from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ursprache.report.blocks import Code, Document, Table, brief_view
from ursprache.report.phrases import Span, shown, spans, strong

_ROOM_FOR_WORDS = 20
"""Numbers and IDs stay on one line if they leave this many characters for the columns that wrap."""


def show(document: Document, console: Console | None = None) -> None:
    """Print the brief view. Paragraphs break between words, and only in a terminal."""
    console = console or Console()
    for number, part in enumerate(_parts(document, console.width)):
        if number:
            console.print()
        for piece in part:
            is_whole = isinstance(piece, Text) and (bool(piece.no_wrap) or not console.is_terminal)
            console.print(piece, soft_wrap=is_whole)


def as_text(document: Document) -> str:
    """Return what :func:`show` would print."""
    file = io.StringIO()
    show(document, Console(file=file, width=100, force_terminal=False, force_jupyter=False))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _parts(document: Document, width: int) -> Iterator[list[Text | Grid]]:
    """Yield what empty lines set apart: the cautions, each table, and each run of lines within a section."""
    if document.cautions:
        yield [Text("\n".join(shown(caution, brief=True) for caution in document.cautions), "bold red")]
    opening, *others = [section.blocks for section in document.sections] or [[]]
    title = [strong(document.title), document.subtitle]
    for blocks in ([*title, *opening], *others, [*document.findings, document.trust]):
        for is_table, run in groupby(brief_view(blocks), lambda block: isinstance(block, Table)):
            parts = [_pieces(block, width) for block in run]
            yield from parts if is_table else [[piece for part in parts for piece in part]]


def _pieces(block: str | Code | Table, width: int) -> list[Text | Grid]:
    if isinstance(block, Code):
        return [Text(shown(block.text, brief=True), no_wrap=True)]
    if isinstance(block, str):
        return [_text(block)]
    pieces: list[Text | Grid] = [_text(strong(block.title)), _grid(block, width), _text(block.footnote)]
    return [piece for piece in pieces if piece]


def _text(text: str) -> Text:
    """Set the strong parts in bold. The minus becomes a hyphen, since a limited encoding would lose the sign."""
    styled = Text()
    for piece in spans(text, brief=True):
        is_strong = isinstance(piece, Span) and piece.kind == "strong"
        styled.append(piece.replace("−", "-"), "bold" if is_strong else None)
    return styled


def _grid(table: Table, width: int) -> Grid:
    columns = [[_text(header), *map(_text, cells)] for header, cells in table.columns.items()]
    unbroken = [
        number
        for number, (_, *cells) in enumerate(columns)
        if number >= table.text_columns or not any(" " in cell.plain for cell in cells)
    ]
    fits = sum(max(map(len, columns[number])) + 3 for number in unbroken) <= width - _ROOM_FOR_WORDS
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False)
    for number, (header, *_) in enumerate(columns):
        grid.add_column(header, overflow="fold", no_wrap=fits and number in unbroken)
        grid.columns[-1].justify = "left" if number < table.text_columns else "right"
    for row in list(zip(*columns, strict=True))[1:]:
        grid.add_row(*row)
    return grid
