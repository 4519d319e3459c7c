"""Putting supplied trees on one scale of time, and making their lengths fit the data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.data_options import UNITS
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.trait import Trait
from ursprache.core.words import counted, listing
from ursprache.phylogeny.subtrees import clashes
from ursprache.study.supplied.placement import Joined

YEARS = {"years": 1, "centuries": 100, "millennia": 1000}
OLDEST, YOUNGEST = 600_000, 50
# The length that a repaired branch gets, as a share of the tree's height.
REPAIR = 1e-3


def years_per_length(joined: Joined, unit: str) -> float | None:
    """Return the years in one unit of a tree's lengths, or None if it is undated.

    The user's ``unit`` holds for a published dataset only if the one that it states is missing or absurd.
    """
    supplied, height = joined.supplied, float(np.median(joined.ages))
    if supplied.unit in UNITS and (not unit or _is_plausible(height, supplied.unit)):
        unit = supplied.unit
    if not unit:
        fitting = [name for name, years in YEARS.items() if 500 <= height * years <= 30_000]
        guess = f" In {fitting[-1]} that is {height * YEARS[fitting[-1]]:,.0f} years." if fitting else ""
        raise UrspracheError(
            f"{supplied.origin} does not say what its branch lengths measure. Its root is {height:,.6g} deep."
            f"{guess} Give --unit years, centuries or millennia, or --unit substitutions if it is undated."
        )
    if not _is_plausible(height, unit):
        years = height * YEARS[unit]
        raise UrspracheError(
            f"In {unit}, {supplied.origin} makes {joined.name} {years:,.{0 if years > 1 else 3}f} years old. "
            "Give the right --unit: years, centuries, millennia, or substitutions if it is undated."
        )
    return YEARS.get(unit)


def scaled(trees: Sequence[Forest], factors: Floats) -> list[Forest]:
    """Multiply the times of each tree by its factor."""
    return [replace(tree, time=tree.time * factor) for tree, factor in zip(trees, factors, strict=True)]


def separate(
    joined: Joined, trees: Sequence[Forest], traits: Sequence[Trait], *, tolerant: bool
) -> list[str]:
    """Give some length to zero-length branches between languages that differ, and say so.

    No model can explain such languages. Where every tree of the user's has them it is a fault of the input,
    and unless ``tolerant`` an error.
    """
    affected = 0
    groups: set[str] = set()
    for tree in trees:
        found = clashes(tree, traits)
        affected += bool(found)
        for nodes in found:
            rows = tree.language[nodes]
            groups.add(" and ".join(sorted(joined.languages.label[row] for row in rows[rows >= 0])[:4]))
            tree.time[nodes[rows >= 0]] = REPAIR * (tree.heights[0] or 1)
    if not affected:
        return []
    problem = f"{listing(sorted(groups), 3)} differ but are joined by branches of zero length"
    if affected == len(trees) and not (tolerant or joined.supplied.is_published):
        raise UrspracheError(
            f"In {joined.supplied.origin}, {problem}. Lengthen them, or --exclude one language."
        )
    where = f"{affected:,} of {counted(len(trees), 'tree')} of {joined.supplied.origin}"
    return [f"In {where}, {problem}: repaired by giving those branches {REPAIR:.1%} of the tree's height."]


def _is_plausible(height: float, unit: str) -> bool:
    years = height * YEARS.get(unit, 0)
    return years <= OLDEST and (not 0 < years < YOUNGEST or unit not in ("years", "centuries"))
