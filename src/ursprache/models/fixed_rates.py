"""Reading the rate matrix of ``--rates``."""

import csv
import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.words import listing
from ursprache.formats.text import read_text, tidy


def states_of_rates(source: Any) -> tuple[str, ...]:
    """Return the states that head the rows."""
    return tuple(dict.fromkeys(row[0] for row in _read_cells(source)[2]))


def read_rates(source: Any, states: Sequence[str]) -> Floats:
    """Return the rates between ``states``, from a file or a DataFrame with a row for each source state.

    The diagonal is ignored, so that it may be empty, zero, or minus the sum of its row.
    """
    name, header, rows = _read_cells(source)
    sources, targets = (
        [list(states).index(choose(word, states, f"state in {name}:")) for word in words]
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
        name, text = os.fspath(source), read_text(Path(source).expanduser())
    elif hasattr(source, "to_csv"):
        name, text = "the rates", source.to_csv(index_label="from")
    else:
        raise UrspracheError(
            "Give the rates as a CSV file, or as a DataFrame with states as index and columns."
        )
    # Decimal commas can outnumber the semicolons between them.
    mark = max("\t;,", key=lambda mark: text.count(mark) * (1 if mark == "," else 3))
    lines = [[tidy(cell) for cell in line] for line in csv.reader(text.splitlines(), delimiter=mark)]
    lines = [line for line in lines if any(line[1:])]
    if len(lines) < 2:
        raise UrspracheError(f"{name} needs a header that names the states, and a row for each of them.")
    if all(len(line) == len(lines[0]) + 1 and line[-1] for line in lines[1:-1]) and len(lines[0]) < len(
        lines
    ):
        # R writes no title above its row names.
        lines[0].insert(0, "")
    columns = [column for column in zip_longest(*lines, fillvalue="") if any(column)]
    # The column of source states holds the other columns' titles, wherever it stands.
    titles = {column[0].casefold() for column in columns}
    sources = max(columns, key=lambda column: len(titles & {cell.casefold() for cell in column[1:]}))
    named = {cell.casefold() for cell in sources[1:]}
    targets = [column for column in columns if column is not sources and column[0].casefold() in named]
    header, *rows = map(list, zip(sources, *targets, strict=True))
    return name, header, rows


def _rate(cell: str, place: str) -> float:
    try:
        rate = float(cell.replace(",", "."))
    except ValueError:
        rate = np.nan
    if not 0 <= rate < np.inf:
        raise UrspracheError(f"The rate from {place} must be a number of 0 or more, not {cell!r}.")
    return rate
