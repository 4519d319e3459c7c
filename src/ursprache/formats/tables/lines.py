"""Getting rows of cells out of text or a workbook. Tables, rates and lists of pairs all start here."""

import csv
import io
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ursprache.core.errors import UrspracheError, choose
from ursprache.core.limits import MAX_TIPS
from ursprache.formats.text import tidy

MAX_ROWS = 2 * MAX_TIPS
WORKBOOKS = (".xlsx", ".xlsm")
_MAX_CELLS = 10_000_000
_SAMPLE_ROWS = 200
_MAX_LINES_OF_A_ROW = 200
# Spaces and bars also stand inside cells, so they come last and lose ties.
SEPARATORS = "\t;,| "
# What is written for spreadsheets has an apostrophe before text that they would run as a formula.
_GUARDED = ("'=", "'+", "'-", "'@")

# The number of the line on which a row starts, and the row's cells.
Line = tuple[int, list[str]]
Score = Callable[[list[Line]], Any]


def regular_rows(lines: Sequence[Line]) -> int:
    """Count the rows of the commonest width above 1, or return 0 if they are no majority."""
    widths = Counter(len(cells) for _, cells in lines if len(cells) > 1)
    count = max(widths.values(), default=0)
    return count if 2 * count > len(lines) else 0


def split_text(text: str, name: str, score: Score = regular_rows) -> tuple[list[Line], str]:
    """Split text at the separator whose first rows have the highest score. Return the rows and the separator.

    Of separators with the same score, the one that cuts through the fewest brackets wins.
    """
    # The empty line shows up a quotation that is left open in the last row.
    text_lines = [*io.StringIO(text, newline=None), ""]

    def rank(separator: str) -> tuple[Any, int]:
        sample = _tidy_lines(itertools.islice(_rows(text_lines, separator), _SAMPLE_ROWS), name)
        return score(sample), -sum(cell.count("(") != cell.count(")") for _, row in sample for cell in row)

    try:
        separator = max(SEPARATORS, key=rank)
        lines = _tidy_lines(_rows(text_lines, separator, name), name)
    except csv.Error as error:
        raise UrspracheError(f"Cannot read {name}: {error}. Is a quotation mark unclosed?") from None
    is_ragged = len({len(cells) for _, cells in lines}) > 1
    if separator == "\t" and is_ragged and len({filled(cells) for _, cells in lines}) == 1:
        # Tabs were doubled to line the columns up.
        lines = [(number, list(filter(None, cells))) for number, cells in lines]
    return lines, separator


def read_sheets(path: Path, sheet: str | None = None) -> dict[str, list[Line]]:
    """Return the rows of the named sheet, or of each visible sheet that has any."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = openpyxl.load_workbook(file, data_only=True)
    # A damaged workbook fails in the zip, XML or style readers, each with errors of its own.
    except Exception as error:
        raise UrspracheError(f"Cannot read {path.name} as a workbook ({error}). Save it again.") from None
    pages = {page.title: page for page in book.worksheets}
    titles = [title for title, page in pages.items() if page.sheet_state == "visible"]
    if sheet is not None:
        titles = [choose(sheet, pages, "sheet")]
    sheets = {title: lines_of_values(_sheet_rows(pages[title]), path.name) for title in titles}
    if not any(sheets.values()):
        raise UrspracheError(f"{path.name} is empty.")
    return {title: lines for title, lines in sheets.items() if lines}


def only_sheet(path: Path) -> list[Line]:
    """Return the rows of a workbook for which no option names a sheet."""
    lines, *others = read_sheets(path).values()
    if others:
        raise UrspracheError(f"{path.name} has several sheets. Save the one that is meant by itself.")
    return lines


def _tidy_lines(rows: Iterable[Line], name: str) -> list[Line]:
    """Tidy the cells, and leave out empty rows."""
    lines = []
    for number, cells in rows:
        if any(tidied := [cell[1:] if cell.startswith(_GUARDED) else cell for cell in map(tidy, cells)]):
            lines.append((number, tidied))
            if len(lines) > MAX_ROWS:
                raise UrspracheError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit.")
    return lines


def lines_of_values(rows: Iterable[Iterable[object]], name: str) -> list[Line]:
    """Number rows of any values, and write the values as people would type them."""

    def as_text(value: object) -> str:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else str(value)

    return _tidy_lines(enumerate((list(map(as_text, row)) for row in rows), 1), name)


def filled(cells: Sequence[str]) -> int:
    """Count the cells that are not empty."""
    return sum(map(bool, cells))


def split_line(line: str, separator: str) -> list[str]:
    """Split one line into its cells."""
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def _rows(text_lines: Sequence[str], separator: str, name: str = "") -> Iterator[Line]:
    """Yield each row. A quotation mark that would swallow the rows below it is dropped.

    Where such a mark is also closed as CSV demands, either reading may be meant. That is an error in the file
    called ``name``; without a name the separator is only being tried.
    """
    start = 0
    while start < len(text_lines):
        ahead = text_lines[start : start + _MAX_LINES_OF_A_ROW]
        reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True)
        cells, height = next(reader), reader.line_num
        if height > 1:
            quoted = ahead[:height]
            alone, *below = (split_line(_without_odd_quote(line), separator) for line in quoted)
            like_rows = sum(len(row) == len(alone) > 1 for row in below)
            is_unclosed = "".join(quoted).count('"') % 2 == 1
            # A cell with a line break leaves its first line short of the whole row, unless it is the last cell.
            if is_unclosed or (2 * like_rows > len(below) and len(alone) >= len(cells)):
                if name and not is_unclosed and re.match(r'[^"]*[^"\s,;]"', quoted[-1]):
                    raise UrspracheError(
                        f"{name}, line {start + 1}, opens a quotation that runs to line {start + height}, over "
                        "what look like rows. Remove the quotation marks, or the line breaks in that cell."
                    )
                cells, height = alone, 1
        yield start + 1, cells
        start += height


def _without_odd_quote(line: str) -> str:
    return "".join(line.rsplit('"', 1)) if line.count('"') % 2 else line


def _sheet_rows(page: Any) -> Iterator[list[object]]:
    """Yield a sheet's rows. A cell that is merged downwards counts in each of its rows."""
    repeats = {
        (row, span.min_col): page.cell(span.min_row, span.min_col).value
        for span in page.merged_cells.ranges
        for row in range(span.min_row, span.max_row + 1)
    }
    # Rows and columns that are only formatted can stretch a sheet to millions of empty cells.
    places = [place for place, cell in page._cells.items() if cell.value is not None]
    height, width = (max(axis) for axis in zip((1, 1), *places, strict=True))
    if height > MAX_ROWS or height * width > _MAX_CELLS:
        corner = page.cell(height, width).coordinate
        raise UrspracheError(f"The sheet {page.title!r} reaches to {corner}. Clear all beyond its table.")
    for row, values in enumerate(page.iter_rows(max_row=height, max_col=width, values_only=True), 1):
        yield [repeats.get((row, column), value) for column, value in enumerate(values, 1)]
