"""Reading a list of pairs of traits."""

import csv
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ursprache.core.errors import UrspracheError
from ursprache.core.words import counted, listing
from ursprache.formats.dataset import Dataset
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
        return [found for found in map(find, cells) if isinstance(found, str)]

    def split(text: str) -> list[str]:
        # Spaces also stand inside names and remarks, so they are the last resort.
        readings = [_split(text, mark) for mark in ",;\t|+" if mark in text] or [_cells([text])]
        best = max(readings, key=count)
        return best if count(best) else max(best, _split(text, " "), key=count)

    def count(cells: list[str]) -> int:
        return min(len(traits_in(cells)), 2)

    name, rows = _rows(given)
    filled = (split(row) if isinstance(row, str) else _cells(row) for row in rows)
    lines = [(number, cells) for number, cells in enumerate(filled, 1) if cells and cells[0][0] != "#"]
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
            unknown = next(found for found in map(find, cells) if not isinstance(found, str))
            raise UrspracheError(f"{place}: {unknown} {_FORM}")
        else:
            fault = "pairs a trait with itself" if len(traits) == 2 else f"names {counted(len(ids), 'trait')}"
            raise UrspracheError(f"{place} {fault}: {listing(ids)}. {_FORM}")
    if not pairs:
        raise UrspracheError(f"{name} holds no pair. {_FORM}")
    notes = [f"Taken for a heading in {name}: {listing(skipped, 3)}."] * bool(skipped)
    notes += [f"Left out of {name}: {counted(repeats, 'repeat')} of a pair."] * bool(repeats)
    return PairList(list(pairs.values()), notes)


def _rows(given: Pairs) -> tuple[str, Iterable[str | Iterable[object]]]:
    """Return a name for the input, and each of its lines as a text or as cells."""
    import pandas as pd

    if not isinstance(given, str | os.PathLike):
        return "the pairs", given.to_numpy() if isinstance(given, pd.DataFrame) else given
    path = Path(given).expanduser()
    if not path.is_file():
        raise UrspracheError(f"--pairs takes a file, and there is none at {path}. {_FORM}")
    if path.suffix.casefold() == ".xlsx":
        try:
            sheet = pd.read_excel(path, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
        # A damaged workbook fails in the zip, XML or style readers, each with errors of its own.
        except Exception as error:
            raise UrspracheError(f"Cannot read {path.name} as a workbook ({error}). Save it again.") from None
        return path.name, sheet.to_numpy()
    return path.name, read_text(path).splitlines()


def _split(text: str, mark: str) -> list[str]:
    try:
        return _cells(next(csv.reader([text], delimiter=mark, skipinitialspace=True)))
    except csv.Error as error:
        raise UrspracheError(f"Cannot read the pairs: {error}. {_FORM}") from None


def _cells(row: Iterable[object]) -> list[str]:
    return [cell for value in row if (cell := tidy(str(value)))]
