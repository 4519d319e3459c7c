"""Giving each row at most one tip, and each tip at most one row."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import Languages
from ursprache.core.words import fold, listing
from ursprache.formats.dataset import Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import are_iso_codes

# Rivals beyond this many pairs are paired by the alphabet.
_MAX_COMPARISONS = 2_500


@dataclass
class Matches:
    """The result of matching.

    Attributes:
        row: The row of each tip, or -1.
        how: What each matched row was found by.
        row_rival: For a row that fits a tip which another row took, that tip.
        tip_rival: For a tip that fits a row which took another tip, that row.
    """

    row: Ints
    how: dict[int, str]
    row_rival: dict[int, int]
    tip_rival: dict[int, int]


def match(rows: Languages, values: Ints, tips: Languages, usable: Bools, dataset: Dataset) -> Matches:
    """Match by label, then by Glottocode, then by the language of a dialect, and last by name.

    In users' own data, labels that differ only in case, accents, spaces or signs count as the same, if no
    other label does. Among rivals for a Glottocode the row with the most ``values`` wins, then a tip that
    is no dialect, then the most similar names, then the first by the alphabet. Only ``usable`` tips take part.
    """
    glottolog, is_database = dataset.glottolog, dataset.is_database
    matches = Matches(np.full(len(tips), -1), {}, {}, {})

    def language(languages: Languages, index: int) -> str:
        code = languages.glottocode[index]
        return glottolog.language_of.get(code, code)

    def name(languages: Languages, index: int) -> str:
        return fold(languages.name[index])

    def rank(row: int, tip: int) -> tuple[float, ...]:
        names = fold(rows.name[row]), fold(tips.label[tip])
        is_dialect = language(tips, tip) != tips.glottocode[tip]
        return -values[row], is_dialect, -difflib.SequenceMatcher(None, *names).ratio(), row, tip

    def agree(row: int, tip: int) -> bool:
        # Across families, the same name is a coincidence.
        tops = {*rows.lineage[row][:1], *tips.lineage[tip][:1]}
        return len(tops) < 2

    def match_by(how: str, key: Callable[[Languages, int], str], *, is_loose: bool = False) -> None:
        is_settled = len(matches.how) in (len(rows), usable.sum())
        if is_settled and (is_loose or not matches.how):
            return
        for some_rows, some_tips in _groups(rows, tips, usable, key):
            free_rows = [row for row in some_rows if row not in matches.how]
            free_tips = [tip for tip in some_tips if matches.row[tip] < 0]
            pairs = list(zip(free_rows, free_tips, strict=False))
            if len(free_rows) * len(free_tips) > 1:
                if is_loose:
                    continue
                if len(free_rows) * len(free_tips) <= _MAX_COMPARISONS:
                    pairs = [(row, tip) for row in free_rows for tip in free_tips]
                pairs.sort(key=lambda pair: rank(*pair))
            for row, tip in pairs:
                if row not in matches.how and matches.row[tip] < 0 and (how != "name" or agree(row, tip)):
                    matches.row[tip], matches.how[row] = row, how
            if not is_loose:
                matches.row_rival |= dict.fromkeys(some_rows, some_tips[0])
                matches.tip_rival |= dict.fromkeys(some_tips, some_rows[0])

    if not (is_database and _are_other_codes(rows, tips, glottolog)):
        match_by("label", lambda languages, index: languages.label[index])
    if not is_database:
        match_by("label", lambda languages, index: fold(languages.label[index]), is_loose=True)
    match_by("Glottocode", lambda languages, index: languages.glottocode[index])
    match_by("language of a dialect", language)
    match_by("name", name, is_loose=True)
    return matches


def near_names(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Find the known name nearest to each name, where one is near.

    Only a name's neighbours in the alphabet, read forwards and backwards, are tried, so that the time is
    nearly linear. A slip at one end of a name leaves the other end in place.
    """
    spelling = {fold(name): name for name in known}
    orders = {step: np.array(sorted(key[::step] for key in spelling), dtype=object) for step in (1, -1)}
    near, reach = {}, 8 if len(names) <= 500 else 1
    for name in names if spelling else ():
        folded = fold(name)
        places = {step: int(order.searchsorted(folded[::step])) for step, order in orders.items()}
        spans = {step: slice(max(at - reach, 0), at + reach) for step, at in places.items()}
        tried = {key[::step] for step, span in spans.items() for key in orders[step][span]}
        if best := difflib.get_close_matches(folded, sorted(tried), n=1, cutoff=0.75):
            near[name] = spelling[best[0]]
    return near


def no_match(dataset: Dataset, rows: Languages, tips: Languages, origin: str) -> UrspracheError:
    """Make the error for a tree that shares no language with the data."""
    message = (
        f"No tip of {origin} matches a chosen language, by label, Glottocode, ISO code or name. "
        f"Tips: {listing(tips.name)}. Languages: {listing(rows.name)}."
    )
    if pairs := [f"{tip} and {row}" for tip, row in near_names(tips.label[:200], rows.label).items()]:
        message += f" Nearly the same: {listing(pairs, 3)}."
    if dataset.language_column and not dataset.is_database:
        message += (
            f" The languages were read from the column {dataset.language_column!r}: "
            "if another holds the tips, title it 'language'."
        )
    if not any(tips.glottocode):
        message += (
            " A taxa.csv beside the trees, with the columns taxon and glottocode, gives tips their codes."
        )
    return UrspracheError(message)


def _groups(
    rows: Languages, tips: Languages, usable: Bools, key: Callable[[Languages, int], str]
) -> list[tuple[list[int], list[int]]]:
    """Return the rows and the tips of each key that both have."""
    groups: dict[str, tuple[list[int], list[int]]] = {}
    for tip in np.flatnonzero(usable).tolist():
        groups.setdefault(key(tips, tip), ([], []))[1].append(tip)
    groups.pop("", None)
    for row in range(len(rows)):
        if group := groups.get(key(rows, row)):
            group[0].append(row)
    return [group for group in groups.values() if group[0]]


def _are_other_codes(rows: Languages, tips: Languages, glottolog: Glottolog) -> bool:
    """Tell whether the tips are ISO codes, which WALS's own codes of three letters resemble by chance."""
    as_iso = sum(bool(glottolog.code_of_iso(label)) for label in tips.label)
    return are_iso_codes(tips.label, glottolog) and as_iso > len(set(rows.label).intersection(tips.label))
