"""Reading the rate matrix of ``--rates``."""

import os
from collections.abc import Sequence
from itertools import permutations, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.words import listing
from ursprache.formats.tables.lines import WORKBOOKS, lines_of_values, only_sheet, split_text
from ursprache.formats.text import read_text


def states_of_rates(source: Any) -> tuple[str, ...]:
    """Return the states that head the rows."""
    return tuple(dict.fromkeys(row[0] for row in _read_cells(source)[1][1:]))


def read_rates(source: Any, states: Sequence[str], labels: Sequence[str] = ()) -> Floats:
    """Return the rates between ``states``, from a file or a DataFrame with a row for each source state.

    The diagonal is ignored, so that it may be empty, zero, or minus the sum of its row. A state may also be
    called by its entry in ``labels``.
    """
    name, (header, *rows) = _read_cells(source)
    number_of = {word: number for words in (labels, states) for number, word in enumerate(words)}

    def positions(words: Sequence[str], line: str) -> list[int]:
        numbers = [number_of[choose(word, number_of, f"state in {name}:")] for word in words]
        if wrong := [state for number, state in enumerate(states) if numbers.count(number) != 1]:
            raise UrspracheError(f"{name} needs exactly one {line} for {listing(wrong)}.")
        return list(map(numbers.index, range(len(states))))

    row_of, column_of = positions([row[0] for row in rows], "row"), positions(header[1:], "column")
    rates = np.zeros((len(states), len(states)))
    for old, new in permutations(range(len(states)), 2):
        cell = rows[row_of[old]][1 + column_of[new]]
        try:
            rates[old, new] = float(cell.replace(",", "."))
        except ValueError:
            rates[old, new] = np.nan
        if not 0 <= rates[old, new] < np.inf:
            place = f"{states[old]} to {states[new]} in {name}"
            raise UrspracheError(f"The rate from {place} must be a number of 0 or more, not {cell!r}.")
    if not rates.any():
        raise UrspracheError(f"Every rate in {name} is zero.")
    return rates


def _read_cells(source: Any) -> tuple[str, list[list[str]]]:
    """Return what to call the source, and its header and rows: the source state first, and then only rates."""
    if isinstance(source, str | os.PathLike):
        path, name = Path(source).expanduser(), Path(source).name
        lines = only_sheet(path) if path.suffix.lower() in WORKBOOKS else split_text(read_text(path), name)[0]
    elif hasattr(source, "itertuples"):
        name = "the rates"
        lines = lines_of_values([("from", *source.columns), *source.itertuples()], name)
    else:
        raise UrspracheError("Give the rates as a file, or as a DataFrame with states as index and columns.")
    rows = [cells for _, cells in lines if any(cells[1:])]
    # The header is the first row whose titles recur in a column. That column has the source states.
    for start, header in enumerate(rows[:10]):
        body, titles = rows[start + 1 :], set(map(str.casefold, header)) - {""}
        if sorted(header) == sorted(cells[0] for cells in body):
            # R writes no title above its row names.
            header = ["", *header]
        columns = list(zip_longest(header, *body, fillvalue=""))
        shared = [len(titles & set(map(str.casefold, column[1:]))) for column in columns]
        if any(shared):
            first = shared.index(max(shared))
            named = set(map(str.casefold, columns[first][1:])) - {""}
            targets = [at for at, title in enumerate(header) if at != first and title.casefold() in named]
            header, *body = map(list, zip(*(columns[at] for at in (first, *targets)), strict=True))
            # A row of units or of totals is no state's.
            body = [row for row in body if row[0] and (row[0].lower() != "total" or row[0] in header)]
            return name, [header, *body]
    raise UrspracheError(f"{name} needs a header that names the states, and a row for each of them.")
