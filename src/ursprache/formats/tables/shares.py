"""Cells that say how much a language uses each of several states, such as ``SOV 70%|SVO 30%``."""

import re
from collections.abc import Collection

from ursprache.core.errors import UrspracheError

_PERCENT = r"(?P<percent>\d+(?:[.,]\d+)?) ?%"
_FORMS = re.compile(rf"(?P<state>.+?)(?: ?[:=(] ?| ){_PERCENT}\)?"), re.compile(rf"{_PERCENT} (?P<state>.+)")
_BETWEEN = re.compile(r"[|;/+]|,(?!\d)|(?<!\d),")
TOLERANCE = 0.02
"""How far rounded shares may be from summing to 1."""


def read_shares(key: str, cells: Collection[str]) -> dict[str, list[tuple[str, float]]]:
    """Return the states and shares of each cell that has them.

    A column whose states are called ``under 10%`` and ``over 50%`` has none. So some cell must have several
    percentages that sum to 100, or that follow states which other cells have alone.
    """
    parsed = {cell: parts for cell in cells if "%" in cell and (parts := _parts(cell))}
    wrong = [cell for cell, parts in parsed.items() if abs(sum(share for _, share in parts) - 1) > TOLERANCE]
    several = [cell for cell, parts in parsed.items() if len(parts) > 1]
    if not any(cell not in wrong or any(state in cells for state, _ in parsed[cell]) for cell in several):
        return {}
    if wrong:
        raise UrspracheError(f"The shares in {wrong[0]!r}, a value of {key}, do not sum to 100%.")
    return parsed


def _parts(cell: str) -> list[tuple[str, float]]:
    # A state's name may hold any mark but the bar.
    for texts in (cell.split("|"), _BETWEEN.split(cell)):
        matches = [_FORMS[0].fullmatch(text.strip()) or _FORMS[1].fullmatch(text.strip()) for text in texts]
        parts = [
            (match["state"], float(match["percent"].replace(",", ".")) / 100) for match in matches if match
        ]
        if len(parts) == len(texts) and not any("%" in state for state, _ in parts):
            return parts
    return []
