"""References as text and as BibTeX, and those of the embedded data."""

import re

from ursprache.core.study import Citation
from ursprache.core.words import fold

_REFERENCE = re.compile(
    r"(?P<names>.+?)(?P<edited> \(eds?\.\))? (?P<year>\d{4}|n\.d)\.? (?P<title>.+?)\. (?P<rest>.+)"
)
_RUN_TOGETHER = re.compile(r"([^,]+?) ((?:[A-Z][- ]*)+)\.?")
"""A name such as ``Gray RD``."""


def cite(key: str, text: str) -> Citation:
    """Credit a work by its reference. One of the form "Names Year. Title. Rest" gets BibTeX's fields for those."""
    kind, fields = "misc", {"note": _escaped(text)}
    if (parts := _REFERENCE.fullmatch(text)) and (names := _names(parts["names"])):
        kind, role, place = (
            ("book", "editor", "publisher") if parts["edited"] else ("misc", "author", "howpublished")
        )
        fields = {
            role: _escaped(" and ".join(names)),
            "year": parts["year"].replace("n.d", "n.d."),
            "title": f"{{{_escaped(parts['title'])}}}",
            place: _escaped(parts["rest"].rstrip(".")),
        }
    key = fold(key).encode("ascii", "ignore").decode() or "data"
    return Citation(key, text, bibtex_entry(kind, key, fields))


def bibtex_entry(kind: str, key: str, fields: dict[str, str]) -> str:
    """Lay out an entry, without its empty fields."""
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}\n}}"


def _names(text: str) -> list[str]:
    """Split a list of people into "Surname, Given names", or return nothing if its style is unknown."""
    text, others = text.removesuffix(" et al."), ["others"] * text.endswith(" et al.")
    terse = [_RUN_TOGETHER.fullmatch(name) for name in re.split(r",? & |, ", text)]
    if all(terse):
        return [f"{name[1]}, {_initials(name[2])}" for name in terse if name] + others
    names = re.split(r",? & | and |(?<=\.), ", re.sub(r"(?<=\w\w)\.$", "", text))
    return names + others if all(name.count(",") == 1 for name in names) else []


def _initials(letters: str) -> str:
    return re.sub(r"([A-Z])", r"\1. ", letters.replace(" ", "")).replace(" -", "-").strip()


def _escaped(text: str) -> str:
    return "".join(f"\\{sign}" if sign in "&%$#_" else sign for sign in text if sign not in "{}\\")


URIEL = cite(
    "urielplus",
    "Khan, A., Shipton, M., Anugraha, D., Duan, K., Hoang, P. H., Khiu, E., Doğruöz, A. S. & Lee, E.-S. A. "
    "2025. URIEL+: Enhancing Linguistic Inclusion and Usability in a Typological and Multilingual Knowledge "
    "Base. Proceedings of COLING 2025.",
)
WALS = cite(
    "wals",
    "Dryer, M. S. & Haspelmath, M. (eds.) 2013. The World Atlas of Language Structures Online. Leipzig: "
    "Max Planck Institute for Evolutionary Anthropology.",
)
GRAMBANK = cite(
    "grambank",
    "Skirgård, H. et al. 2023. Grambank reveals the importance of genealogical constraints on linguistic "
    "diversity and highlights the impact of language loss. Science Advances 9(16).",
)
GLOTTOLOG = cite(
    "glottolog",
    "Hammarström, H., Forkel, R., Haspelmath, M. & Bank, S. n.d. Glottolog. Leipzig: Max Planck Institute for "
    "Evolutionary Anthropology.",
)
