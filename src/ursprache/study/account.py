"""Telling what happened to the input."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from ursprache.core.arrays import Bools
from ursprache.core.languages import Languages
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, listing
from ursprache.formats.dataset import Dataset
from ursprache.study.creoles import CREOLE
from ursprache.study.supplied.matching import near_names

NO_ROW = "no row of the data has a value for it"
NO_TIP = "no tip of the supplied trees matches it"
NO_FAMILY = "Glottolog does not know it, and it has no family"
NO_NODE = "a proto-language whose clade has no node in the trees"

# Reasons that name other languages, and what they are called when counted.
_KINDS = {
    "its tip .*": "lost a tip to another row of the same language",
    "its state counts as missing": "in a state that counts as missing",
    "an outgroup .*": "outside the family of their tree",
    NO_NODE: "reconstructed for a clade that the trees lack",
    CREOLE: "of creole, pidgin or mixed origin",
    "names no language": "without a language",
    "repeats .*": "merged with another row",
    f"{NO_TIP}.*": "on no supplied tree",
    f"{NO_FAMILY}.*": "not found in Glottolog",
    ".* is no family by descent": "in no family by descent (signed, mixed, unclassifiable and the like)",
}
_LISTS = {
    NO_TIP: "Unmatched rows: {}.",
    NO_ROW: "Unmatched tips: {}.",
    NO_NODE: "The trees have no node for these proto-languages: {}. A clade's Glottocode or name places one.",
    NO_FAMILY: "No one language of Glottolog is called {}. Add a glottocode or family column.",
}


def with_near_names(fates: Sequence[Fate], dataset: Dataset) -> list[Fate]:
    """Add to each unmatched row the nearest unmatched tip, and the other way round.

    A row without a family gets the nearest name in Glottolog. A database gets nothing: its rows have
    Glottocodes, so a similar name among its thousands is chance.
    """
    if dataset.is_database:
        return list(fates)
    rows = {fate.name: fate.language for fate in fates if fate.reason == NO_TIP}
    tips = [fate.language for fate in fates if fate.reason == NO_ROW]
    unplaced = {
        fate.name: fate.language
        for fate in fates
        if fate.reason == NO_FAMILY and not dataset.glottolog.families_called(fate.name)
    }
    near = {(NO_ROW, tip): name for tip, name in near_names(tips, list(rows)).items()}
    near |= {(NO_TIP, rows[name]): tip for name, tip in near_names(list(rows), tips).items()}
    if unplaced:
        known = [languoid.name for languoid in dataset.glottolog.languoids.values()]
        near |= {(NO_FAMILY, unplaced[name]): hint for name, hint in near_names([*unplaced], known).items()}
    return [
        fate._replace(reason=f"{fate.reason}; nearest: {near[key]}")
        if (key := (fate.reason, fate.language)) in near
        else fate
        for fate in fates
    ]


def summarise(source: str, fates: Sequence[Fate], *, is_database: bool) -> list[str]:
    """Say how many rows were used and why the others were not, and for users' data which are unmatched."""
    rows = [fate for fate in fates if fate.kind == "row"]
    status = Counter(fate.status for fate in rows)
    text = f"Used {status['used']:,} of {counted(len(rows), 'language')} in {source}"
    if status["predicted"]:
        text += f"; {status['predicted']:,} without a value will be predicted"
    reasons = Counter(fate.reason for fate in rows if fate.status == "dropped")
    kinds: Counter[str] = Counter()
    for reason, count in reasons.items():
        kinds[next((kind for form, kind in _KINDS.items() if re.fullmatch(form, reason)), reason)] += count
    if kinds:
        text += f". Dropped: {'; '.join(f'{count:,} {kind}' for kind, count in kinds.most_common(6))}"
    notes = [f"{text}."]
    for start, sentence in _LISTS.items():
        lost = [fate for fate in fates if fate.reason.startswith(start)]
        lost.sort(key=lambda fate: "nearest" not in fate.reason)
        if lost and not is_database:
            notes.append(sentence.format(listing(map(_with_hint, lost))))
    return notes


def describe_reading(dataset: Dataset, traits: Sequence[Trait]) -> list[str]:
    """Give the states of one or two traits with their counts, and say how the file was read."""
    notes = []
    if len(traits) <= 2:
        notes = [note for trait in traits for note in (_count_states(trait), *trait.remarks)]
    sentences = [f"Read the sheet {dataset.sheet!r}."] if dataset.sheet else []
    if dataset.language_column:
        sentences.append(f"The column {dataset.language_column!r} names the languages.")
    missing = sum((Counter(trait.missing) for trait in traits), Counter[str]())
    marks = [f"{repr(mark) if mark else 'empty'} ({counted(n, 'cell')})" for mark, n in missing.most_common()]
    if missing or dataset.language_column:
        sentences.append(f"Taken as missing: {listing(marks, 8) or 'nothing'}.")
    return [*notes, " ".join(sentences)] if sentences else notes


def describe_protos(dataset: Dataset, languages: Languages, has_value: Bools) -> list[str]:
    """Name the proto-languages on the trees, and in users' data the rows that might have been meant as such."""
    glottolog, is_proto = dataset.glottolog, languages.is_proto
    is_group = [
        code in glottolog.languoids and code not in glottolog.language_of for code in languages.glottocode
    ]
    sentences = {
        "Proto-languages, taken as evidence about their clades' ancestors: {}. --hide-proto-languages predicts "
        "them instead.": is_proto & has_value,
        "Proto-languages whose values are predicted: {}.": is_proto & ~has_value,
        "These have the Glottocode of a group, but count as living languages: {}. To make one the group's "
        "ancestor, begin its name with Proto-.": ~is_proto & is_group & (not dataset.is_database),
    }
    return [
        sentence.format(listing(compress(languages.name, flags), 20))
        for sentence, flags in sentences.items()
        if flags.any()
    ]


def _count_states(trait: Trait) -> str:
    is_certain = trait.allowed.sum(axis=1) == 1
    counts = trait.allowed[is_certain].sum(axis=0).tolist()
    parts = [f"{label} ({count:,})" for label, count in zip(trait.labels_with_codes, counts, strict=True)]
    if mixed := int(trait.uses_several.sum()):
        parts.append(f"several, in known shares ({mixed:,})")
    if ambiguous := int((trait.has_value & ~is_certain).sum()) - mixed:
        parts.append(f"one of several ({ambiguous:,})")
    return f"States of {trait.id}: {'; '.join(parts)}."


def _with_hint(fate: Fate) -> str:
    nearest = fate.reason.partition("; nearest: ")[2]
    return f"{fate.name} (near {nearest})" if nearest else fate.name
