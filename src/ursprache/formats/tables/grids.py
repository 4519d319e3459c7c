"""Getting the cells of a table out of text, a workbook or a DataFrame, and finding its header."""

import csv
import io
import itertools
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ursprache.core.errors import UrspracheError, choose
from ursprache.core.limits import MAX_TIPS
from ursprache.core.words import fold
from ursprache.formats.tables.cells import MISSING
from ursprache.formats.text import tidy

# The folded titles of the columns that are no traits. Of several for one role, the earliest counts.
ROLES = {
    "label": (
        *("language", "languages", "languageid", "taxon", "taxa", "tip", "tiplabel", "label", "lang"),
        *("doculect", "variety", "id"),
    ),
    "name": ("name", "languagename"),
    "glottocode": ("glottocode", "glottocodes", "glottologcode", "glottologid", "glottolog", "glotto"),
    "iso": ("iso", "iso6393", "iso639p3code", "isocode", "iso6393code", "iso3", "iso639"),
    "family": ("family", "languagefamily", "familyname"),
    "subfamily": ("subfamily",),
    "genus": ("genus",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long", "lng"),
    "years_ago": ("yearsago",),
}
NAMING_ROLES = ("label", "name", "glottocode", "iso")
_NAMING_TITLES = frozenset(title for role in NAMING_ROLES for title in ROLES[role])
_MAX_TITLE_ROWS = 50
MAX_ROWS = 2 * MAX_TIPS
_MAX_CELLS = 10_000_000

Line = tuple[int, list[str]]


class Grid(NamedTuple):
    """A header, and rows of tidy text as wide as it, each with its line number."""

    header: list[str]
    lines: list[Line]


def grid_from_text(text: str, name: str) -> Grid:
    """Read a table whose cells are parted by commas, semicolons, tabs, bars or spaces."""
    try:
        heads = {mark: _lines(itertools.islice(_split(text, mark), 200), name) for mark in "\t;,| "}
        # Spaces and bars also stand inside cells, so they are the last resort.
        mark = max(heads, key=lambda mark: (_fitness(heads[mark]), mark not in "| "))
        lines = _lines(_split(text, mark), name)
    except csv.Error as error:
        raise UrspracheError(
            f"Cannot read {name} as a table: {error}. Is a quotation mark unclosed?"
        ) from None
    return _with_header(lines, name, may_be_from_r=mark in "\t ")


def grid_from_workbook(path: Path, sheet: str | None) -> Grid:
    """Read the named sheet, or the first that has a column of languages."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, data_only=True)
    # A damaged workbook fails in the zip, XML or style readers, each with errors of its own.
    except Exception as error:
        raise UrspracheError(f"Cannot read {path.name} as a workbook ({error}). Save it again.") from None
    pages = {page.title: page for page in book.worksheets}
    visible = [page for page in pages.values() if page.sheet_state == "visible"]
    first: list[Line] = []
    for page in visible if sheet is None else [pages[choose(sheet, pages, "sheet")]]:
        lines = _lines(enumerate(_cells_of(page), 1), path.name)
        if _header_position(lines) is not None:
            return _with_header(lines, path.name)
        first = first or lines
    return _with_header(first, path.name)


def grid_from_frame(data: Any) -> Grid:
    """Read a DataFrame, a Series, a dict of columns, or a dict from language to state."""
    import pandas as pd

    try:
        if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
            data = pd.Series(data, dtype=object)
        frame = data.to_frame(data.name or "trait") if isinstance(data, pd.Series) else pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise UrspracheError(f"The data must be a name, a path or a table: {error}") from None
    has_labels = not _NAMING_TITLES.isdisjoint(fold(str(title)) for title in frame.columns)
    if any(frame.index.names) or not (has_labels or pd.api.types.is_integer_dtype(frame.index)):
        titles = [title or "language" for title in frame.index.names]
        frame = frame if set(titles) & set(frame.columns) else frame.reset_index(names=titles)
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    lines = _lines(enumerate((list(map(_text, row)) for row in cells), 1), "The table")
    return _checked([tidy(str(title)) for title in frame.columns], lines, "The table")


def _split(text: str, mark: str) -> Iterable[Line]:
    """Yield the cells of each row, with the number of the line on which it starts."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=mark, skipinitialspace=True)
    number = 1
    for cells in reader:
        if reader.line_num > number and _is_runaway(cells, mark):
            raise UrspracheError(f"Line {number} of the table opens a quotation mark and does not close it.")
        yield number, cells
        number = reader.line_num + 1


def _is_runaway(cells: Sequence[str], mark: str) -> bool:
    """Tell whether a last cell has swallowed the rest of the file, with its final line end."""
    return mark not in "| " and cells[-1].endswith("\n") and mark in cells[-1].splitlines()[-1]


def _cells_of(page: Any) -> Iterable[list[str]]:
    """Yield a sheet's rows. A cell that is merged downwards counts in each of its rows."""
    repeats = {
        (row, span.min_col): page.cell(span.min_row, span.min_col).value
        for span in page.merged_cells.ranges
        for row in range(span.min_row, span.max_row + 1)
    }
    # Rows and columns that are only formatted can stretch a sheet to millions of empty cells.
    filled = [place for place, cell in page._cells.items() if cell.value is not None]
    height, width = (max(axis) for axis in zip((1, 1), *filled, strict=True))
    if height > MAX_ROWS or height * width > _MAX_CELLS:
        corner = page.cell(height, width).coordinate
        raise UrspracheError(
            f"The sheet {page.title!r} reaches to {corner}. Clear the cells beyond its table."
        )
    for row, values in enumerate(page.iter_rows(max_row=height, max_col=width, values_only=True), 1):
        yield [_text(repeats.get((row, column), value)) for column, value in enumerate(values, 1)]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _lines(rows: Iterable[Line], name: str) -> list[Line]:
    """Tidy the cells, and leave out empty rows."""
    lines = []
    for number, cells in rows:
        if any(cells := list(map(tidy, cells))):
            lines.append((number, cells))
            if len(lines) > MAX_ROWS:
                raise UrspracheError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit.")
    return lines


def _width(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _fitness(lines: Sequence[Line]) -> tuple[bool, int]:
    """Score a way to split lines: by whether a header of several cells shows, then by the rows as wide."""
    start = _header_position(lines)
    widths = Counter(len(cells) for _, cells in lines[start or 0 :])
    rows = max((count for width, count in widths.items() if width > 1), default=0)
    is_regular = start is not None and 2 * rows >= len(lines) - start
    return is_regular, rows if 2 * rows >= len(lines) - (start or 0) else 0


def _header_position(lines: Sequence[Line]) -> int | None:
    """Find the fullest of the early rows that have the title of a column of languages."""
    head = [cells for _, cells in lines[:_MAX_TITLE_ROWS]]
    found = [i for i, cells in enumerate(head) if not _NAMING_TITLES.isdisjoint(map(fold, cells))]
    return max(found, key=lambda i: min(_width(head[i]), 2), default=None)


def _with_header(lines: list[Line], name: str, *, may_be_from_r: bool = False) -> Grid:
    """Take the header from the lines. Where no title is known, the first column holds the languages."""
    if not lines:
        raise UrspracheError(f"{name} is empty.")
    start = _header_position(lines)
    if start is not None and _width(lines[start][1]) < 2 <= _width(lines[0][1]):
        start = None
    if start is None:
        usual = Counter(_width(cells) for _, cells in lines).most_common(1)[0][0]
        start = next(
            i for i, (_, cells) in enumerate(lines) if _width(cells) >= min(usual, 2) or not cells[0]
        )
        if _is_data(lines[start:]):
            return _headerless(lines[start:], name)
    header, body = lines[start][1], lines[start + 1 :]
    if body and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body) and may_be_from_r:
        # R writes no title above its row names.
        header = ["", *header]
    return _checked(header, body, name)


def _is_data(lines: Sequence[Line]) -> bool:
    """Tell whether the first line holds values like those below it, and so is no header."""
    label, *first = lines[0][1]
    below = {cell.casefold() for _, cells in lines[1:] for cell in cells[1:]} | MISSING
    short = all(len(cell) <= 1 for cell in below - MISSING)
    is_value = [
        cell.casefold() in below or cell.isdigit() or (short and set(cell.casefold()) <= below)
        for cell in first
    ]
    return bool(label) and any(first) and all(is_value)


def _headerless(lines: list[Line], name: str) -> Grid:
    """Name the columns. In a BayesTraits file states are single signs, and ``AB`` is either of two."""
    width = max(position for _, cells in lines for position, cell in enumerate(cells) if cell)
    grid = _checked(["language", *(f"trait{number + 1}" for number in range(width))], lines, name)
    for position in range(1, width + 1):
        values = {cells[position] for _, cells in grid.lines}
        signs = {value for value in values if len(value) == 1}
        longer = [value for value in values - signs if value.casefold() not in MISSING]
        either = {value: "|".join(value) for value in longer if len(set(value) & signs) == len(value)}
        if len(either) == len(longer) and not {"9", "10"} <= values:
            for _, cells in grid.lines:
                cells[position] = either.get(cells[position], cells[position])
    return grid


def _checked(header: list[str], lines: list[Line], name: str) -> Grid:
    """Make all rows as wide as the header."""
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise UrspracheError(
                f"{name}, line {number}, has {len(cells)} cells under a header of {len(header)}. "
                "Put quotation marks around a cell that holds the separator."
            )
        cells[len(header) :] = [""] * (len(header) - len(cells))
    return Grid(header, lines)
