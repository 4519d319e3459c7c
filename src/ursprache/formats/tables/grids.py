"""Finding the header of a table that comes as text, as a workbook or as a DataFrame."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold, listing
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.tables.cells import MISSING
from ursprache.formats.tables.lines import (
    Line,
    filled,
    lines_of_values,
    read_sheets,
    regular_rows,
    split_text,
)
from ursprache.formats.tables.roles import NAMING_TITLES
from ursprache.formats.text import tidy

_MAX_TITLE_ROWS = 50


class Grid(NamedTuple):
    """A header, and rows of tidy text as wide as it, each with its line number.

    Attributes:
        is_titled: Whether the file has a title for the column of languages, or one was made up.
        sheet: The sheet of a workbook that it is.
        roles: The position of each column that is no trait, if the format settles that.
        names: The full name of each column whose title is an ID.
        missing: The marks for no value, if the format has its own.
        notes: Sentences on how the file was read.
        states: For a column whose cells list the probability of each state, those states.
    """

    header: list[str]
    lines: list[Line]
    is_titled: bool = True
    sheet: str = ""
    roles: Mapping[str, int] = {}
    names: Mapping[str, str] = {}
    missing: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    states: Mapping[str, tuple[str, ...]] = {}

    @property
    def rows(self) -> list[list[str]]:
        """The cells of each line."""
        return [cells for _, cells in self.lines]


def grid_from_text(text: str, name: str) -> Grid:
    """Read a table whose cells are parted by commas, semicolons, tabs, bars or spaces."""

    def score(lines: list[Line]) -> tuple[bool, int]:
        start = _header_position(lines)
        count = regular_rows(lines[start or 0 :])
        return start is not None and count > 0, count

    lines, separator = split_text(text, name, score)
    return _with_header(lines, name, may_be_from_r=separator in "\t " or text.startswith('"'))


def grid_from_workbook(path: Path, sheet: str | None) -> Grid:
    """Read the named sheet, or the only one that could hold the table."""
    sheets = read_sheets(path, sheet)
    tables = [title for title, lines in sheets.items() if sum(filled(cells) > 1 for _, cells in lines) > 1]
    titled = [title for title in tables if _has_languages(sheets[title])]
    title, *others = titled or tables or sheets
    if others:
        raise UrspracheError(
            f"{path.name} has several sheets that could be meant. "
            f"Choose one with --sheet: {listing([title, *others], 12)}."
        )
    return _with_header(sheets[title], path.name)._replace(sheet=title)


def grid_from_frame(data: Any) -> Grid:
    """Read a DataFrame, a Series, a dict of columns, or a dict from language to state."""
    import pandas as pd

    try:
        if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
            data = pd.Series(data, dtype=object)
        frame = data.to_frame(data.name or "trait") if isinstance(data, pd.Series) else pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise UrspracheError(f"The data must be a name, a path or a table: {error}") from None
    has_labels = not NAMING_TITLES.isdisjoint(fold(str(title)) for title in frame.columns)
    if any(frame.index.names) or not (has_labels or pd.api.types.is_integer_dtype(frame.index)):
        titles = [title or "language" for title in frame.index.names]
        frame = frame if set(titles) & set(frame.columns) else frame.reset_index(names=titles)
    lines = lines_of_values(frame.astype(object).where(frame.notna(), None).to_numpy().tolist(), "The table")
    grid = _padded([tidy(str(title)) for title in frame.columns], lines, "The table")
    return grid._replace(is_titled=not isinstance(data, pd.Series))


def _has_languages(lines: Sequence[Line]) -> bool:
    """Tell whether a sheet has a title for languages, or mostly names them in its first column."""
    known = [embedded_glottolog().knows(cells[0]) for _, cells in lines[:_MAX_TITLE_ROWS]]
    return _header_position(lines) is not None or 2 * sum(known) > len(known)


def _header_position(lines: Sequence[Line]) -> int | None:
    """Find the first row with a title for languages. A row of several cells goes before a row of one."""
    head = [cells for _, cells in lines[:_MAX_TITLE_ROWS]]
    titled = [index for index, cells in enumerate(head) if not NAMING_TITLES.isdisjoint(map(fold, cells))]
    return max(titled, key=lambda index: filled(head[index]) > 1, default=None)


def _with_header(lines: list[Line], name: str, *, may_be_from_r: bool = False) -> Grid:
    """Take the header from the lines. Where no title is known, it is the first row that is no heading."""
    if not lines:
        raise UrspracheError(f"{name} is empty.")
    start = _header_position(lines)
    if start is None or filled(lines[start][1]) < 2 <= filled(lines[0][1]):
        usual = Counter(filled(cells) for _, cells in lines).most_common(1)[0][0]
        least = min(usual, 2)
        start = next(at for at, (_, cells) in enumerate(lines) if filled(cells) >= least or not cells[0])
        if _is_data(lines[start:]):
            return _headerless(lines[start:], name)
    header, body = lines[start][1], lines[start + 1 :]
    if body and all(len(cells) == len(header) + 1 and cells[-1] for _, cells in body) and may_be_from_r:
        # R writes no title above its row names.
        header = ["", *header]
    return _padded(header, body, name)


def _is_data(lines: Sequence[Line]) -> bool:
    """Tell whether the first line is no header: it names a language, or is like the lines below it."""
    (label, *values), glottolog = lines[0][1], embedded_glottolog()
    below = {cell.casefold() for _, cells in lines[1:] for cell in cells[1:]} | MISSING
    are_signs = all(len(cell) <= 1 for cell in below - MISSING)
    are_values = all(
        cell in below or cell.isdigit() or (are_signs and set(cell) <= below)
        for cell in map(str.casefold, values)
    )
    # Two languages are called as "language" is in Spanish and in Romanian.
    is_language = fold(label) not in ("lengua", "limba") and glottolog.knows(label)
    # Labels of one make, such as ISO codes or t1, t2 and t3.
    makes = {"iso" if row[0] in glottolog.iso_codes else re.sub(r"\d+", "0", row[0]) for _, row in lines}
    is_alike = (any(values) and are_values) or (len(makes) == 1 and len(lines) > 2)
    return is_language or bool(label and is_alike)


def _headerless(lines: list[Line], name: str) -> Grid:
    """Name the columns. In a BayesTraits file states are single signs, and ``AB`` is either of two."""
    width = max(position for _, cells in lines for position, cell in enumerate(cells) if cell)
    grid = _padded(["language", *(f"trait{number + 1}" for number in range(width))], lines, name)
    for position in range(1, width + 1):
        values = {cells[position] for cells in grid.rows}
        signs = {value for value in values if len(value) == 1}
        longer = [value for value in values - signs if value.casefold() not in MISSING]
        either = {value: "|".join(value) for value in longer if len(set(value) & signs) == len(value)}
        if len(either) == len(longer) and not {"9", "10"} <= values:
            for cells in grid.rows:
                cells[position] = either.get(cells[position], cells[position])
    return grid._replace(is_titled=False, notes=(f"{name} has no header, so its first row is a language.",))


def _padded(header: list[str], lines: list[Line], name: str) -> Grid:
    """Make all rows as wide as the header."""
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise UrspracheError(
                f"{name}, line {number}, has {len(cells)} cells under a header of {len(header)}. "
                "Put quotation marks around a cell that holds the separator."
            )
        cells[len(header) :] = [""] * (len(header) - len(cells))
    return Grid(header, lines)
