"""When historical languages were spoken, and when contact languages arose. Years count back from 2000."""

import csv
import functools
import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from ursprache.core.languages import Languages
from ursprache.core.words import listing
from ursprache.formats.languages.glottolog import PSEUDO_FAMILIES, Glottolog

_PAST_STAGE = re.compile(
    r"(Old|Ancient|Classical|Biblical|Koine|Medieval|Vedic|Imperial|Epigraphic|Early|Late|Middle)[ _]"
)


class Historical(NamedTuple):
    """A language of the past. ``years_ago`` is 0 if unknown; ``ancestor_of`` names a clade, or is empty."""

    name: str
    years_ago: float
    ancestor_of: str


class Contact(NamedTuple):
    """A contact language, or a clade of them, with its lexifier's Glottocode and the years since they parted."""

    name: str
    lexifier: str
    age: float


def shipped_rows(path: str) -> list[dict[str, str]]:
    """Read a CSV file of this package."""
    return list(csv.DictReader(files("ursprache").joinpath(path).read_text("utf-8").splitlines()))


@functools.cache
def historical_languages() -> Mapping[str, Historical]:
    """Return the languages and dialects of the past, by Glottocode."""
    return {
        row["glottocode"]: Historical(row["name"], float(row["years_ago"] or 0), row["ancestor_of"])
        for row in shipped_rows("formats/languages/historical.csv")
    }


@functools.cache
def contact_languages() -> Mapping[str, Contact]:
    """Return the creoles, pidgins and mixed languages, and the clades of them, by Glottocode."""
    return {
        row["glottocode"]: Contact(row["name"], row["lexifier_glottocode"], float(row["age"]))
        for row in shipped_rows("formats/languages/contact.csv")
    }


def usual_years_ago(code: str, glottolog: Glottolog) -> float:
    """Return the date of a language or dialect, or 0. A dialect without a date has its language's."""
    table = historical_languages()
    entry = table.get(code) or table.get(glottolog.language_of.get(code, ""))
    return entry.years_ago if entry else 0.0


def undated_notes(languages: Languages) -> list[str]:
    """Name the languages of the past that have no date, and so count as spoken today."""
    undated = [
        name
        for name, code, years in zip(languages.name, languages.glottocode, languages.years_ago, strict=True)
        if not years and (code in historical_languages() if code else _PAST_STAGE.match(name))
    ]
    if not undated:
        return []
    return [
        f"These seem to be languages of the past, but have no date and count as spoken today: {listing(undated, 40)}. "
        "A years_ago column dates them, and --exclude leaves them out."
    ]


def contact_origins(languages: Languages) -> list[Contact | None]:
    """Return each language's entry among the contact languages, or that of a clade or language above it."""
    by_code = contact_languages()
    by_name = {contact.name: contact for contact in by_code.values()}
    return [
        by_code.get(code) or next((by_name[clade] for clade in lineage if clade in by_name), None)
        for code, lineage in zip(languages.glottocode, languages.lineage, strict=True)
    ]


def beside_lexifiers(languages: Languages, glottolog: Glottolog) -> Languages:
    """Move pidgins and mixed languages, to which Glottolog gives no family, next to their lexifiers."""
    families, lineages = list(languages.family), list(languages.lineage)
    for row, contact in enumerate(contact_origins(languages)):
        lexifier = glottolog.languoids.get(contact.lexifier) if contact else None
        if lexifier and lineages[row] and lineages[row][0] in PSEUDO_FAMILIES:
            lineages[row] = (*lexifier.lineage, *lineages[row][1:])
        if lexifier and families[row] in PSEUDO_FAMILIES:
            families[row] = lexifier.lineage[0]
    return replace(languages, family=tuple(families), lineage=tuple(lineages))
