"""Reading the rate matrix of ``--rates``."""

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.words import listing
from ursprache.formats.tables.lines import WORKBOOKS, only_sheet, split_text
from ursprache.formats.text import read_text


def states_of_rates(source: Any) -> tuple[str, ...]:
    """Return the states that head the rows."""
    return tuple(dict.fromkeys(row[0] for row in _read_cells(source)[2]))


def read_rates(source: Any, states: Sequence[str], labels: Sequence[str] = ()) -> Floats:
    """Return the rates between ``states``, from a file or a DataFrame with a row for each source state.

    The diagonal is ignored, so that it may be empty, zero, or minus the sum of its row. A state may also be
    called by its entry in ``labels``.
    """
    name, header, rows = _read_cells(source)
    number_of = {word: number for words in (labels, states) for number, word in enumerate(words)}
    sources, targets = (
        [number_of[choose(word, number_of, f"state in {name}:")] for word in words]
        for words in ([row[0] for row in rows], header[1:])
    )
    for numbers, line in ((sources, "row"), (targets, "column")):
        if wrong := [state for number, state in enumerate(states) if numbers.count(number) != 1]:
            raise UrspracheError(
                f"{name} needs exactly one {line} for each state, also for {listing(wrong)}."
            )

    rates = np.zeros((len(states), len(states)))
    for source_state, row in zip(sources, rows, strict=True):
        for target, cell in zip(targets, row[1:], strict=True):
            if target != source_state:
                rates[source_state, target] = _rate(
                    cell, f"{states[source_state]} to {states[target]} in {name}"
                )
    if not rates.any():
        raise UrspracheError(f"Every rate in {name} is zero.")
    return rates


def _read_cells(source: Any) -> tuple[str, list[str], list[list[str]]]:
    """Return what to call the source, the header, and the rows."""
    if isinstance(source, str | os.PathLike):
        path, name = Path(source).expanduser(), Path(source).name
        numbered = (
            only_sheet(path) if path.suffix.lower() in WORKBOOKS else split_text(read_text(path), name)[0]
        )
    elif hasattr(source, "to_csv"):
        name = "the rates"
        numbered, _ = split_text(source.to_csv(index_label="from"), name, separators=",")
    else:
        raise UrspracheError(
            "Give the rates as a CSV file, or as a DataFrame with states as index and columns."
        )
    lines = [cells for _, cells in numbered if any(cells[1:])]
    # The header is the first line that names a state of the rows below it.
    while len(lines) > 2 and _words(lines[:1]).isdisjoint(_words(lines[1:])):
        del lines[0]
    if len(lines) < 2:
        raise UrspracheError(f"{name} needs a header that names the states, and a row for each of them.")
    if sorted(lines[0]) == sorted(cells[0] for cells in lines[1:]):
        # R writes no title above its row names.
        lines[0].insert(0, "")
    columns = [column for column in zip_longest(*lines, fillvalue="") if any(column)]
    # The column of source states holds the other columns' titles, wherever it stands.
    titles = {column[0].casefold() for column in columns}
    sources = max(columns, key=lambda column: len(titles & {cell.casefold() for cell in column[1:]}))
    named = {cell.casefold() for cell in sources[1:]}
    targets = [column for column in columns if column is not sources and column[0].casefold() in named]
    header, *rows = map(list, zip(sources, *targets, strict=True))
    # A row of units or of totals is no state's.
    return (
        name,
        header,
        [row for row in rows if row[0] and (row[0].casefold() != "total" or row[0] in header)],
    )


def _words(lines: Sequence[Sequence[str]]) -> set[str]:
    return {cell.casefold() for cells in lines for cell in cells if cell}


def _rate(cell: str, place: str) -> float:
    try:
        rate = float(cell.replace(",", "."))
    except ValueError:
        rate = np.nan
    if not 0 <= rate < np.inf:
        raise UrspracheError(f"The rate from {place} must be a number of 0 or more, not {cell!r}.")
    return rate
