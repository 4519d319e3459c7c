"""Giving languages their place in the classification and on the map."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.languages import Languages
from ursprache.core.words import fold
from ursprache.formats.languages.ancient import YEARS_AGO
from ursprache.formats.languages.glottolog import UNPLACED, Glottolog, Languoid

_THREE_LETTERS = re.compile(r"[a-z]{3}|[A-Z]{3}")
_NO_FAMILY = frozenset({"isolate", "isolates", "languageisolate", "isolated", "unclassified", "none"})


class Record(NamedTuple):
    """What a source itself says of a language. Unknown text is empty, and an unknown number is NaN.

    ``family`` is the family under which to report it. ``groups`` is the source's own classification as
    (family, subfamily, genus), which places a language that Glottolog does not.
    """

    label: str
    name: str = ""
    glottocode: str = ""
    iso: str = ""
    family: str = ""
    groups: tuple[str, str, str] = ("", "", "")
    latitude: float = math.nan
    longitude: float = math.nan
    years_ago: float = math.nan


def are_iso_codes(labels: Iterable[str], glottolog: Glottolog) -> bool:
    """Tell whether the labels of three letters are ISO codes. Half of all such strings are one by chance."""
    short = [label.lower() for label in labels if _THREE_LETTERS.fullmatch(label)]
    strangers = sum(not glottolog.code_of_iso(label) for label in short)
    return len(short) > strangers and strangers <= max(1, 0.15 * len(short))


def identify(records: Sequence[Record], glottolog: Glottolog) -> list[Record]:
    """Fill in each missing Glottocode from the ISO code, the label or the name."""
    labels_are_iso = are_iso_codes((record.label for record in records), glottolog)

    def code_of(record: Record) -> str:
        label = record.label
        is_short = _THREE_LETTERS.fullmatch(label)
        return (
            glottolog.code_of_iso(record.iso)
            or glottolog.code_in(label)
            or (glottolog.code_of_iso(label.lower()) if is_short and labels_are_iso else "")
            or (glottolog.code_of_name(record.name, record.family) if record.name else "")
            or (glottolog.code_of_name(label, record.family) if len(label) > 2 and not is_short else "")
        )

    known = glottolog.languoids
    return [
        record
        if record.glottocode in known
        else record._replace(glottocode=code_of(record) or record.glottocode)
        for record in records
    ]


def place(records: Sequence[Record], glottolog: Glottolog) -> Languages:
    """Complete the records from Glottolog. A language that nothing places has an empty family."""
    found = [glottolog.languoids.get(record.glottocode) for record in records]
    lineages = [languoid.lineage if languoid else None for languoid in found]
    shared = _lineages_of_groups(records, lineages)
    names, families, paths, numbers = [], [], [], []
    for record, languoid, lineage in zip(records, found, lineages, strict=True):
        is_coded = languoid is not None and record.label.lower() in (languoid.code, record.iso)
        is_coded |= languoid is not None and glottolog.code_of_iso(record.label) == languoid.code
        names.append(record.name or (languoid.name if languoid and is_coded else record.label))
        if any(record.groups) and (lineage is None or (lineage and lineage[0] in UNPLACED)):
            lineage = _place_by_groups(record.groups, shared) or lineage
        family = lineage[0] if lineage else languoid.name if languoid else ""
        if record.family:
            family = names[-1] if fold(record.family) in _NO_FAMILY else record.family
        families.append("other" if record.groups[0] == "other" else family)
        paths.append(lineage or ())
        language = glottolog.language_of.get(record.glottocode, "")
        usual = YEARS_AGO.get(record.glottocode) or YEARS_AGO.get(language, 0)
        years = usual if math.isnan(record.years_ago) else record.years_ago
        numbers.append((*_point(record, languoid), years))
    latitude, longitude, years_ago = np.array(numbers, dtype=float).reshape(-1, 3).T.copy()
    return Languages(
        tuple(record.label for record in records),
        tuple(names),
        tuple(record.glottocode for record in records),
        tuple(families),
        tuple(paths),
        latitude,
        np.where(longitude > 180, longitude - 360, longitude),
        years_ago,
    )


def common_lineage(lineages: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the clades that all the lineages start with."""
    lineages = list(lineages)
    first, last = min(lineages, default=()), max(lineages, default=())
    return first[: next((i for i, clade in enumerate(first) if clade != last[i]), len(first))]


def _point(record: Record, languoid: Languoid | None) -> tuple[float, float]:
    """Return the record's coordinates if it has both, and else Glottolog's."""
    if not math.isnan(record.latitude + record.longitude):
        return record.latitude, record.longitude
    if languoid and languoid.latitude and languoid.longitude:
        return float(languoid.latitude), float(languoid.longitude)
    return math.nan, math.nan


def _lineages_of_groups(
    records: Sequence[Record], lineages: Sequence[tuple[str, ...] | None]
) -> dict[tuple[str, ...], tuple[str, ...]]:
    """For each of the source's own groups, find the smallest clade that holds its classified members.

    The few members that Glottolog puts in another family than most of the group do not count.
    """
    members: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for record, lineage in zip(records, lineages, strict=True):
        if any(record.groups) and lineage and lineage[0] not in UNPLACED:
            for depth in (1, 2, 3):
                members.setdefault(record.groups[:depth], []).append(lineage)
    shared = {}
    for group, paths in members.items():
        top = Counter(sorted(path[0] for path in paths)).most_common(1)[0][0]
        shared[group] = common_lineage(path for path in paths if path[0] == top)
    return shared


def _place_by_groups(
    groups: tuple[str, ...], shared: dict[tuple[str, ...], tuple[str, ...]]
) -> tuple[str, ...]:
    """Place a language with its nearest classified relatives, in its own groups from there on."""
    if fold(groups[0]) in _NO_FAMILY:
        return ()
    depth = next((depth for depth in (3, 2, 1) if groups[depth - 1] and groups[:depth] in shared), 0)
    return tuple(dict.fromkeys((*shared.get(groups[:depth], ()), *filter(None, groups[depth:]))))
