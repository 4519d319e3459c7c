"""Putting languages, traits and trees together as a study, with an account of the input."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.forest import TreeSample
from ursprache.core.languages import Languages
from ursprache.core.study import Fate, Study
from ursprache.core.words import fold
from ursprache.study.account import NO_NODE, describe_protos, describe_reading, summarise, with_near_names
from ursprache.study.creoles import left_out_notes
from ursprache.study.proto import hang_protos
from ursprache.study.selection import Selection, dropped, values_per_language
from ursprache.study.supplied.placement import Joined


@dataclass
class Part:
    """Trees from one origin, the rows of the selection that are their tips, and those languages."""

    rows: Ints
    languages: Languages
    sample: TreeSample
    summary: str
    notes: list[str] = field(default_factory=list)


def assemble(
    selection: Selection, parts: Sequence[Part], joins: Sequence[Joined], reasons: Mapping[int, str]
) -> Study:
    """Put the parts together, with the languages in the order of the selection."""
    dataset, given = selection.dataset, selection.languages
    placed = {row: match for joined in joins for row, match in joined.placed.items()}
    parts = _with_protos(parts, selection, placed.keys())
    unsorted = np.concatenate([part.rows for part in parts])
    rows = np.sort(unsorted)
    languages = Languages.join([part.languages for part in parts]).take(np.argsort(unsorted))
    is_proto = given.is_proto[rows]
    latitude, longitude = np.where(is_proto, np.nan, [languages.latitude, languages.longitude])
    languages = replace(languages, latitude=latitude, longitude=longitude, is_proto=is_proto)
    samples = []
    for part in parts:
        number = np.append(np.searchsorted(rows, part.rows), -1).astype(np.int32)
        forests = tuple(replace(forest, language=number[forest.language]) for forest in part.sample.forests)
        samples.append(replace(part.sample, forests=forests))
    traits = tuple(trait.take(rows) for trait in selection.traits)
    has_value = values_per_language(traits, len(rows)) > 0 if traits else np.ones(len(rows), dtype=bool)
    fates = [
        dropped(given, row, NO_NODE if given.is_proto[row] else reasons[row])
        for row in np.setdiff1d(np.arange(len(given)), rows).tolist()
    ]
    for position, row in enumerate(rows.tolist()):
        tip, how = placed.get(row, (given.label[row], ""))
        status = "used" if has_value[position] else "predicted"
        reason = f"matched by {how}" if how else "placed by its classification"
        if is_proto[position] and not how:
            reason = "a proto-language, placed at the node of its clade"
        identity = languages.family[position], languages.glottocode[position]
        fates.append(Fate(given.label[row], "row", status, reason, tip, *identity))
    fates += [*selection.fates, *(fate for joined in joins for fate in joined.fates)]
    names = dict(zip(dataset.languages.label, dataset.languages.name, strict=True))
    fates = [
        fate._replace(name=names[fate.language], value=selection.values.get(fate.language, ""))
        if fate.kind == "row" and fate.language in names
        else fate._replace(name=fate.name or fate.language)
        for fate in fates
    ]
    fates = with_near_names(fates, dataset)
    fates.sort(key=lambda fate: (fate.kind, fold(fate.language), fate))
    used, *unmatched = summarise(dataset.name, fates, is_database=dataset.is_database)
    trees = f"Trees: {'; '.join(part.summary for part in parts[:12])}{'; and more' if parts[12:] else ''}."
    supplied = [joined.supplied for joined in joins if len(joined.rows)]
    works = [*dataset.citations, *(work for trait in traits for work in dataset.columns[trait.id].citations)]
    works += [work for source in supplied for work in source.citations]
    if any(languages.glottocode):
        works.append(dataset.glottolog.citation)
    notes = [used, trees, *describe_reading(dataset, traits), *unmatched, *selection.notes]
    # Where only supplied trees are used, the creoles of other families would be on none anyway.
    covered = {family for joined in joins for family in joined.covers}
    notes += left_out_notes(fate for fate in fates if len(parts) > len(supplied) or fate.family in covered)
    notes += describe_protos(dataset, languages, has_value)
    return Study(
        languages,
        traits,
        samples[0] if len(samples) == 1 else TreeSample.join(samples),
        selection.present,
        dataset.name,
        (*notes, *(note for part in parts for note in part.notes)),
        tuple(fates),
        tuple(dict.fromkeys(works)),
        {**dataset.hashes, **dataset.glottolog.hashes, **{source.origin: source.hash for source in supplied}},
    )


def _with_protos(parts: Sequence[Part], selection: Selection, placed: Collection[int]) -> list[Part]:
    """Hang each proto-language from the first trees that have its clade, unless a supplied tip has ``placed`` it."""
    given, everyone = selection.languages, selection.dataset.languages
    waiting = set(np.flatnonzero(given.is_proto).tolist()).difference(placed)
    if not waiting:
        return list(parts)
    row_of = {label: row for row, label in enumerate(given.label)}
    original = {label: row for row, label in enumerate(everyone.label)}
    on_trees, finished = {row for part in parts for row in part.rows.tolist()}, []
    for part in parts:
        free = sorted(waiting - on_trees.difference(part.rows.tolist()))
        protos = everyone.take([original[given.label[row]] for row in free])
        languages, sample = hang_protos(part.languages, part.sample, protos, selection.protos)
        rows = np.array([row_of[label] for label in languages.label])
        waiting.difference_update(rows.tolist())
        finished.append(replace(part, rows=rows, languages=languages, sample=sample))
    return finished
