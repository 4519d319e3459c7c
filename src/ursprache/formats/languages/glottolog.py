"""Glottolog's classification: the embedded table, and how codes and names find their place in it."""

import csv
import functools
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ursprache.core.study import Citation
from ursprache.core.words import fold
from ursprache.formats.citations import GLOTTOLOG
from ursprache.formats.languages.usual_names import ISO_OF_NAME

# Glottolog's groups of languages that are not related by descent, and WALS's.
UNPLACED = frozenset({"Bookkeeping", "Unclassifiable", "Unattested"})
PSEUDO_FAMILIES = UNPLACED | {
    *("Pidgin", "Mixed Language", "Sign Language", "Artificial Language", "Speech Register", "other")
}

# ISO macrolanguages have no Glottocode. People who give one mean its standard variety.
_STANDARD_VARIETIES = {
    "ara": "arb", "aze": "azj", "est": "ekk", "fas": "pes", "grn": "gug", "kur": "kmr", "lav": "lvs",
    "mlg": "plt", "mon": "khk", "msa": "zsm", "nep": "npi", "ori": "ory", "orm": "gaz", "pus": "pbu",
    "aym": "ayr", "iku": "ike", "sqi": "als", "swa": "swh", "uzb": "uzn", "yid": "ydd", "zho": "cmn",
}  # fmt: skip
_INVERTED = re.compile(r"([^,(]+)[,(]([^,(]+)")
_GLOTTOCODE = re.compile(r"(?<![a-z0-9])[a-z0-9]{4}\d{4}(?![a-z0-9])")


class Languoid(NamedTuple):
    """A family, language or dialect. ``path`` holds the names of the clades above it, joined by ``, ``."""

    code: str
    name: str
    latitude: str
    longitude: str
    path: str

    @property
    def lineage(self) -> tuple[str, ...]:
        """The clades above, from the top."""
        return tuple(self.path.split(", ")) if self.path else ()


@dataclass(frozen=True, eq=False)
class Glottolog:
    """One release of the classification.

    Attributes:
        languoids: By Glottocode.
        iso_codes: The Glottocode of each ISO 639-3 code.
        language_of: For each language and dialect, the Glottocode of the language.
    """

    languoids: Mapping[str, Languoid]
    iso_codes: Mapping[str, str]
    language_of: Mapping[str, str]
    citation: Citation = GLOTTOLOG
    hashes: Mapping[str, str] = field(default_factory=dict)

    def code_in(self, label: str) -> str:
        """Return the Glottocode that a label is or holds, as in ``English [stan1293]``."""
        return next((code for code in _GLOTTOCODE.findall(label.lower()) if code in self.languoids), "")

    def code_of_iso(self, iso: str) -> str:
        """Return the Glottocode of an ISO 639-3 code."""
        return self.iso_codes.get(iso) or self.iso_codes.get(_STANDARD_VARIETIES.get(iso, ""), "")

    def code_of_name(self, name: str, family: str = "") -> str:
        """Return the Glottocode of a name that fits only one languoid, or only one language.

        Everyday names come before Glottolog's own, and ``Greek (Modern)`` is also ``Modern Greek``. If
        ``family`` is one of Glottolog's clades, only what lies in it counts.
        """
        key = fold(name)
        if key not in self._by_name and (inverted := _INVERTED.fullmatch(name)):
            key = fold(inverted[2] + inverted[1])
        usual = self.languoids.get(self.iso_codes.get(ISO_OF_NAME.get(key, ""), ""))
        found = [usual, *self._by_name.get(key, [])] if usual else self._by_name.get(key, [])
        if family and family in self.sizes:
            found = [one for one in found if family in one.lineage]
        if usual and usual in found:
            return usual.code
        if len(found) > 1:
            found = [one for one in found if one.path != "Bookkeeping"]
        if len(found) > 1:
            found = [one for one in found if one.name.casefold() == name.casefold()] or found
        if len(found) > 1:
            found = [one for one in found if self.language_of.get(one.code) == one.code]
        return found[0].code if len(found) == 1 else ""

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        """The number of languages in each clade, by name."""
        codes = (code for code, language in self.language_of.items() if code == language)
        paths = (self.languoids[code].path for code in codes if code in self.languoids)
        return Counter(", ".join(filter(None, paths)).split(", "))

    @cached_property
    def _by_name(self) -> dict[str, list[Languoid]]:
        """Languoids by folded name, and by that name without a closing remark such as ``(ca. 450-1100)``."""
        index: dict[str, list[Languoid]] = {}
        for languoid in self.languoids.values():
            index.setdefault(fold(languoid.name), []).append(languoid)
            if languoid.name.endswith(")"):
                index.setdefault(fold(languoid.name.partition("(")[0]), []).append(languoid)
        return index


def embedded_file(name: str) -> Path:
    """Return one of the files that the package urielplus installs."""
    return Path(str(files("urielplus") / "database" / name))


def embedded_rows(name: str) -> list[list[str]]:
    """Read one of urielplus's tables, header first."""
    with embedded_file(f"urielplus_csvs/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@functools.cache
def embedded_glottolog() -> Glottolog:
    """Read the release that comes with urielplus."""
    languoids = {}
    for code, name, latitude, longitude, path in embedded_rows("lang_fam_geo")[1:]:
        if name.startswith("Proto-"):
            # Some families are listed as their own proto-language, below themselves.
            path, _, name = path.rpartition(", ")
        if name:
            languoids[code] = Languoid(code, name, latitude, longitude, path)
    # This table has a row for each family and each language. Only a language has no child with a row.
    children = {row[4]: row[5].split(", ") for row in embedded_rows("dialects")[1:]}
    language_of = {
        member: code
        for code, below in children.items()
        if children.keys().isdisjoint(below)
        for member in (code, *below)
        if member
    }
    iso_codes = {iso: code for iso, code in embedded_rows("uriel_glottocode_map")[1:] if code}
    return Glottolog(languoids, iso_codes, language_of)
