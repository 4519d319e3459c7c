"""Reading the numbers that describe a language."""

import math
import re

from ursprache.formats.tables.cells import MISSING

_NUMBER = r"(\d+(?:\.\d*)?)"
_DEGREES = re.compile(
    rf"([NSEW+-]?) ?{_NUMBER} ?[°º]? ?(?:{_NUMBER} ?['′’] ?)?(?:{_NUMBER} ?(?:[\"″”]|'') ?)?([NSEW]?)"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' ’]\d{3})+")
_RANGES = {"latitude": (-90, 90), "longitude": (-180, 360), "years_ago": (0, 100_000)}


def read_number(cell: str, role: str) -> float:
    """Read a latitude, a longitude or ``years_ago``, or NaN for no value.

    Raises:
        ValueError: With a phrase that says what the cell should be.
    """
    text = cell.replace("−", "-").replace("–", "-").removeprefix("'")
    if text.casefold() in MISSING or text == "NULL":
        return math.nan
    if role == "years_ago" and _THOUSANDS.fullmatch(text) and not text.endswith(".000", 3):
        text = re.sub(r"\D", "", text)
    text = text.replace(",", ".")
    try:
        value = float(text)
    except ValueError:
        value = math.nan if role == "years_ago" else _degrees(text.upper())
    low, high = _RANGES[role]
    if not low <= value <= high:
        raise ValueError(f"{role} {cell!r} should be a number from {low} to {high:,}")
    return value


def _degrees(text: str) -> float:
    """Read degrees with minutes, seconds or a point of the compass."""
    if not (match := _DEGREES.fullmatch(text)):
        return math.nan
    size = sum(float(part or 0) / 60**power for power, part in enumerate(match.groups()[1:4]))
    return -size if {match[1], match[5]} & {"S", "W", "-"} else size
