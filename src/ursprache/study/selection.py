"""Choosing the traits and the languages of a dataset."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.languages import Languages
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.dataset import Dataset
from ursprache.formats.languages.history import beside_lexifiers
from ursprache.phylogeny.generate import METHODS
from ursprache.study.creoles import CREOLE, are_creoles, creole_notes
from ursprache.study.lookup import CladeIndex
from ursprache.study.proto import hidden_from_trees, mark_protos
from ursprache.study.recoding import recode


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
        protos: By the label of each proto-language, the name that finds its clade.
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
    protos: Mapping[str, str] = field(default_factory=dict)


def select(
    dataset: Dataset, options: DataOptions, *, every_trait: bool = False, all_as_daughters: bool = False
) -> Selection:
    """Read and recode the traits, apply ``families`` and ``exclude``, and set creoles and proto-languages apart.

    With ``all_as_daughters`` these count as any other language, as in the paper.
    """
    coded, notes = _read_traits(dataset, options.trait, every_trait)
    traits = recode(coded, options)
    if not every_trait:
        notes += [hint for trait in traits for hint in _hints(trait)]
        for trait in coded:
            if (count := trait.coded - int(trait.has_value.sum())) > 0:
                notes.append(
                    f"Taken as missing, for having every state of {trait.id}: {counted(count, 'language')}."
                )
    languages, size = dataset.languages, len(dataset.languages)
    is_creole, protos = np.zeros(size, dtype=bool), dict[str, str]()
    if not all_as_daughters:
        languages, protos = mark_protos(languages, dataset.glottolog)
        is_creole = are_creoles(dataset)
        if options.include_creoles:
            languages = beside_lexifiers(languages, dataset.glottolog)
        dataset = replace(dataset, languages=languages)
    languages, clades, reasons = _choose(dataset, options, is_creole)
    is_row = _any_value(coded, size) if dataset.is_database else np.ones(size, dtype=bool)
    has_value = _any_value(traits, size)
    if dataset.is_database:
        reasons[~has_value & (reasons == "")] = "its state counts as missing"
    is_chosen = is_row & (reasons == "")
    notes += creole_notes(dataset, is_creole, is_chosen & has_value, are_included=options.include_creoles)
    if not options.include_creoles:
        reasons[is_chosen & is_creole] = CREOLE
    gone = np.flatnonzero(is_row & (reasons != "")).tolist()
    kept = np.flatnonzero(is_row & (reasons == ""))
    if not len(kept):
        raise UrspracheError(
            f"No language of {dataset.name} is left that has a value and is among those chosen."
        )
    today = [trait.without(languages.is_proto) for trait in traits]
    by_distances = set(map(str.lower, options.trees)).intersection(METHODS) - {"dated"}
    return Selection(
        dataset,
        hidden_from_trees(languages.take(kept), has_clade_nodes=not by_distances),
        tuple(trait.take(kept) for trait in (today if options.hide_proto_languages else traits)),
        hidden_from_trees(languages.take(gone), has_clade_nodes=False),
        clades,
        {trait.id: tuple(_shares(trait, whole)) for trait, whole in zip(today, traits, strict=True)},
        (*dataset.skipped, *(dropped(languages, row, reasons[row]) for row in gone)),
        (*dataset.notes, *notes),
        dict(zip(languages.label, _spelled(traits), strict=False)) if len(traits) <= 2 else {},
        protos,
    )


def _choose(
    dataset: Dataset, options: DataOptions, is_creole: Bools
) -> tuple[Languages, dict[str, str], np.ndarray]:
    """Return the languages in their chosen families, the chosen clades, and why each language is out, if it is."""
    languages, reasons = dataset.languages, np.full(len(dataset.languages), "", dtype=object)
    if not (options.families or options.exclude):
        return languages, {}, reasons
    index = CladeIndex(dataset)
    for word in split_names(options.exclude, index.spelling):
        reasons[is_creole if fold(word) == "creoles" else index.rows(word)] = f"excluded as {word}"
    if clades := index.chosen(options.families):
        chosen = index.families(clades)
        reasons[[not name for name in chosen]] = "not in the chosen families"
        pairs = zip(chosen, languages.family, strict=True)
        languages = replace(languages, family=tuple(new or old for new, old in pairs))
    return languages, clades, reasons


def _shares(today: Trait, whole: Trait) -> list[float]:
    """Return each state's share among today's languages, or among all if only proto-languages have values."""
    counts = today.counts if today.has_value.any() else whole.counts
    return list((counts / max(counts.sum(), 1)).tolist())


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
    columns = [np.where(trait.has_value, trait.spelled(trait.labels), "?").tolist() for trait in traits]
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
        if fold(state) in ("nodominantorder", "unknown", "nodata"):
            hints.append(f"{state!r} is a state of its own. {_rule(state, '?')} makes it missing.")
        elif sure != state and sure in trait.states:
            hints.append(f"{state!r} is a state of its own. {_rule(state, sure)} merges it with {sure}.")
        elif len(parts) > 1 and set(parts) <= set(trait.states):
            hints.append(f"{state!r} is a state of its own. Write {'|'.join(parts)} if it means either.")
    return hints[:3]


def _rule(old: str, new: str) -> str:
    return f"--recode {shlex.quote(f'{old}={new}')}"
