"""Creoles, pidgins and mixed languages, which are no ordinary daughters of their lexifiers."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ursprache.core.arrays import Bools
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Fate
from ursprache.core.words import counted, listing
from ursprache.formats.dataset import Dataset
from ursprache.formats.languages.history import contact_origins

CREOLE = "a creole, pidgin or mixed language"
MOST_CREOLES = 0.75
"""Beyond this share of the chosen languages, the others are no sample of their families either."""

_TELLING_NAME = re.compile("creole|pidgin|kriol|mixed language", re.IGNORECASE)


def are_creoles(dataset: Dataset) -> Bools:
    """Find the contact languages: those of the shipped table, and those whose name or group says so."""
    languages = dataset.languages
    rows = zip(languages.name, languages.family, languages.lineage, dataset.groups, strict=True)
    texts = ("; ".join((name, family, *lineage[:1], *groups)) for name, family, lineage, groups in rows)
    pairs = zip(contact_origins(languages), texts, strict=True)
    return np.array([bool(origin or _TELLING_NAME.search(text)) for origin, text in pairs], dtype=bool)


def creole_notes(dataset: Dataset, is_creole: Bools, is_chosen: Bools, *, are_included: bool) -> list[str]:
    """Name the included contact languages. Refuse to leave them out if nearly all the chosen ones are such."""
    names = [dataset.languages.name[row] for row in np.flatnonzero(is_creole & is_chosen)]
    if len(names) <= MOST_CREOLES * is_chosen.sum():
        return [f"Included {_listed(names)}."] if names and are_included else []
    cause = (
        f"Of the {is_chosen.sum():,} chosen languages of {dataset.name}, {len(names):,} are creoles, pidgins or "
        "mixed languages. They did not arise by ordinary descent, so they tell little about the ancestors of "
        "their lexifiers, or about rates of change."
    )
    if are_included:
        return [f"Caution: {cause}"]
    raise UrspracheError(
        f"{cause} --include-creoles uses them all the same, and --exclude creoles uses only the others."
    )


def left_out_notes(fates: Iterable[Fate]) -> list[str]:
    """Name the contact languages among these fates."""
    names = [fate.name for fate in fates if fate.reason == CREOLE]
    return [f"Left out {_listed(names)}. --include-creoles uses them."] if names else []


def _listed(names: Sequence[str]) -> str:
    kind = counted(len(names), CREOLE.removeprefix("a "), "creoles, pidgins and mixed languages")
    return f"{kind}: {listing(sorted(names), 40)}"
