"""Telling which columns of a table describe its languages, and which hold traits."""

import re
from collections.abc import Sequence

from ursprache.core.words import fold
from ursprache.formats.tables.cells import MISSING

# The folded titles of the columns that are no traits. Of several for one role, the earliest counts.
ROLES = {
    "label": (
        *("language", "languages", "languageid", "taxon", "taxa", "tip", "tiplabel", "label", "lang"),
        *("doculect", "variety", "id"),
    ),
    "name": ("name", "languagename"),
    "glottocode": ("glottocode", "glottocodes", "glottologcode", "glottologid", "glottolog", "glotto"),
    "iso": ("iso", "iso6393", "iso639p3code", "isocode", "iso6393code", "iso3", "iso639"),
    "family": ("family", "languagefamily", "familyname"),
    "subfamily": ("subfamily",),
    "genus": ("genus",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long", "lng"),
    "years_ago": ("yearsago",),
}
NAMING_ROLES = ("label", "name", "glottocode", "iso")
NAMING_TITLES = frozenset(title for role in NAMING_ROLES for title in ROLES[role])
# Columns with these titles are traits only if they are asked for, or, for places, if the table has no other.
PLACES = frozenset({"macroarea", "area", "country"})
REMARKS = PLACES.union(
    ("note", "notes", "comment", "comments", "remark", "remarks", "source", "sources", "reference"),
    ("references", "description", "walscode", "lid", "index", "no", "nr", "unnamed0", "#"),
    *ROLES.values(),
)
_UNITS = re.compile(r" ?\(.*\)$")
_GLOTTOCODE = re.compile(r"[a-z][a-z0-9]{3}\d{4}", re.IGNORECASE)
_OF_A_GROUP = re.compile("family|parent|group|clade|genus")
_NUMBER = re.compile(r"-?[\d.,]+")


def find_roles(header: Sequence[str]) -> dict[str, int]:
    """Find the position of each column that is no trait, by its title."""
    titles = [fold(_UNITS.sub("", title)) for title in header]
    roles = {}
    for role, known in ROLES.items():
        if title := next((title for title in known if title in titles), None):
            roles[role] = titles.index(title)
    return roles


def settle_roles(header: Sequence[str], rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """Find the roles by the titles, and by the cells where the titles leave them open or mislead."""
    roles, titles = find_roles(header), list(map(fold, header))

    def values(position: int) -> list[str]:
        return [cells[position] for cells in rows if cells[position].casefold() not in MISSING]

    def holds(pattern: re.Pattern[str], position: int) -> bool:
        cells = values(position)
        return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)

    def could_label(position: int) -> bool:
        return len(set(values(position))) > 0.9 * len(rows) and not holds(_NUMBER, position)

    if "label" in roles and titles[roles["label"]] == "id" and holds(_NUMBER, roles["label"]):
        del roles["label"]
    if not {"latitude", "longitude"} <= roles.keys():
        # A trait may be called "long" or "lat".
        roles = {role: at for role, at in roles.items() if titles[at] not in ("lat", "lon", "long", "lng")}
    free = [at for at in range(len(header)) if at not in roles.values() and any(cells[at] for cells in rows)]
    if roles.keys().isdisjoint(NAMING_ROLES):
        # Row numbers label the languages only if the one other column is needed as the trait.
        is_numbered = len(free) == 2 and holds(_NUMBER, free[0])
        candidates = (at for at in free if titles[at] not in REMARKS and could_label(at) and not is_numbered)
        roles["label"] = next(candidates, min(free, default=0))
    if "glottocode" not in roles:
        others = (at for at in free if at != roles.get("label") and not _OF_A_GROUP.search(titles[at]))
        if coded := [at for at in others if holds(_GLOTTOCODE, at)]:
            roles["glottocode"] = coded[0]
    return roles
