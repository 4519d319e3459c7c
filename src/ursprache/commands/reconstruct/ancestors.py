"""The ancestors that were asked for: where they are in the trees, and who descends from them."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.clades import USUAL_NAMES, Clade, are_exclusive, clade_called, find_clade, locate_clades
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest, path_sums
from ursprache.core.study import Study
from ursprache.core.words import fold, listing
from ursprache.formats.dataset import Dataset
from ursprache.phylogeny.generate import METHODS

_MOST_BRANCHES = 12
_MEASURED_FORESTS = 25


class Ancestor(NamedTuple):
    """An ancestor, by the ``name`` that was given and the ``title`` that people call it.

    Attributes:
        descendants: The languages below it in most forests, without proto-languages.
        branches: Those languages, by the name of the daughter that they descend from.
        parent: The name of the nearest other ancestor above it, if there is one.
        support: The share of the forests in which it has no descendants but those that its name means.
    """

    name: str
    title: str
    clade: Clade
    descendants: Ints
    branches: dict[str, Ints]
    parent: str
    support: float


def find_ancestors(names: Sequence[str], study: Study, dataset: Dataset) -> list[Ancestor]:
    """Find each name in the trees, or raise an error that says why it is not there."""
    clades = [_find(name, study, dataset) for name in names]
    forests, nodes = study.trees.forests[:_MEASURED_FORESTS], locate_clades(clades, study.trees)
    for clade, row in zip(clades, forests[0].language[nodes[0]], strict=True):
        if row >= 0 and len(clade.rows) == 1 and not study.languages.is_proto[row]:
            raise UrspracheError(
                f"{clade.name} is a single language here, and the trees have no ancestor of it."
            )
    below, above, support = np.zeros((len(names), len(study.languages))), np.zeros((len(names),) * 2), []
    for forest, row in zip(forests, nodes, strict=False):
        support.append(are_exclusive(clades, forest, row))
        for number, node in enumerate(row):
            is_below = _below(forest, node)
            below[number] += is_below[forest.tips_by_language]
            above[:, number] += is_below[row] & (row != node)
    ancestors = []
    for number, (name, clade) in enumerate(zip(names, clades, strict=True)):
        rows = np.flatnonzero((2 * below[number] > len(forests)) & ~study.languages.is_proto)
        elders = np.flatnonzero(2 * above[number] > len(forests))
        parent = names[int(elders[above[elders].sum(axis=1).argmax()])] if len(elders) else ""
        branches = _branches(study, clade, rows, nodes[0, number])
        share = float(np.mean(support, axis=0)[number])
        ancestors.append(Ancestor(name, _title(name, clade), clade, rows, branches, parent, share))
    return ancestors


def _find(name: str, study: Study, dataset: Dataset) -> Clade:
    languoid = dataset.glottolog.languoids.get(name.strip().lower())
    word = languoid.name if languoid and name not in study.trees.clades else name
    try:
        return find_clade(study, word)
    except UrspracheError as error:
        languages = study.languages
        if clade_called(word, {level for lineage in languages.lineage for level in lineage}):
            raise
        if fold(word) in map(fold, (*languages.label, *languages.name)):
            raise UrspracheError(
                f"{word} is a language. Name a clade, or join several languages by commas for their ancestor."
            ) from error
        if title := clade_called(word, dataset.glottolog.sizes):
            raise UrspracheError(
                f"No descendant of {title} is on the trees, so it cannot be reconstructed. Either none has a "
                f"value in {dataset.name} for these traits, or the options leave them out."
            ) from error
        raise


def _title(name: str, clade: Clade) -> str:
    if "," in name and fold(name) == fold(clade.name):
        languages = clade.name.split(", ")
        return f"Proto-{'–'.join(languages[:3])}{'…' if languages[3:] else ''}"
    title = name if fold(name).removeprefix("proto") in USUAL_NAMES else clade.name
    return title if fold(title).startswith("proto") else f"Proto-{title}"


def _below(forest: Forest, node: int) -> Bools:
    """Flag a node and all below it."""
    is_below = np.asarray(path_sums(forest.parent, 1.0 * (forest.parent == node)) > 0)
    is_below[node] = True
    return is_below


def _branches(study: Study, clade: Clade, rows: Ints, node: int) -> dict[str, Ints]:
    """Part the descendants by their classification, or where they have none by the first of the supplied trees."""
    languages, forest = study.languages, study.trees.forests[0]
    lineages = [languages.lineage[row] for row in rows]
    # A language of which only the family is known does not hide what the others share.
    levels = zip(*([lineage for lineage in lineages if len(lineage) > 1] or lineages), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    groups: dict[str, list[int]] = {}
    if any(lineage[depth:] for lineage in lineages) or study.trees.origins[clade.tree] in METHODS:
        for row, lineage in zip(rows.tolist(), lineages, strict=True):
            groups.setdefault(lineage[depth] if lineage[depth:] else languages.name[row], []).append(row)
    else:
        for child in np.flatnonzero(forest.parent == node).tolist():
            if members := rows[_below(forest, child)[forest.tips_by_language[rows]]].tolist():
                groups[listing([languages.name[row] for row in members], 2)] = members
    names = sorted(groups, key=lambda name: (-len(groups[name]), name))
    if len(names) > _MOST_BRANCHES:
        names, rest = [*names[: _MOST_BRANCHES - 1], "the other branches"], names[_MOST_BRANCHES - 1 :]
        groups[names[-1]] = [row for name in rest for row in groups[name]]
    return {name: np.array(groups[name]) for name in names}
