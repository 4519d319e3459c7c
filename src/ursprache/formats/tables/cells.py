"""Turning a column of text into a trait."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.errors import UrspracheError
from ursprache.core.limits import MAX_STATES
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.formats.tables.shares import read_shares

WORD_ORDERS = ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV")
MISSING = frozenset({
    "", "?", "??", "???", "(?)", "<?>", "-", "--", "---", "na", "n/a", "n.a", "n.a.", "nan", "<na>", "n/d",
    "n.d", "n.d.", "no data", "missing data", "unknown", "not known", "unk",
    "#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!",
})  # fmt: skip

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}")
# corHMM writes 0&1 for either state. Between words, the sign may as well mean a state "both".
_EITHER = re.compile(r"(\w|\d+)(&(\w|\d+))+")
# NEXUS writes {01} or (01), and programs that convert its matrices leave that as it is.
_BRACKETED = re.compile(r"\{\d([ ,]?\d)+\}|\(0([ ,]?\d)+\)")
_DASHES = frozenset("‐‑‒–—−")


def trait_from_cells(
    key: str,
    name: str,
    rows_of: Mapping[str, Sequence[int]],
    size: int,
    missing: Collection[str] = (),
    declared: Sequence[str] = (),
) -> Trait:
    """Read the values of ``size`` languages from the numbers of those that have each cell.

    ``A|B`` is either state, and so are two cells of one language that disagree. ``A 70%|B 30%`` is both.
    Spellings that differ only in
    case or a final full stop are one state, named by the commonest. The ``declared`` states come first,
    whether or not any language has them, and are taken exactly as they are. ``missing`` replaces the usual
    marks for no value.
    """
    parts = {cell: [cell] if cell in declared else _alternatives(cell) for cell in rows_of}
    shares = read_shares(key, [cell for cell in rows_of if cell not in declared])
    parts |= {cell: [_spelling(state) for state, _ in pairs] for cell, pairs in shares.items()}
    spellings: Counter[str] = Counter()
    for cell, rows in rows_of.items():
        spellings.update(dict.fromkeys(parts[cell], len(rows)))
    blanks = {"", *(_key(_spelling(mark)) for mark in missing)} if missing else _usual_marks(key, spellings)
    names = {_key(state): state for state in declared}
    for spelling in sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling)):
        if _key(spelling) not in blanks:
            names.setdefault(_key(spelling), spelling)
    states = (*declared, *_in_order(set(names.values()).difference(declared)))
    if not states:
        raise UrspracheError(f"No language has a value for {key}.")
    if len(states) > MAX_STATES:
        raise UrspracheError(
            f"{key} has {len(states):,} states ({listing(states, 3)}), and the limit is {MAX_STATES}. "
            "A trait must be categorical: group its values into a few classes."
        )
    allowed, marks = np.zeros((size, len(states)), dtype=bool), {}
    weights = np.zeros((size if shares else 0, len(states)))
    for cell, rows in rows_of.items():
        meant = [part if part in declared else names.get(_key(part)) for part in parts[cell] if part]
        if meant and None not in meant:
            allowed[np.ix_(rows, [states.index(state) for state in meant])] = True
            for state, (_, share) in zip(meant, shares.get(cell, ()), strict=False):
                weights[rows, states.index(state)] += share
        else:
            marks[cell] = len(rows)
    is_blank = ~allowed.any(axis=1, keepdims=True)
    remarks: tuple[str, ...] = ()
    if "NA" in states and "NA" not in declared and not missing:
        remarks = (f"NA is a state of {key}, since AN is one. --missing NA makes it no value.",)
    coded = int((~is_blank).sum())
    trait = Trait(key, name, states, allowed | is_blank, missing=marks, remarks=remarks, coded=coded)
    if not shares:
        return trait
    # Where another cell of the language has no shares, it has either state.
    is_whole = np.ones(size, dtype=bool)
    for cell in rows_of.keys() - shares.keys() - marks.keys():
        is_whole[rows_of[cell]] = False
    return trait.with_values(trait.allowed, weights * is_whole[:, None])


def trait_from_probabilities(
    key: str, rows_of: Mapping[str, Sequence[int]], size: int, states: tuple[str, ...]
) -> Trait:
    """Read cells that list the probability of each state. A language with several cells has their mean."""
    if len(states) > MAX_STATES:
        raise UrspracheError(f"{key} has {len(states):,} states, and the limit is {MAX_STATES}.")
    weights, marks = np.zeros((size, len(states))), dict[str, int]()
    for cell, rows in rows_of.items():
        if cell:
            weights[rows] += np.array(cell.split(), float)
        else:
            marks[cell] = len(rows)
    trait = Trait(key, key, states, np.ones(weights.shape, bool), missing=marks, are_probabilities=True)
    return replace(trait.with_values(trait.allowed, weights), coded=int(weights.any(axis=1).sum()))


def _usual_marks(key: str, spellings: Collection[str]) -> set[str]:
    """Return the marks for no value, less those that the rest of the column shows to be states."""
    marks = set(MISSING)
    if "+" in spellings:
        marks.remove("-")
    # Noun-adjective beside adjective-noun.
    if "an" in map(_key, spellings):
        marks.remove("na")
    # North America beside South America, or one of R's missing values.
    elif "NA" in spellings and "SA" in spellings:
        raise UrspracheError(f"Is NA a state of {key}? Give --missing '?' if it is, and --missing NA if not.")
    # Databases write NULL for no value, while a typologist's "null" is a state.
    if "NULL" in spellings and "null" not in spellings:
        marks.add("null")
    return marks


def _alternatives(cell: str) -> list[str]:
    if _BRACKETED.fullmatch(cell):
        return re.findall(r"\d", cell)
    return [_spelling(part) for part in cell.split("&" if _EITHER.fullmatch(cell) else "|")]


def _spelling(part: str) -> str:
    """Undo what spreadsheets and word processors do to whole numbers and to the minus sign."""
    part = part.strip()
    number = _WHOLE_NUMBER.fullmatch(part)
    return number[1] if number else "-" if part in _DASHES else part


def _key(spelling: str) -> str:
    return spelling.casefold().removesuffix(".")


def _in_order(states: Collection[str]) -> list[str]:
    """Sort word orders as typologists do, numbers by value, and the rest by the alphabet."""

    def rank(state: str) -> tuple[int, int, str]:
        order = WORD_ORDERS.index(state.upper()) if state.upper() in WORD_ORDERS else len(WORD_ORDERS)
        return order, len(state) if state.isdigit() else 1 << 30, state.casefold()

    return sorted(states, key=rank)
