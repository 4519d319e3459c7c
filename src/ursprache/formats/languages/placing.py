"""Giving languages their place in the classification and on the map."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.languages import Languages
from ursprache.core.words import listing
from ursprache.formats.languages.glottolog import UNPLACED, Glottolog, Languoid
from ursprache.formats.languages.history import usual_years_ago

_THREE_LETTERS = re.compile(r"[a-z]{3}|[A-Z]{3}")
_NO_FAMILY = re.compile(r"\b(isolate[sd]?|unclassified)\b|^none$", re.IGNORECASE)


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

    @property
    def point(self) -> tuple[float, float]:
        """The latitude and the longitude."""
        return self.latitude, self.longitude


def means_no_family(family: str) -> bool:
    """Tell whether a cell such as ``Isolate (Japan)`` says that a language has no known relatives."""
    return _NO_FAMILY.search(family.replace("_", " ")) is not None


def are_iso_codes(labels: Iterable[str], glottolog: Glottolog) -> bool:
    """Tell whether the labels of three letters are ISO codes. Half of all such strings are one by chance."""
    short = [label.lower() for label in labels if _THREE_LETTERS.fullmatch(label)]
    strangers = sum(not glottolog.code_of_iso(label) for label in short)
    return len(short) > strangers and strangers <= max(1, 0.15 * len(short))


def identify(records: Sequence[Record], glottolog: Glottolog) -> list[Record]:
    """Fill in each missing Glottocode from the ISO code, the label or the name."""
    pairs = zip(records, _look_up(records, glottolog), strict=True)
    return [record._replace(glottocode=code or record.glottocode) for record, (code, _) in pairs]


def namesake_notes(records: Sequence[Record], glottolog: Glottolog) -> list[str]:
    """Name the languages whose family rests on a name that others share, and those that it left open."""
    looked_up = list(_look_up(records, glottolog))
    families = [glottolog.languoids[code].family if code else "" for code, _ in looked_up]
    sizes = Counter(families)
    # Authors mix abbreviations of their own with ISO codes, and half of those are some other language's code.
    main_family = next(
        (family for family, size in sizes.items() if size > 0.7 * len(records) and sizes[""]), ""
    )
    doubtful, unsettled = [], []
    for record, (code, name), family in zip(records, looked_up, families, strict=True):
        shown = record.name or record.label
        if code and record.family not in glottolog.languoids[code].lineage:
            by_label = not (record.glottocode or record.iso) and _THREE_LETTERS.fullmatch(record.label)
            is_stray = by_label and main_family and family != main_family
            if is_stray or (name and glottolog.is_doubtful(name, code, record.point)):
                doubtful.append(f"{shown} ({family})")
        elif not (code or record.family) and name and len(options := glottolog.families_called(name)) > 1:
            unsettled.append(f"{shown} ({' or '.join(options)})")
    notes = []
    if doubtful:
        # All are named, since one language in a wrong family changes that family's ancestor.
        notes.append(
            f"Found in Glottolog by a name that other languages may share: {', '.join(doubtful)}. "
            "If a family is wrong, add a glottocode or family column."
        )
    if unsettled:
        notes.append(
            f"Several languages have each of these names: {listing(unsettled, 20)}. "
            "Say which is meant by a glottocode or family column, or by coordinates."
        )
    return notes


def place(records: Sequence[Record], glottolog: Glottolog) -> Languages:
    """Complete the records from Glottolog. A language that nothing places has an empty family."""
    languoids = [glottolog.languoids.get(record.glottocode) for record in records]
    lineages = [languoid.lineage if languoid else None for languoid in languoids]
    shared = _lineages_of_groups(records, lineages)
    names, families, paths, numbers = [], [], [], []
    for record, languoid, lineage in zip(records, languoids, lineages, strict=True):
        name, family = record.name or record.label, ""
        if languoid:
            family = languoid.family
            codes = (record.label.lower(), glottolog.code_of_iso(record.label))
            if not record.name and (languoid.code in codes or record.iso == record.label.lower()):
                name = languoid.name
        if any(record.groups) and (lineage is None or (lineage and lineage[0] in UNPLACED)):
            lineage = _place_by_groups(record.groups, shared) or lineage
            family = lineage[0] if lineage else family
        if record.family:
            family = name if means_no_family(record.family) else record.family
        names.append(name)
        families.append("other" if record.groups[0] == "other" else family)
        paths.append(lineage or ())
        usual = usual_years_ago(record.glottocode, glottolog)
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
    lowest, highest = min(lineages, default=()), max(lineages, default=())
    # What the first and the last in the alphabet share, all between them share too.
    return lowest[: next((i for i, clade in enumerate(lowest) if clade != highest[i]), len(lowest))]


def _look_up(records: Sequence[Record], glottolog: Glottolog) -> Iterator[tuple[str, str]]:
    """Yield each record's Glottocode or nothing, and the name that was looked up if no code settled it."""
    labels_are_iso = are_iso_codes((record.label for record in records), glottolog)
    for record in records:
        label, name = record.label, ""
        is_short = _THREE_LETTERS.fullmatch(label)
        code = (
            (record.glottocode if record.glottocode in glottolog.languoids else "")
            or glottolog.code_of_iso(record.iso)
            or glottolog.code_in(label)
            or (glottolog.code_of_iso(label.lower()) if is_short and labels_are_iso else "")
        )
        for candidate in (record.name, label if len(label) > 2 and not is_short else ""):
            if candidate and not code:
                name, code = candidate, glottolog.code_of_name(candidate, record.family, record.point)
        yield code, name


def _point(record: Record, languoid: Languoid | None) -> tuple[float, float]:
    """Return the record's coordinates if it has both, and else Glottolog's."""
    if not math.isnan(sum(record.point)):
        return record.point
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
    if means_no_family(groups[0]):
        return ()
    depth = next((depth for depth in (3, 2, 1) if groups[depth - 1] and groups[:depth] in shared), 0)
    return tuple(dict.fromkeys((*shared.get(groups[:depth], ()), *filter(None, groups[depth:]))))
