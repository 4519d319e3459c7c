"""Glottolog's classification: the embedded table, and how codes and names find their place in it."""

import csv
import functools
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ursprache.core.languages import sphere_points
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
# The embedded table mixes releases, so that some paths start with an older or a later name of their family.
_RENAMED = {
    "Matacoan": "Mataguayan", "Maybrat-Karon": "Maybratic", "Tegem, Lafofa": "Lafofa",
    "South Bird's Head, Nuclear South Bird's Head, Kaburic": "South Bird's Head Family",
    "South Bird's Head": "South Bird's Head Family", "Lower Sepik-Ramu, Lower Sepik": "Lower Sepik",
}  # fmt: skip
_OLD_START = re.compile(rf"^({'|'.join(_RENAMED)})(?=,|$)")
# A row's coordinates confirm a language that is close to them, and speak against one that is far.
_CLOSE_KM, _FAR_KM = 300, 1000
# A name whose qualifier comes last: "Greek (Modern)", "Greek, Modern", "Greek_Modern" or "GreekModern".
_INVERTED = re.compile(r"([^,(]+(?=[,(])|[^_]+?[a-z](?=_?[A-Z]))[,(_]?([^,(]+)")
_GLOTTOCODE = re.compile(r"(?<![a-z0-9])[a-z0-9]{4}\d{4}(?![a-z0-9])")
_BETWEEN_WORDS = re.compile(r"[ ()/-]+")

Point = tuple[float, float]
NOWHERE = (math.nan, math.nan)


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

    @property
    def family(self) -> str:
        """The top-level family, which for an isolate is its own name."""
        return self.path.partition(", ")[0] or self.name

    def distance(self, point: Point) -> float:
        """Kilometres along the globe to a latitude and longitude. NaN if either place is unknown."""
        places = np.array([point, (self.latitude or "nan", self.longitude or "nan")], dtype=float)
        here, there = sphere_points(*places.T)
        return float(6371 * np.arccos(np.clip(here @ there, -1, 1)))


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

    def knows(self, label: str) -> bool:
        """Tell whether a label holds a Glottocode, or is a name that is unlikely to be Glottolog's by chance."""
        named = self._named(label)
        return bool(self.code_in(label)) or not all(self._may_be_chance(label, other) for other in named)

    def code_of_name(self, name: str, family: str = "", point: Point = NOWHERE) -> str:
        """Return the Glottocode that a name means, or nothing if it fits none or several.

        If ``family`` is one of Glottolog's clades, only what lies in it counts, and else what is near ``point``.
        Then the everyday meaning of the name wins, then anything over a dialect, then the exact spelling, and
        then a language over a group.
        """
        if not (named := self._named(name)):
            return ""
        if family and family in self.sizes:
            named = [languoid for languoid in named if family in languoid.lineage]
        elif not math.isnan(sum(point)):
            named = self._near(name, named, point)
        ranks = [
            (
                languoid.code == self._usual_code(name),
                languoid.path != "Bookkeeping",
                not self._is_dialect(languoid),
                languoid.name.casefold() == name.casefold(),
                self._is_language(languoid),
            )
            for languoid in named
        ]
        return named[ranks.index(max(ranks))].code if ranks and ranks.count(max(ranks)) == 1 else ""

    def is_doubtful(self, name: str, code: str, point: Point) -> bool:
        """Tell whether a name may well mean a language of another family than the one found for it."""
        languoid = self.languoids[code]
        rivals = self._rivals(name, languoid)
        if languoid.distance(point) > _FAR_KM or languoid not in self._named(name):
            return True
        if languoid.distance(point) < _CLOSE_KM:
            return any(rival.distance(point) < _CLOSE_KM for rival in rivals)
        return code != self._usual_code(name) and (bool(rivals) or self._may_be_chance(name, languoid))

    def families_called(self, name: str) -> list[str]:
        """Return the families in which something has this name."""
        return sorted({languoid.family for languoid in self._named(name)})

    def _named(self, name: str) -> list[Languoid]:
        """Find what has a name, its everyday meaning first. ``Greek (Modern)`` is also ``Modern Greek``."""
        if fold(name) not in self._by_name and (inverted := _INVERTED.fullmatch(name)):
            name = inverted[2] + inverted[1]
        named = self._by_name.get(fold(name), [])
        usual = self.languoids.get(self._usual_code(name))
        return list(dict.fromkeys([usual, *named])) if usual else named

    def _near(self, name: str, named: list[Languoid], point: Point) -> list[Languoid]:
        """Keep the namesake nearest to a point, or failing that the nearest rival."""
        for candidates in (named, self._rivals(name, named[0])):
            if near := [languoid for languoid in candidates if languoid.distance(point) < _FAR_KM]:
                near.sort(key=lambda languoid: languoid.distance(point))
                # A language goes before a dialect or a group of its own family that is a little nearer.
                relatives = [other for other in near if other.family == near[0].family]
                return [max(relatives, key=self._is_language)]
        # Spanish may be spoken anywhere, but a short name far from home is another language's.
        far = {languoid for languoid in named if languoid.distance(point) > _FAR_KM}
        return [other for other in named if not (other in far and self._may_be_chance(name, other))]

    def _rivals(self, name: str, languoid: Languoid) -> list[Languoid]:
        """Find what else has the name, in other families. ``Central Bai`` is a rival of ``Bai``."""
        others = (*self._named(name), *self._by_word.get(fold(name), ()))
        return [other for other in others if other.family not in {languoid.family, *PSEUDO_FAMILIES}]

    def _may_be_chance(self, name: str, languoid: Languoid) -> bool:
        """Short names recur across the world, and so do the names of villages that dialects bear."""
        return len(fold(name)) <= 4 or (self._is_dialect(languoid) and " " not in languoid.name)

    def _is_dialect(self, languoid: Languoid) -> bool:
        return self.language_of.get(languoid.code, languoid.code) != languoid.code

    def _is_language(self, languoid: Languoid) -> bool:
        return self.language_of.get(languoid.code) == languoid.code

    def _usual_code(self, name: str) -> str:
        return self.iso_codes.get(ISO_OF_NAME.get(fold(name), ""), "")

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

    @cached_property
    def _by_word(self) -> dict[str, list[Languoid]]:
        """Languages and groups by each folded word of a name that has several."""
        index: dict[str, list[Languoid]] = {}
        for languoid in self.languoids.values():
            if not self._is_dialect(languoid) and len(words := _BETWEEN_WORDS.split(languoid.name)) > 1:
                for word in words:
                    index.setdefault(fold(word), []).append(languoid)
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
    for code, name, latitude, longitude, given in embedded_rows("lang_fam_geo")[1:]:
        path = _OLD_START.sub(lambda start: _RENAMED[start[0]], given.strip())
        if name.startswith("Proto-"):
            # Some families are listed as their own proto-language, below themselves.
            path, _, name = path.rpartition(", ")
        if name:
            languoids[code] = Languoid(code, name, latitude, longitude, path)
    # Maybrat is listed as an isolate, and its dialects and its one relative as a family.
    languoids["maib1239"] = languoids["maib1239"]._replace(path="Maybratic")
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
