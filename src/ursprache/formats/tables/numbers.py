"""Turning a column of text into numbers."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.words import listing
from ursprache.formats.tables.cells import MISSING

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?%?")
_GAPS = re.compile(r"(?<=\d)[ '’](?=\d{3}|%)|^'")


def numbers_from_cells(
    key: str, rows_of: Mapping[str, Sequence[int]], size: int, missing: Collection[str] = ()
) -> Floats | None:
    """Read the numbers of ``size`` languages, given those that have each cell. Return None for a column of words.

    No value is NaN. A language with several cells has their mean.
    """
    blanks = {"", *(mark.strip().casefold() for mark in missing)} if missing else {*MISSING, "null", "–", "—"}
    texts = {cell: _GAPS.sub("", cell.replace("−", "-")) for cell in rows_of if cell.casefold() not in blanks}
    words = [cell for cell, text in texts.items() if not _NUMBER.fullmatch(text)]
    if 2 * len(words) >= len(texts) or any("|" in word for word in words):
        return None
    grouping = _thousands_mark(texts.values())
    totals, counts = np.zeros((2, size))
    for cell, text in texts.items():
        try:
            number = float(text.removesuffix("%").replace(grouping, "").replace(",", "."))
        except ValueError:
            number = np.nan
        if not np.isfinite(number):
            words.append(cell)
        np.add.at(totals, rows_of[cell], number)
        np.add.at(counts, rows_of[cell], 1)
    if words:
        raise UrspracheError(
            f"{key} is a column of numbers, but for {listing(map(repr, dict.fromkeys(words)))}. "
            "Write a number there, or leave the cell empty."
        )
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def _thousands_mark(texts: Collection[str]) -> str:
    """Return the sign that the column as a whole shows to part thousands, or else a space.

    A comma does if it could in every cell. A full stop must also come twice in a cell, or go with a decimal comma,
    or be followed by a final zero while other cells have no decimals at all.
    """
    for mark, decimal in (".,", ",."):
        grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal}]\d+)?")
        marked = [text for text in texts if mark in text]
        if marked and all(map(grouped.fullmatch, marked)):
            is_clear = any(text.count(mark) > 1 or decimal in text for text in marked)
            has_zeros = len(marked) < len(texts) and any(text.endswith("0") for text in marked)
            if mark == "," or is_clear or has_zeros:
                return mark
    return " "
