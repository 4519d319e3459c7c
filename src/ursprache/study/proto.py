"""Rows that are proto-languages. Each becomes a tip that hangs just below the node of its clade."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.clades import Clade, clade_called, find_clade, latest_years, locate_clades
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import TreeSample
from ursprache.core.languages import Languages
from ursprache.core.study import Study
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.phylogeny.subtrees import with_tips_at

BRANCH = 1e-4
"""A proto-language's branch, as a share of its tree's height. At 0, two that disagree would be impossible."""

_PROTO = re.compile(r"\*?(?i:proto)([\W_]+|(?=[A-Z]))(?=\w)")


def mark_protos(languages: Languages, glottolog: Glottolog) -> tuple[Languages, dict[str, str]]:
    """Find the proto-languages, and put each inside its clade and off the map.

    A row is one if it is called Proto-Something. So is a row with the Glottocode of a clade, unless that stands
    for a living cluster such as Cree or Sorbian: see ``_is_ancestor``.

    Returns:
        The languages, and by the label of each proto-language the name that finds its clade.
    """
    clades = {
        languoid.name: languoid
        for code, languoid in glottolog.languoids.items()
        if code not in glottolog.language_of
    }
    sampled = Counter(name for lineage in languages.lineage for name in lineage)
    names, families, lineages = list(languages.name), list(languages.family), list(languages.lineage)
    targets = {}
    for row, (label, code) in enumerate(zip(languages.label, languages.glottocode, strict=True)):
        title = next(filter(_PROTO.match, (names[row], label)), "")
        clade = None if code in glottolog.language_of else glottolog.languoids.get(code)
        if not (title or (clade and _is_ancestor(names[row], code, sampled[clade.name], glottolog))):
            continue
        targets[label] = clade.name if clade else title
        names[row] = title or f"Proto-{targets[label]}"
        if clade := clade or clades.get(clade_called(title, clades)):
            families[row], lineages[row] = families[row] or clade.family, (*clade.lineage, clade.name)
        else:
            lineages[row] = ()
    is_proto = np.array([label in targets for label in languages.label], dtype=bool)
    marked = replace(
        languages,
        name=tuple(names),
        family=tuple(families),
        lineage=tuple(lineages),
        latitude=np.where(is_proto, np.nan, languages.latitude),
        longitude=np.where(is_proto, np.nan, languages.longitude),
        years_ago=np.where(is_proto, 0, languages.years_ago),
        is_proto=is_proto,
    )
    return marked, targets


def _is_ancestor(name: str, code: str, sampled: int, glottolog: Glottolog) -> bool:
    """Tell whether a row with a clade's Glottocode means its ancestor. ``sampled`` other rows lie in the clade."""
    return (
        sampled >= 2
        and glottolog.sizes.get(glottolog.languoids[code].name, 0) >= 3
        and code not in glottolog.iso_codes.values()
        and glottolog.code_of_name(name) not in glottolog.language_of
    )


def hidden_from_trees(languages: Languages, *, has_clade_nodes: bool) -> Languages:
    """Take the proto-languages out of their families, so that only a tip with the same label can claim one.

    If the trees will have a node for each clade, a proto-language with no other row in its clade stays, since
    that node would be missing without it.
    """
    codes, families, lineages = list(languages.glottocode), list(languages.family), list(languages.lineage)
    occupied = {name for row in np.flatnonzero(~languages.is_proto) for name in lineages[row]}
    for row in sorted(np.flatnonzero(languages.is_proto), key=lambda row: -len(lineages[row])):
        codes[row] = ""
        if has_clade_nodes and lineages[row] and lineages[row][-1] not in occupied:
            occupied.update(lineages[row])
        else:
            families[row], lineages[row] = "", ()
    return replace(languages, glottocode=tuple(codes), family=tuple(families), lineage=tuple(lineages))


def hang_protos(
    languages: Languages, sample: TreeSample, protos: Languages, targets: Mapping[str, str]
) -> tuple[Languages, TreeSample]:
    """Hang those of ``protos`` whose clades are in these trees. One that is a tip already is drawn up to its node."""
    study, forest = Study(languages, (), sample), sample.forests[0]
    clades: dict[int, Clade] = {}
    for row, label in enumerate(protos.label):
        with suppress(UrspracheError):
            clade = find_clade(study, targets[label])
            if forest.language[forest.roots[clade.tree]] < 0:
                clades[row] = clade
    if not clades:
        return languages, sample
    nodes = locate_clades(list(clades.values()), sample)
    trees = np.array([clade.tree for clade in clades.values()])
    ages = [each.heights[trees] - each.depth[at] for each, at in zip(sample.forests, nodes, strict=True)]
    hung = replace(
        protos.take(list(clades)),
        family=tuple(languages.family[clade.rows[0]] for clade in clades.values()),
        years_ago=np.round(1000 * np.mean(ages, axis=0) + latest_years(study)[trees]) * sample.dated,
    )
    # A proto-language that is a tip already keeps its row, and the others follow the languages.
    row_of = {label: row for row, label in enumerate(dict.fromkeys((*languages.label, *hung.label)))}
    rows = np.array([row_of[label] for label in hung.label])
    source = np.arange(len(row_of))
    source[rows] = len(languages) + np.arange(len(hung))
    is_new = rows >= len(languages)
    sample = _with_tips(sample, nodes[:, is_new], rows[is_new])
    return Languages.join([languages, hung]).take(source), _shortened(sample, rows, trees)


def _with_tips(sample: TreeSample, nodes: Ints, rows: Sequence[int] | Ints) -> TreeSample:
    """Add the languages ``rows`` as tips, each just before its node. ``nodes`` has a row for each forest."""
    forests = tuple(
        replace(with_tips_at(forest, at, np.asarray(rows)), rate=np.insert(forest.rate, at, 1))
        for forest, at in zip(sample.forests, nodes, strict=True)
    )
    clades = {name: at + (at >= nodes.T).sum(axis=0, dtype=at.dtype) for name, at in sample.clades.items()}
    return replace(sample, forests=forests, clades=clades)


def _shortened(sample: TreeSample, rows: Ints, trees: Ints) -> TreeSample:
    """Give the tips of ``rows``, which lie in ``trees``, branches of almost no length."""
    forests = []
    for forest in sample.forests:
        time = forest.time.copy()
        time[forest.tips_by_language[rows]] = BRANCH * forest.heights[trees]
        forests.append(replace(forest, time=time))
    return replace(sample, forests=tuple(forests))
