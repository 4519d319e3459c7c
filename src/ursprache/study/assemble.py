"""Putting languages, traits and trees together as a study, with an account of the input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.forest import TreeSample
from ursprache.core.languages import Languages
from ursprache.core.study import Fate, Study
from ursprache.core.words import fold
from ursprache.study.account import describe_reading, summarise, with_near_names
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
    unsorted = np.concatenate([part.rows for part in parts])
    rows = np.sort(unsorted)
    languages = Languages.join([part.languages for part in parts]).take(np.argsort(unsorted))
    samples = []
    for part in parts:
        number = np.append(np.searchsorted(rows, part.rows), -1).astype(np.int32)
        forests = tuple(replace(forest, language=number[forest.language]) for forest in part.sample.forests)
        samples.append(replace(part.sample, forests=forests))
    traits = tuple(trait.take(rows) for trait in selection.traits)
    has_value = values_per_language(traits, len(rows)) > 0 if traits else np.ones(len(rows), dtype=bool)
    placed = {row: match for joined in joins for row, match in joined.placed.items()}
    fates = [dropped(given, row, reason) for row, reason in reasons.items() if reason]
    for position, row in enumerate(rows.tolist()):
        tip, how = placed.get(row, (given.label[row], ""))
        status = "used" if has_value[position] else "predicted"
        reason = f"matched by {how}" if how else "placed by its classification"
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
