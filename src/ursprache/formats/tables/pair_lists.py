"""Reading a list of pairs of traits."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeAlias

from ursprache.core.errors import UrspracheError
from ursprache.core.words import counted, listing
from ursprache.formats.dataset import Dataset
from ursprache.formats.tables.lines import SEPARATORS, WORKBOOKS, only_sheet, split_line
from ursprache.formats.text import read_text, tidy

Pairs: TypeAlias = str | os.PathLike[str] | Iterable[Sequence[str]]

_FORM = "Give two traits on each line, such as 83A,85A."


def read_pairs(given: Pairs, dataset: Dataset) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the IDs of each pair in a text file, a workbook or a list, and notes on what was passed over.

    Each line names two traits, and may have cells of remarks. Lines before the first pair that name no trait
    are a title or a header. ``#`` starts a line of comment.
    """

    @cache
    def find(cell: str) -> str | UrspracheError:
        try:
            return dataset.trait_id(cell)
        except UrspracheError as error:
            return error

    def traits_in(cells: list[str]) -> list[str]:
        return [trait for trait in map(find, cells) if isinstance(trait, str)]

    name, rows = _rows(given)
    lines = []
    for number, row in rows:
        cells = max(_readings(row), key=lambda cells: (min(len(traits_in(cells)), 2), len(cells) != 1))
        if cells and not cells[0].startswith(("#", "```")):
            lines.append((number, cells))
    if not lines:
        raise UrspracheError(f"{name} holds no pair. {_FORM}")
    start = next((at for at, (_, cells) in enumerate(lines) if traits_in(cells)), len(lines) - 1)
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for number, cells in lines[start:]:
        traits, place = traits_in(cells), f"{name}, line {number}"
        # A trait's name may stand beside its ID.
        ids = list(dict.fromkeys(traits))
        if len(ids) < 2 and len(traits) < len(cells):
            unknown = next(error for error in map(find, cells) if not isinstance(error, str))
            raise UrspracheError(f"{place}: {unknown} {_FORM}")
        if len(ids) != 2:
            fault = "pairs a trait with itself" if len(traits) == 2 else f"names {counted(len(ids), 'trait')}"
            raise UrspracheError(f"{place} {fault}: {listing(ids)}. {_FORM}")
        pairs.setdefault(frozenset(ids), (ids[0], ids[1]))
    notes = []
    if headings := [repr(", ".join(cells)) for _, cells in lines[:start]]:
        notes.append(f"Taken for a heading in {name}: {listing(headings, 3)}.")
    if repeats := len(lines) - start - len(pairs):
        notes.append(f"Left out of {name}: {counted(repeats, 'repeat')} of a pair.")
    return list(pairs.values()), notes


def _readings(row: str | Iterable[object]) -> list[list[str]]:
    """Split text at each separator in turn, since lists that are typed by hand change it from line to line."""
    splits = [split_line(row.strip(), sign) for sign in SEPARATORS + "+"] if isinstance(row, str) else [row]
    return [[cell for value in split if (cell := tidy(str(value)))] for split in splits]


def _rows(given: Pairs) -> tuple[str, Iterable[tuple[int, str | Iterable[object]]]]:
    """Return a name for the input, and the number of each line with its text or its cells."""
    import pandas as pd

    if not isinstance(given, str | os.PathLike):
        return "the pairs", enumerate(given.to_numpy() if isinstance(given, pd.DataFrame) else given, 1)
    path = Path(given).expanduser()
    if not path.is_file():
        raise UrspracheError(f"--pairs takes a file, and there is none at {path}. {_FORM}")
    if path.suffix.lower() in WORKBOOKS:
        return path.name, only_sheet(path)
    return path.name, enumerate(read_text(path).splitlines(), 1)
