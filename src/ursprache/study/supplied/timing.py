"""Putting supplied trees on one scale of time, and making their lengths fit the data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Bools, Floats
from ursprache.core.data_options import UNITS
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.formats.trees.supplied import LONGEST
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.subtrees import clashes
from ursprache.study.supplied.placement import Joined

YEARS = {"years": 1, "centuries": 100, "millennia": 1000}
# The years that a root may have. Our species is about 300,000 years old, and the deepest accepted family,
# Afro-Asiatic, has been put at up to 25,000.
YOUNGEST, OLDEST_FAMILY, OLDEST = 50, 40_000, 300_000
# The length that a repaired branch gets, as a share of the tree's height.
REPAIR = 1e-3


def scale_factors(joined: Joined, age: Age | None, seed: int) -> tuple[Floats, bool]:
    """Return the millennia per unit of length of each tree, by its unit or a given age, and whether it is dated."""
    count = len(joined.trees)
    if age is None:
        years = _years_per_length(joined)
        return np.full(count, years / 1000 if years else 1.0), years is not None
    if joined.ages.min() < 1 / LONGEST:
        raise UrspracheError(f"{joined.supplied.origin} has no depth, so --ages cannot scale it.")
    drawn = age.draw(np.random.default_rng(seed), count) if count > 1 else np.mean(age.mean)
    return drawn / 1000 / joined.ages, True


def _years_per_length(joined: Joined) -> float | None:
    """Return the years in one unit of a tree's lengths, or None if it is undated.

    The user's unit holds for a published dataset only if the one that it states is missing or absurd.
    """
    supplied, unit, height = joined.supplied, joined.unit, float(np.median(joined.ages))
    if supplied.unit in UNITS and (not unit or not _absurd(joined, supplied.unit).all()):
        unit = supplied.unit
    if not unit:
        fitting = [name for name, years in YEARS.items() if 500 <= height * years <= 30_000]
        guess = f" In {fitting[-1]} that is {height * YEARS[fitting[-1]]:,.0f} years." if fitting else ""
        raise UrspracheError(
            f"{supplied.origin} does not say what its branch lengths measure. Its root is {height:,.6g} deep."
            f"{guess} Give --unit years, centuries or millennia, or --unit substitutions if it is undated."
        )
    if (is_absurd := _absurd(joined, unit)).any():
        years = joined.ages[is_absurd][0] * YEARS[unit]
        age = f"{joined.name} {years:,.{0 if years > 1 else 3}f} years old"
        if is_absurd.all():
            raise UrspracheError(
                f"In {unit}, {supplied.origin} makes {age}. "
                "Give the right --unit: years, centuries, millennia, or substitutions if it is undated."
            )
        raise UrspracheError(
            f"In {unit}, {is_absurd.sum():,} of the {len(is_absurd):,} trees taken from {supplied.origin} cannot "
            f"be right: one makes {age}, while the median is {height * YEARS[unit]:,.0f}. Check that --unit "
            "holds for all of them, and give --burn-in if the file starts before its chain has settled."
        )
    return YEARS.get(unit)


def scaled(trees: Sequence[Forest], factors: Floats) -> list[Forest]:
    """Multiply the times of each tree by its factor."""
    return [replace(tree, time=tree.time * factor) for tree, factor in zip(trees, factors, strict=True)]


def separate(
    origin: str, languages: Languages, trees: Sequence[Forest], traits: Sequence[Trait]
) -> list[str]:
    """Give some length to zero-length branches between languages that differ, which no model can explain."""
    affected = 0
    groups: set[str] = set()
    for tree in trees:
        clashing = clashes(tree, traits)
        affected += bool(clashing)
        for nodes in clashing:
            rows = tree.language[nodes]
            groups.add(" and ".join(sorted(languages.name[row] for row in rows[rows >= 0])[:4]))
            tree.time[nodes[rows >= 0]] = REPAIR * (tree.heights[0] or 1)
    if not affected:
        return []
    share = f"{affected:,} of {len(trees):,} trees of " if len(trees) > 1 else ""
    return [
        f"In {share}{origin}, {listing(sorted(groups), 3)} differ but are joined by branches of "
        f"zero length: repaired by giving those branches {REPAIR:.1%} of the tree's height."
    ]


def _absurd(joined: Joined, unit: str) -> Bools:
    """Tell for each tree whether its root is too old or too young in this unit."""
    years = joined.ages * YEARS.get(unit, 0)
    is_absurd: Bools = years > (OLDEST_FAMILY if joined.is_one_family else OLDEST)
    # A tree that is too young in millennia has no larger unit to blame, unless the other trees are older.
    if unit != "millennia" or np.median(years) > 10 * YOUNGEST:
        is_absurd |= (years > 0) & (years < YOUNGEST)
    return is_absurd
