"""Reading what a row says of its language: its names, codes, family, place and date."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold, listing
from ursprache.formats.languages.placing import Record
from ursprache.formats.tables.cells import MISSING
from ursprache.formats.tables.lines import Line
from ursprache.formats.tables.roles import NAMING_ROLES

_NUMBER = r"(\d+(?:\.\d*)?)"
_DEGREES = re.compile(
    rf"([NSEW+-]?) ?{_NUMBER} ?[°º]? ?(?:{_NUMBER} ?['′’] ?)?(?:{_NUMBER} ?(?:[\"″”]|'') ?)?([NSEW]?)"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' ’]\d{3})+")
_RANGES = {"latitude": (-90, 90), "longitude": (-180, 360), "years_ago": (0, 100_000)}


def read_records(lines: Iterable[Line], roles: Mapping[str, int], name: str) -> list[Record]:
    """Read the columns that have a role. All cells that should be a number and are not are reported together."""
    records, problems = [], []
    for line, cells in lines:
        row = defaultdict(str, {role: cells[at] for role, at in roles.items() if is_known(cells[at], role)})
        numbers = [_number(row[role], role) if row[role] else math.nan for role in _RANGES]
        for number, (role, (low, high)) in zip(numbers, _RANGES.items(), strict=True):
            if row[role] and not low <= number <= high:
                problems.append(
                    f"line {line}: {role} {row[role]!r} should be a number from {low} to {high:,}"
                )
        label = next((row[role] for role in NAMING_ROLES if row[role]), "")
        codes, groups = (row["glottocode"].lower(), row["iso"].lower()), ("", row["subfamily"], row["genus"])
        records.append(Record(label, row["name"], *codes, row["family"], groups, *numbers))
    if problems:
        raise UrspracheError(f"{name}, {listing(problems)}.")
    # Each family is spelt as most of its rows have it.
    spellings = Counter(sorted(record.family for record in records)).most_common()
    usual = {fold(family): family for family, _ in reversed(spellings)}
    return [with_family(record, usual[fold(record.family)]) for record in records]


def with_family(record: Record, family: str) -> Record:
    """Put a language in another family."""
    return record._replace(family=family, groups=(family, *record.groups[1:]))


def is_known(cell: str, role: str) -> bool:
    """Tell whether a cell says anything. Any label does, ``nan`` and ``unk`` are ISO codes, and ``Na`` a language."""
    if role == "label" or (role in NAMING_ROLES and cell in ("nan", "unk", "Na")):
        return bool(cell)
    return cell.casefold() not in MISSING and cell != "NULL"


def _number(cell: str, role: str) -> float:
    """Read years, or degrees that may have minutes, seconds and a point of the compass. Anything else is NaN."""
    text = cell.replace("−", "-").replace("–", "-").removeprefix("'")
    if role == "years_ago" and _THOUSANDS.fullmatch(text) and not text.endswith(".000", 3):
        text = re.sub(r"\D", "", text)
    text = text.replace(",", ".")
    with suppress(ValueError):
        return float(text)
    if role == "years_ago" or not (match := _DEGREES.fullmatch(text.upper())):
        return math.nan
    size = sum(float(part or 0) / 60**power for power, part in enumerate(match.groups()[1:4]))
    return -size if {match[1], match[5]} & {"S", "W", "-"} else size
