"""Reading a list of pairs of traits."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ursprache.core.errors import UrspracheError
from ursprache.core.words import counted, listing
from ursprache.formats.dataset import Dataset
from ursprache.formats.tables.lines import SEPARATORS, WORKBOOKS, Line, only_sheet, split_text
from ursprache.formats.text import read_text, tidy

Pairs: TypeAlias = str | os.PathLike[str] | Iterable[Sequence[str]]

_FORM = "Give two traits on each line, such as 83A,85A."


class PairList(NamedTuple):
    """The IDs of each pair, in the order given, and what was passed over."""

    pairs: list[tuple[str, str]]
    notes: list[str]


def read_pairs(given: Pairs, dataset: Dataset) -> PairList:
    """Read a text file, a workbook or a list. Each line names two traits, and may have cells of remarks.

    Lines before the first pair that name no trait are a title or a header. ``#`` starts a line of comment.
    """

    @cache
    def find(cell: str) -> str | UrspracheError:
        try:
            return dataset.trait_id(cell)
        except UrspracheError as error:
            return error

    def traits_in(cells: list[str]) -> list[str]:
        return [trait for trait in map(find, cells) if isinstance(trait, str)]

    def score(lines: list[Line]) -> tuple[int, bool]:
        cells = [cell for _, cells in lines for cell in cells if cell]
        return min(len(traits_in(cells)), 2), len(cells) != 1

    name, rows = _rows(given)
    lines = []
    for number, row in rows:
        if isinstance(row, str):
            # Lists that are typed by hand change their separator from line to line.
            values = [
                cell for _, cells in split_text(row, name, score, SEPARATORS + "+")[0] for cell in cells
            ]
        else:
            values = [tidy(str(value)) for value in row]
        if (cells := list(filter(None, values))) and not cells[0].startswith(("#", "```")):
            lines.append((number, cells))
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    skipped, repeats = [], 0
    for number, cells in lines:
        traits, place = traits_in(cells), f"{name}, line {number}"
        # A trait's name may stand beside its ID.
        ids = list(dict.fromkeys(traits))
        if not (ids or pairs) and number != lines[-1][0]:
            skipped.append(repr(", ".join(cells)))
        elif len(ids) == 2:
            repeats += frozenset(ids) in pairs
            pairs.setdefault(frozenset(ids), (ids[0], ids[1]))
        elif len(ids) < 2 and len(traits) < len(cells):
            unknown = next(error for error in map(find, cells) if not isinstance(error, str))
            raise UrspracheError(f"{place}: {unknown} {_FORM}")
        else:
            fault = "pairs a trait with itself" if len(traits) == 2 else f"names {counted(len(ids), 'trait')}"
            raise UrspracheError(f"{place} {fault}: {listing(ids)}. {_FORM}")
    if not pairs:
        raise UrspracheError(f"{name} holds no pair. {_FORM}")
    notes = []
    if skipped:
        notes.append(f"Taken for a heading in {name}: {listing(skipped, 3)}.")
    if repeats:
        notes.append(f"Left out of {name}: {counted(repeats, 'repeat')} of a pair.")
    return PairList(list(pairs.values()), notes)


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
