"""The works that reports cite, from references.bib, and those that datasets ask for."""

import functools
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from ursprache.core.study import Citation
from ursprache.core.words import fold

_VENUE = ("journal", "booktitle", "howpublished", "volume", "address")
_CREATIVE_COMMONS = re.compile(r"https?://creativecommons\.org/licenses/([a-z-]+)/([\d.]+)/?")


def reference(key: str) -> Citation:
    """Return the work that has this key in references.bib."""
    entry = _entries()[key]
    ((role, people),) = entry.persons.items()
    names = list(map(str, people))
    fields = {role: " and ".join(names), **entry.fields}
    licence = fields.pop("license", "")
    if names[-1] == "others":
        authors = f"{', '.join(names[:-1])} et al."
    else:
        authors = " & ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    venue = " ".join(fields[name] for name in _VENUE if name in fields)
    place = ": ".join([venue, *(fields[name] for name in ("pages", "publisher") if name in fields)])
    editors = " (eds.)" if role == "editor" else ""
    doi = f" doi:{fields['doi']}" if "doi" in fields else ""
    year, title = fields["year"].removesuffix("."), fields["title"].strip("{}")
    text = f"{authors}{editors} {year}. {title}. {place.replace('--', '–')}.{doi}"
    return Citation(key, text, _bibtex_entry(entry.type, key, fields), licence)


def cite_dataset(name: str, text: str, licence: str = "") -> Citation:
    """Credit a dataset by the reference that it gives. A work of references.bib is cited as it stands there."""
    if terms := _CREATIVE_COMMONS.fullmatch(licence):
        licence = f"CC {terms[1].upper()} {terms[2]}"
    for key, entry in _entries().items():
        if fold(entry.fields["title"]) in fold(text) and (entry.fields["year"] in text or "in press" in text):
            return reference(key)._replace(licence=licence)
    key = fold(name).encode("ascii", "ignore").decode() or "data"
    note = "".join(f"\\{sign}" if sign in "&%$#_" else sign for sign in text if sign not in "{}\\")
    return Citation(key, text, _bibtex_entry("misc", key, {"note": note}), licence)


def _bibtex_entry(kind: str, key: str, fields: Mapping[str, str]) -> str:
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@{kind}{{{key},\n{lines}\n}}"


@functools.cache
def _entries() -> Mapping[str, Any]:
    from simplepybtex.database import parse_string  # type: ignore[import-untyped]

    text = (files("ursprache.formats") / "references.bib").read_text(encoding="utf-8")
    return dict(parse_string(text, "bibtex").entries)


GLOTTOLOG = reference("glottolog")
