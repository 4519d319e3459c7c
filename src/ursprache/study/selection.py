"""Choosing the traits and the languages of a dataset."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import Languages
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.dataset import Dataset
from ursprache.study.lookup import CladeIndex
from ursprache.study.recoding import recode

_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")


@dataclass(frozen=True, eq=False)
class Selection:
    """Languages and traits that wait for their trees.

    Attributes:
        dataset: Where they come from.
        languages: The rows that may become tips.
        traits: Their values.
        others: The rows that were left out by name or by family, which tell what the tips of a tree are.
        clades: The folded name of each clade or family that was asked for, with the family that it joins.
        present: For each trait, the share of each state among all coded languages of the dataset.
        fates: The rows that are already dropped.
        values: The value of each language of the dataset as text, by its label. Empty with many traits.
    """

    dataset: Dataset
    languages: Languages
    traits: tuple[Trait, ...]
    others: Languages
    clades: Mapping[str, str] = field(default_factory=dict)
    present: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    fates: tuple[Fate, ...] = ()
    notes: tuple[str, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)


def select(dataset: Dataset, options: DataOptions, *, every_trait: bool = False) -> Selection:
    """Read and recode the traits, and apply ``families`` and ``exclude``."""
    coded, notes = _read_traits(dataset, options.trait, every_trait)
    traits = recode(coded, options)
    if not every_trait:
        notes += [hint for trait in traits for hint in _hints(trait)]
        for trait in coded:
            if (count := trait.coded - int(trait.has_value.sum())) > 0:
                notes.append(
                    f"Taken as missing, for having every state of {trait.id}: {counted(count, 'language')}."
                )
    languages = dataset.languages
    reasons = np.full(len(languages), "", dtype=object)
    is_row = np.ones(len(languages), dtype=bool)
    if dataset.is_database:
        is_row = _any_value(coded, len(languages))
        reasons[~_any_value(traits, len(languages))] = "its state counts as missing"
    clades: dict[str, str] = {}
    if options.families or options.exclude:
        index = CladeIndex(dataset)
        for word in split_names(options.exclude, index.spelling):
            reasons[index.rows(word)] = f"excluded as {word}"
        if clades := index.chosen(options.families):
            chosen = index.families(clades)
            reasons[[not name for name in chosen]] = "not in the chosen families"
            pairs = zip(chosen, languages.family, strict=True)
            languages = replace(languages, family=tuple(new or old for new, old in pairs))
    gone = np.flatnonzero(is_row & (reasons != "")).tolist()
    kept = np.flatnonzero(is_row & (reasons == ""))
    if not len(kept):
        raise UrspracheError(
            f"No language of {dataset.name} is left that has a value and is among those chosen."
        )
    fates = [dropped(languages, row, reasons[row]) for row in gone]
    return Selection(
        dataset,
        languages.take(kept),
        tuple(trait.take(kept) for trait in traits),
        languages.take(gone),
        clades,
        {trait.id: tuple((trait.counts / max(trait.counts.sum(), 1)).tolist()) for trait in traits},
        (*dataset.skipped, *fates),
        (*dataset.notes, *notes),
        dict(zip(languages.label, _spelled(traits), strict=False)) if len(traits) <= 2 else {},
    )


def dropped(languages: Languages, row: int, reason: str, kind: str = "row") -> Fate:
    """Return the fate of a language that is left out."""
    label = languages.label[row]
    tip = label if kind == "tip" else ""
    identity = languages.family[row], languages.glottocode[row], languages.name[row]
    return Fate(label, kind, "dropped", reason, tip, *identity)


def values_per_language(traits: Sequence[Trait], size: int) -> Ints:
    """Count the traits for which each of ``size`` languages has a value."""
    return sum((trait.has_value.astype(int) for trait in traits), np.zeros(size, dtype=int))


def _spelled(traits: Sequence[Trait]) -> list[str]:
    """Spell each language's value as a table would, such as ``SOV|SVO``. Those of two traits are joined by ``+``."""
    columns = []
    for trait in traits:
        labels = trait.labels
        columns.append(
            ["?" if all(row) else "|".join(compress(labels, row)) for row in trait.allowed.tolist()]
        )
    return ["+".join(cells) if set(cells) != {"?"} else "" for cells in zip(*columns, strict=True)]


def _any_value(traits: Sequence[Trait], size: int) -> Bools:
    return np.asarray(values_per_language(traits, size) > 0)


def _read_traits(dataset: Dataset, words: Sequence[str], every_trait: bool) -> tuple[list[Trait], list[str]]:
    """Read the named traits, or else the default one, or all that can be read."""
    if words or not every_trait:
        known = {fold(text) for key, column in dataset.columns.items() for text in (key, column.name)}
        ids = [dataset.trait_id(word) for word in split_names(words, known)] or [dataset.trait_id()]
        if len(set(ids)) < len(ids) and not every_trait:
            raise UrspracheError(f"--trait names the same trait twice: {listing(ids)}.")
        return [dataset.trait(key) for key in dict.fromkeys(ids)], []
    traits, notes = [], []
    for key in dataset.trait_ids:
        try:
            traits.append(dataset.trait(key))
        except UrspracheError as error:
            notes.append(f"Left out: {error}")
    return traits, notes


def _hints(trait: Trait) -> list[str]:
    """Point out states that may not be meant as states."""
    hints = []
    for state in trait.states:
        parts = [part.strip() for part in re.split("[,/+&]| or ", state)]
        sure = state.strip("()?* ")
        if fold(state) in ("nodominantorder", "unknown", "nodata") or _FORMULA_ERROR.fullmatch(state):
            hints.append(f"{state!r} is a state of its own. {_rule(state, '?')} makes it missing.")
        elif sure != state and sure in trait.states:
            hints.append(f"{state!r} is a state of its own. {_rule(state, sure)} merges it with {sure}.")
        elif len(parts) > 1 and set(parts) <= set(trait.states):
            hints.append(f"{state!r} is a state of its own. Write {'|'.join(parts)} if it means either.")
    return hints[:3]


def _rule(old: str, new: str) -> str:
    return f"--recode {shlex.quote(f'{old}={new}')}"
