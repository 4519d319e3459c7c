"""Putting the rows of the data on the tips of a supplied tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.study import Fate
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.languages.placing import Record, common_lineage, identify, place
from ursprache.formats.trees.supplied import Supplied
from ursprache.phylogeny.subtrees import ancestor, prune_keeping, with_tips_at
from ursprache.study.account import NO_ROW
from ursprache.study.selection import Selection, dropped, values_per_language
from ursprache.study.supplied.matching import Matches, match
from ursprache.study.supplied.rooting import (
    clade_name,
    has_stem,
    is_family,
    main_family,
    named_tips,
    outgroups,
    rooted,
    with_guesses_checked,
)

Cell = TypeVar("Cell")


@dataclass(frozen=True, eq=False)
class Joined:
    """A supplied tree with rows on its tips.

    Attributes:
        name: The name of the root.
        rows: The rows of the selection that have a tip.
        languages: Those rows, with what the tips add to them and with their families on this tree.
        tips: The tips below the root, with or without a row.
        used: The position in ``tips`` of each of ``rows``.
        trees: Cut to those tips.
        inner_nodes: For each inner label, its node in each of the trees.
        ages: The height of each root, in the unit of the file.
        placed: For each row, its tip and what matched them.
        refused: Why some other rows have no tip here.
        fits: Whether any tip fits a row of the data, chosen or not.
        shared: How many of its languages are on an earlier tree.
        fates: The tips without a row.
        covers: The families of the data that the tree touches.
        spans_families: Whether the tree is known to be of several families.
        is_one_family: Whether most tips are known, and all but a stray few of those are of one family.
        outgroups: The words of ``--outgroup`` that rooted it.
        unit: The unit that the user gave for it.
        shares_family: Whether another tree touches one of its families.
    """

    supplied: Supplied
    name: str
    rows: Ints
    languages: Languages
    tips: Languages
    used: Ints
    trees: list[Forest]
    inner_nodes: dict[str, Ints]
    ages: Floats
    placed: dict[int, tuple[str, str]]
    refused: dict[int, str]
    fits: bool
    shared: int
    fates: list[Fate]
    covers: set[str]
    spans_families: bool
    is_one_family: bool
    outgroups: list[str]
    unit: str
    notes: list[str]
    shares_family: bool = False

    def renamed(self, name: str) -> "Joined":
        """Give the root another name, and with it the family that is named for it."""
        family = tuple(name if old == self.name else old for old in self.languages.family)
        return replace(self, name=name, languages=replace(self.languages, family=family))


class _Tips(NamedTuple):
    """The tips as their rows describe them, the matches, and each tip's row among those left out, or -1."""

    languages: Languages
    matches: Matches
    left_out: Ints

    @property
    def has_row(self) -> Bools:
        return (self.matches.row >= 0) | (self.left_out >= 0)


def join(supplied: Supplied, selection: Selection, taken: Bools, options: DataOptions, unit: str) -> Joined:
    """Match the rows to the tips, find the root and its name, and cut there. ``taken`` rows have another tip."""
    supplied = _with_inner_languages(with_guesses_checked(supplied, selection.dataset.glottolog), selection)
    tips = _match_tips(supplied.tips, selection)
    labels, row_of = tips.languages.label, tips.matches.row
    is_dated = (supplied.unit or unit) not in ("", "substitutions")
    is_named, outgroup_words = _named_outgroup(tips.languages, () if is_dated else options.outgroup)
    supplied = rooted(supplied, is_named, is_dated=is_dated)
    is_outgroup = np.zeros(len(labels), dtype=bool)
    if not options.keep_outgroups:
        is_outgroup = outgroups(supplied.trees, _top_families(tips, selection))
    if selection.clades:
        is_outgroup &= row_of < 0
    chosen = _chosen_part(tips, selection, ~is_outgroup)
    inside = ~is_outgroup if chosen is None else chosen
    is_shared = (row_of >= 0) & taken[row_of]
    is_used = inside & (row_of >= 0) & ~is_shared
    used = np.flatnonzero(is_used)
    rows = selection.languages.take(row_of[used])
    members = tips.languages.take(np.flatnonzero(inside))
    name, spans = _root_name(supplied, members, rows, selection.dataset.has_families, chosen is not None)
    languages = replace(tips.languages.take(used), label=rows.label, name=rows.name)
    if spans:
        pairs = zip(languages.family, rows.name, strict=True)
        families = tuple(family if is_family(family) else alone for family, alone in pairs)
    else:
        families = (name,) * len(used)
    trees, inner_nodes = _cut(supplied, inside) if len(used) else ([], {})
    refused, fates = _leftovers(tips, selection.languages, is_used, is_outgroup)
    notes = list(supplied.notes)
    if stray_names := [tips.languages.name[tip] for tip in np.flatnonzero(is_outgroup)]:
        told = (
            f"Dropped {counted(len(stray_names), 'outgroup')} from {supplied.origin}: {listing(stray_names)}."
        )
        notes.append(f"{told} --keep-outgroups keeps {'them' if stray_names[1:] else 'it'}.")
    main = main_family(rows.family)
    return Joined(
        supplied,
        name,
        row_of[used],
        replace(languages, family=families),
        members,
        np.flatnonzero(is_used[inside]),
        trees,
        inner_nodes,
        np.array([tree.depth[tree.tips].max() for tree in trees]),
        placed={int(row_of[tip]): (labels[tip], tips.matches.how[row_of[tip]]) for tip in used},
        refused=refused,
        fits=bool(tips.has_row.any()),
        spans_families=spans,
        is_one_family=not spans and bool(clade_name(members)) and not options.keep_outgroups,
        outgroups=outgroup_words,
        unit=unit,
        shared=int(is_shared.sum()),
        fates=fates,
        covers=set(filter(is_family, [main] if main and not spans else rows.family)),
        notes=notes,
    )


def _with_inner_languages(supplied: Supplied, selection: Selection) -> Supplied:
    """Give a tip to each inner node that has the label or Glottocode of a row, unless a tip has that too."""
    if not supplied.inner_nodes:
        return supplied
    rows, tips, glottolog = selection.languages, supplied.tips, selection.dataset.glottolog
    code_of = {label: glottolog.code_in(label) for label in supplied.inner_nodes}
    # A dialect that is nowhere on the tree stands for its language.
    absent = set(rows.glottocode).difference(tips.glottocode, code_of.values())
    codes = {*rows.glottocode, *map(glottolog.language_of.get, absent)}.difference(tips.glottocode, [""])
    names = set(map(fold, rows.label)).difference(map(fold, tips.label))
    labels = [label for label, code in code_of.items() if code in codes or fold(label) in names]
    if not labels:
        return supplied
    added, numbers = place(identify(list(map(Record, labels)), glottolog), glottolog), np.arange(len(labels))
    nodes = np.transpose([supplied.inner_nodes[label] for label in labels])
    trees = [
        with_tips_at(tree, at, len(tips) + numbers) for tree, at in zip(supplied.trees, nodes, strict=True)
    ]
    shown = [glottolog.languoids[code_of[label]].name if code_of[label] else label for label in labels]
    note = f"Inner nodes of {supplied.origin} that are languages of the data: {listing(shown)}."
    # Each new tip comes just before its node.
    inner = {label: at + (at >= nodes.T).sum(axis=0) for label, at in supplied.inner_nodes.items()}
    return replace(
        supplied,
        tips=Languages.join([tips, added]),
        trees=trees,
        inner_nodes=inner,
        notes=(*supplied.notes, note),
    )


def _named_outgroup(tips: Languages, texts: Sequence[str]) -> tuple[Bools, list[str]]:
    """Return the tips that ``--outgroup`` names, and those of its words that name any."""
    named = {
        word: named_tips(tips, word)
        for word in split_names(texts, set(map(fold, tips.label if texts else ())))
    }
    is_named = np.any([np.zeros(len(tips), dtype=bool), *named.values()], axis=0)
    if is_named.all():
        raise UrspracheError(f"--outgroup {listing(texts)} names every tip of a tree. Name a part of it.")
    return is_named, [word for word, flags in named.items() if flags.any()]


def _match_tips(tips: Languages, selection: Selection) -> _Tips:
    dataset, rows, others = selection.dataset, selection.languages, selection.others
    values = values_per_language(selection.traits, len(rows))
    matches = match(rows, values, tips, np.ones(len(tips), dtype=bool), dataset)
    left_out = match(others, np.zeros(len(others), dtype=int), tips, matches.row < 0, dataset).row
    return _Tips(_described(_described(tips, others, left_out), rows, matches.row), matches, left_out)


def _described(tips: Languages, rows: Languages, row_of: Ints) -> Languages:
    """Describe each tip by its row, as far as the row tells anything."""
    if row_of.max() < 0:
        return tips
    given, has_row = rows.take(row_of), row_of >= 0
    is_placed = has_row & [any(known) for known in zip(given.glottocode, given.lineage, strict=True)]
    has_point = has_row & np.isfinite(given.latitude)

    def either(flags: Bools, new: Sequence[Cell], old: Sequence[Cell]) -> tuple[Cell, ...]:
        return tuple(new[tip] if flag else old[tip] for tip, flag in enumerate(flags.tolist()))

    return replace(
        tips,
        name=either(has_row, given.name, tips.name),
        glottocode=either(is_placed, given.glottocode, tips.glottocode),
        lineage=either(is_placed, given.lineage, tips.lineage),
        family=either(has_row & list(map(bool, given.family)), given.family, tips.family),
        latitude=np.where(has_point, given.latitude, tips.latitude),
        longitude=np.where(has_point, given.longitude, tips.longitude),
        years_ago=np.where(has_row & (given.years_ago > 0), given.years_ago, tips.years_ago),
    )


def _top_families(tips: _Tips, selection: Selection) -> list[str]:
    """Return each tip's top-level family: the table's if it has any, else Glottolog's if it knows most."""
    known = tips.languages
    tops = [
        lineage[0] if lineage else family if code else ""
        for lineage, family, code in zip(known.lineage, known.family, known.glottocode, strict=True)
    ]
    if not selection.dataset.has_families:
        return tops if 2 * sum(map(bool, tops)) >= len(tops) else [""] * len(tops)
    given = [family if flag else "" for family, flag in zip(known.family, tips.has_row, strict=True)]
    main = main_family(given)
    related = {top for top, family in zip(tops, given, strict=True) if family == main and top}
    # A tip without a row is a stranger only if Glottolog puts it apart from all the main family's rows.
    return [
        family or (top if top and related and top not in related else main)
        for family, top in zip(given, tops, strict=True)
    ]


def _chosen_part(tips: _Tips, selection: Selection, inside: Bools) -> Bools | None:
    """Return the tips of the chosen families, if the tree is known to have others too."""
    if not selection.clades:
        return None
    titles, known = set(selection.clades.values()), tips.languages
    within = [
        family in titles or (row < 0 and any(fold(name) in selection.clades for name in (family, *lineage)))
        for family, lineage, row in zip(known.family, known.lineage, tips.left_out, strict=True)
    ]
    chosen = inside & (np.array(within) | (tips.matches.row >= 0))
    foreign = inside & ~chosen & list(map(is_family, known.family))
    return chosen if foreign.any() and chosen.any() else None


def _root_name(
    supplied: Supplied, tips: Languages, rows: Languages, has_families: bool, is_part: bool
) -> tuple[str, bool]:
    """Return the name of the root, and whether the tree spans several families."""
    named = sorted(set(filter(is_family, rows.family)))
    if is_part and named:
        return "+".join(named), len(named) > 1
    if has_families and named:
        name, spans = named[0], len(named) > 1
    else:
        known = list(filter(is_family, tips.family))
        name = clade_name(tips)
        spans = not name and 2 * len(known) >= len(tips) and not main_family(known)
        if name and len(tips) == len(supplied.tips) and has_stem(supplied.trees[0]):
            # Such a root is older than the clade of its tips, and only the file can say what it is.
            above = common_lineage(filter(None, tips.lineage))
            name = supplied.stem if supplied.stem in above else f"Pre-{name}"
        name = supplied.family or name
    return name if name and not spans else supplied.family or supplied.stem, spans


def _cut(supplied: Supplied, inside: Bools) -> tuple[list[Forest], dict[str, Ints]]:
    """Cut each tree down to the tips ``inside`` and their ancestor, and find the labelled nodes that are left."""
    if inside.all():
        return list(supplied.trees), dict(supplied.inner_nodes)
    position = np.where(inside, np.cumsum(inside) - 1, -1)
    labelled = np.array(list(supplied.inner_nodes.values()), np.int64).reshape(-1, len(supplied.trees))
    pairs = zip(supplied.trees, labelled.T, strict=True)
    trees, nodes = zip(
        *(prune_keeping(tree, position, ancestor(tree, inside), at) for tree, at in pairs), strict=True
    )
    named = zip(supplied.inner_nodes, np.transpose(nodes), strict=True)
    return list(trees), {label: at for label, at in named if at.min() >= 0}


def _leftovers(
    tips: _Tips, rows: Languages, is_used: Bools, is_outgroup: Bools
) -> tuple[dict[int, str], list[Fate]]:
    """Explain the rows that fit a tip and did not get it, and the tips without a row."""
    matches, labels = tips.matches, tips.languages.label
    refused = {
        row: f"its tip {labels[tip]} went to {rows.name[matches.row[tip]]}, which fits as well or better"
        for row, tip in matches.row_rival.items()
        if row not in matches.how
    }
    fates = []
    for tip in np.flatnonzero(~is_used & (tips.left_out < 0)).tolist():
        if is_outgroup[tip]:
            reason = "an outgroup of its tree"
        elif matches.row[tip] >= 0:
            reason = "its language is on an earlier tree"
        elif tip in matches.tip_rival:
            reason = f"its language, {rows.name[matches.tip_rival[tip]]}, counts once and has another tip"
        else:
            reason = NO_ROW
        if is_outgroup[tip] and matches.row[tip] >= 0:
            refused[int(matches.row[tip])] = reason
        else:
            fates.append(dropped(tips.languages, tip, reason, "tip"))
    return refused, fates
