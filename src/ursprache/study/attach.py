"""Giving the chosen languages their trees: supplied ones first, and generated ones for the rest."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ursprache.core.data_options import DEFAULT_TREE_METHOD, DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.forest import TreeSample
from ursprache.core.limits import MAX_TIPS
from ursprache.core.study import Study
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.languages.history import undated_notes
from ursprache.formats.loading import no_such_file
from ursprache.formats.sources.catalog import PHLOREST
from ursprache.formats.trees.supplied import LONGEST, read_supplied, tree_files_in
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.generate import METHODS
from ursprache.study.account import NO_FAMILY, NO_TIP
from ursprache.study.assemble import Part, assemble
from ursprache.study.generated import generate, read_ages
from ursprache.study.selection import Selection
from ursprache.study.supplied.matching import no_match
from ursprache.study.supplied.placement import Joined, join
from ursprache.study.supplied.rooting import is_family
from ursprache.study.supplied.timing import OLDEST_FAMILY, scaled, separate, years_per_length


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
    parts = [_timed(joined, given, selection, seed) for joined in joins if len(joined.rows)]
    reasons = _reasons(selection, joins, method)
    rest = np.array([row for row, reason in reasons.items() if not reason], dtype=int)
    if len(rest):
        languages = selection.languages.take(rest)
        all_ages = {**(ages or {}), **given}
        sample = generate(languages, selection, method, options, seed, all_ages, features, with_features)
        families = counted(len(sample.names), "family or isolate", "families and isolates")
        summary = f"{len(sample):,} generated ({method}) for {families}"
        parts.append(
            Part(rest, languages, sample, summary, undated_notes(languages) if method == "dated" else [])
        )
    if not parts:
        raise _nothing_placed(selection, joins)
    _check_parts(parts, given, {joined.name for joined in joins}, bool(len(rest)))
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
    return joins


def _timed(joined: Joined, ages: Mapping[str, Age], selection: Selection, seed: int) -> Part:
    """Put a supplied tree in millennia, if it has dates or is given an age."""
    count = len(joined.trees)
    if joined.name in ages:
        if joined.ages.min() < 1 / LONGEST:
            raise UrspracheError(f"{joined.supplied.origin} has no depth, so --ages cannot scale it.")
        age = ages[joined.name]
        drawn = (
            age.draw(np.random.default_rng(seed), count) if count > 1 else np.mean(age.mean, keepdims=True)
        )
        factors, is_dated = drawn / 1000 / joined.ages, True
    else:
        years = years_per_length(joined)
        factors, is_dated = np.full(count, years / 1000 if years else 1.0), years is not None
    trees = scaled(joined.trees, factors)
    traits = [trait.take(joined.rows) for trait in selection.traits]
    notes = [*joined.notes, *separate(joined, trees, traits)]
    origin, available = joined.supplied.origin, joined.supplied.available
    root_years = np.median(joined.ages * factors) * 1000
    age_text = f"root {root_years:,.0f} years old" if is_dated else "undated"
    if is_dated and root_years > OLDEST_FAMILY and len(set(joined.languages.family)) == 1:
        notes.append(f"Caution: the root of {origin} is older than any language family. Is --unit right?")
    share = f"{count:,} of {available:,} in " if available > 1 else ""
    sample = TreeSample(tuple(trees), (joined.name,), (count,), (origin,), is_dated)
    return Part(joined.rows, joined.languages, sample, f"{joined.name} ({share}{origin}, {age_text})", notes)


def _reasons(selection: Selection, joins: Sequence[Joined], method: str) -> dict[int, str]:
    """Say why each row without a supplied tip is dropped, or nothing if its tree is to be generated."""
    placed = {row for joined in joins for row in joined.placed}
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


def _check_parts(parts: Sequence[Part], ages: Mapping[str, Age], roots: set[str], generated: bool) -> None:
    undated = [part.sample for part in parts if not part.sample.dated]
    if undated and len(undated) < len(parts):
        name, origin = undated[0].names[0], undated[0].origins[0]
        raise UrspracheError(
            f"{origin} is undated and the other trees are dated, so they cannot share rates. Give its root "
            f"an age, as in --ages {shlex.quote(f'{name}=5000')}, or its true --unit, or fit it alone."
        )
    if not generated and (idle := sorted(ages.keys() - roots)):
        raise UrspracheError(
            f"--ages can scale a supplied tree only by its root, {listing(sorted(roots))}, not by {idle[0]}."
        )
    if (tips := sum(len(part.rows) for part in parts)) > MAX_TIPS:
        raise UrspracheError(f"The trees have {tips:,} tips in all, and the limit is {MAX_TIPS:,}.")
