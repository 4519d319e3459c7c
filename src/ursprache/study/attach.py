"""Giving the chosen languages their trees: supplied ones first, and generated ones for the rest."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.data_options import DEFAULT_TREE_METHOD, DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.limits import MAX_TIPS
from ursprache.core.study import Study
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.languages.history import undated_notes
from ursprache.formats.languages.placing import common_lineage
from ursprache.formats.loading import no_such_file
from ursprache.formats.sources.catalog import PHLOREST
from ursprache.formats.trees.supplied import read_supplied, tree_files_in
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.generate import METHODS
from ursprache.study.account import NO_FAMILY, NO_TIP
from ursprache.study.assemble import Part, assemble
from ursprache.study.generated import generate, read_ages
from ursprache.study.selection import Selection
from ursprache.study.supplied.matching import no_match
from ursprache.study.supplied.placement import Joined, join
from ursprache.study.supplied.rooting import is_family
from ursprache.study.supplied.sample import supplied_part


def attach_trees(
    selection: Selection,
    options: DataOptions,
    seed: int,
    *,
    ages: Mapping[str, Age] | None = None,
    features: Sequence[str] | None = None,
    with_features: bool = False,
) -> Study:
    """Put the selection on the trees that the options ask for.

    Args:
        selection: The languages and traits.
        options: Only those about trees count.
        seed: For the trees that are generated.
        ages: Ages by family or clade, which ``options.ages`` overrides.
        features: The IDs of the dataset's traits that generated trees compare languages by. By default those
            that the distances were calibrated on, or else all but the selection's own.
        with_features: Whether ``combination`` trees use the features too.
    """
    method, files = _split(options.trees)
    if method and len(selection.languages) > MAX_TIPS:
        count = len(selection.languages)
        raise UrspracheError(
            f"The data has {count:,} languages, and trees may have {MAX_TIPS:,} tips in all."
        )
    joins = _join_files(files, selection, options)
    names = [*(joined.name for joined in joins), *selection.languages.family]
    given = read_ages(options.ages, names, selection.languages)
    all_ages = {**(ages or {}), **given}
    rooted = [joined for joined in joins if len(joined.rows)]
    others = _rows_to_graft(selection, rooted) if method else [np.zeros(0, dtype=int)] * len(rooted)
    parts = [
        supplied_part(joined, rows, selection, options, all_ages, seed)
        for joined, rows in zip(rooted, others, strict=True)
    ]
    _check_ages(parts, rooted, given)
    reasons = _reasons(selection, joins, parts, method)
    rest = np.array([row for row, reason in reasons.items() if not reason], dtype=int)
    if len(rest):
        languages = selection.languages.take(rest)
        sample = generate(languages, selection, method, options, seed, all_ages, features, with_features)
        families = counted(len(sample.names), "family or isolate", "families and isolates")
        summary = f"{len(sample):,} generated ({method}) for {families}"
        parts.append(
            Part(rest, languages, sample, summary, undated_notes(languages) if method == "dated" else [])
        )
    if not parts:
        raise _nothing_placed(selection, joins)
    _check_parts(parts)
    return assemble(selection, parts, joins, reasons)


def _split(trees: Sequence[str]) -> tuple[str, list[str]]:
    """Return the method, if any, and the files and named sources."""
    methods = sorted({text.lower() for text in trees} & set(METHODS))
    files = [text for text in dict.fromkeys(trees) if text.lower() not in METHODS]
    if len(methods) > 1:
        raise UrspracheError(f"--trees takes one method, and was given {' and '.join(methods)}.")
    for text in files:
        if not (text.lower().startswith(PHLOREST) or (text and Path(text).expanduser().exists())):
            raise no_such_file(text, "--trees", [*METHODS, f"{PHLOREST}NAME"])
    method = methods[0] if methods else "" if files else DEFAULT_TREE_METHOD
    return method, [file for text in files for file in tree_files_in(text)]


def _join_files(files: Sequence[str], selection: Selection, options: DataOptions) -> list[Joined]:
    """Read and match each file. A language goes to the first tree that has it."""
    plain = [text for text in files if Path(text).expanduser().is_file() and not text.endswith(".json")]
    if len(options.unit) > 1 and len(options.unit) != len(plain):
        raise UrspracheError(f"Give one --unit for all tree files, or one for each of the {len(plain)}.")
    units = dict(zip(plain, options.unit, strict=False))
    joins: list[Joined] = []
    taken = np.zeros(len(selection.languages), dtype=bool)
    for text in files:
        sets = read_supplied(text, options, selection.dataset.glottolog)
        unit = units.get(text, options.unit[0] if options.unit else "")
        for supplied in sets:
            joined = join(supplied, selection, taken, options, unit)
            if joined.shared > len(joined.rows):
                raise UrspracheError(
                    f"Most languages of {supplied.origin} are already on an earlier tree. Give one set of "
                    "trees for a family. Alternative trees belong in one file."
                )
            if joined.name in {earlier.name for earlier in joins}:
                joined = joined.renamed(f"{joined.name} {len(joins) + 1}")
            taken[joined.rows] = True
            joins.append(joined)
        if not selection.clades and not any(joined.fits for joined in joins[-len(sets) :]):
            raise no_match(selection.dataset, selection.languages, sets[0].tips, sets[0].origin)
    used = {fold(word) for joined in joins for word in joined.outgroups}
    if idle := [word for word in split_names(options.outgroup, used) if fold(word) not in used]:
        hint = suggest(idle[0], (name for joined in joins for name in joined.supplied.tips.name))
        raise UrspracheError(f"--outgroup {idle[0]!r} names no tip or clade of an undated tree file.{hint}")
    trees_of_family = Counter(family for joined in joins for family in joined.covers)
    return [
        replace(joined, shares_family=any(trees_of_family[name] > 1 for name in joined.covers))
        for joined in joins
    ]


def _rows_to_graft(selection: Selection, joins: Sequence[Joined]) -> list[Ints]:
    """Give each tree the rows of its families that have no tip.

    Where several trees share a family, each takes only the languages within the smallest clade of its tips.
    """
    languages, is_free = selection.languages, np.ones(len(selection.languages), dtype=bool)
    for joined in joins:
        is_free[joined.rows] = False
    chosen = []
    for joined in joins:
        clade = common_lineage(filter(None, joined.tips.lineage))
        fits = [
            family in joined.covers and (not joined.shares_family or (bool(clade) and clade[-1] in lineage))
            for family, lineage in zip(languages.family, languages.lineage, strict=True)
        ]
        chosen.append(np.flatnonzero(is_free & fits))
        is_free[chosen[-1]] = False
    return chosen


def _check_ages(parts: Sequence[Part], joins: Sequence[Joined], ages: Mapping[str, Age]) -> None:
    """Refuse a given age that a supplied tree contradicts."""
    for part, joined in zip(parts, joins, strict=True):
        sample = part.sample
        for name in sorted(ages.keys() & sample.clades.keys() - {joined.name}):
            pairs = zip(sample.forests, sample.clades[name], strict=True)
            years = 1000 * np.median([forest.heights[0] - forest.depth[node] for forest, node in pairs])
            if not sample.dated or abs(years - np.mean(ages[name].mean)) > 1 + np.max(ages[name].sd or 0):
                fact = f"makes it {years:,.0f} years old" if sample.dated else "is undated"
                raise UrspracheError(
                    f"The age given for {name} cannot hold, since {sample.origins[0]} {fact}. --ages can scale a "
                    f"supplied tree only by its root, {joined.name}."
                )


def _reasons(
    selection: Selection, joins: Sequence[Joined], parts: Sequence[Part], method: str
) -> dict[int, str]:
    """Say why each row on no supplied tree is dropped, or nothing if its tree is to be generated."""
    placed = {row for part in parts for row in part.rows.tolist()}
    refused = {row: reason for joined in joins for row, reason in joined.refused.items()}
    covered = {family for joined in joins for family in joined.covers}
    reasons = {}
    for row, family in enumerate(selection.languages.family):
        if row in placed:
            continue
        if not method or family in covered:
            reasons[row] = refused.get(row, NO_TIP)
        else:
            reasons[row] = (
                "" if is_family(family) else f"{family} is no family by descent" if family else NO_FAMILY
            )
    return reasons


def _nothing_placed(selection: Selection, joins: Sequence[Joined]) -> UrspracheError:
    if joins:
        return no_match(
            selection.dataset, selection.languages, joins[0].supplied.tips, joins[0].supplied.origin
        )
    return UrspracheError(
        f"No language of {selection.dataset.name} has a family: {listing(selection.languages.name)}. "
        "Add a glottocode or family column, or give a file to --trees."
    )


def _check_parts(parts: Sequence[Part]) -> None:
    undated = [part.sample for part in parts if not part.sample.dated]
    if undated and len(undated) < len(parts):
        name, origin = undated[0].names[0], undated[0].origins[0]
        raise UrspracheError(
            f"{origin} is undated and the other trees are dated, so they cannot share rates. Give its root "
            f"an age, as in --ages {shlex.quote(f'{name}=5000')}, or its true --unit, or fit it alone."
        )
    if (tips := sum(len(part.rows) for part in parts)) > MAX_TIPS:
        raise UrspracheError(f"The trees have {tips:,} tips in all, and the limit is {MAX_TIPS:,}.")
