"""The trees and places of the tendency model. They are the same for every trait, and so are laid out once.

Each ancestor that is asked about becomes one more tip, without a value, on a branch of no length. So ancestors and
languages are predicted alike.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.jit import jit
from ursprache.core.study import Study
from ursprache.kernels.gaussian.trees import Pattern, new_pattern
from ursprache.models.areas import blend, find_areas, separations
from ursprache.models.places import millennia_per_unit, node_ages, node_places

_PLACING_FORESTS = 10


class Version(NamedTuple):
    """One forest, without nodes of one child: the millennia on the branch above each node, and each tip's age."""

    pattern: Pattern
    time: Floats
    age: Floats


@dataclass(frozen=True, eq=False)
class Layout:
    """The tips are the study's languages and then the ancestors. The weights are the mean, the trends and the areas.

    Attributes:
        trends: How many trends there are: one for all, and one for each tree that has an ancient language.
        has_trend: Whether a tip's tree has one. That of any other tree is as good as noise.
        blend: By tip, the weights of the nearest areas, which sum to 1, or to 0 for a tip without a place.
        distances: Between the centres of the areas, in kilometres along the chord.
        millennia: How many there are in one unit of the trees.
    """

    versions: list[Version]
    trends: int
    has_trend: Bools
    blend: Floats
    distances: Floats
    millennia: float


def lay_out(study: Study, ancestors: Ints) -> Layout:
    """Lay out a study, with the ancestors whose node in each forest is given, in the shape (forests, ancestors)."""
    languages, trees = study.languages, study.trees
    places = np.mean(
        [
            node_places(forest, languages.points)[np.r_[forest.tips_by_language, nodes]]
            for forest, nodes in zip(trees.forests[:_PLACING_FORESTS], ancestors, strict=False)
        ],
        axis=0,
    )
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    is_placed = np.isfinite(places[:, 0])
    centres = find_areas(languages.points) if is_placed.any() else np.eye(1, 3)
    areas, weights = blend(places, centres)
    areas, weights = np.minimum(areas, len(centres) - 1), weights * is_placed[:, None]
    forest = trees.forests[0]
    tree = forest.tree_of_node[np.r_[forest.tips_by_language, ancestors[0]]]
    with_ancients = np.unique(tree[: len(languages)][languages.years_ago > 0])
    has_trend, trends = np.isin(tree, with_ancients), 1 + len(with_ancients)
    own_trend = np.where(has_trend, 2 + np.searchsorted(with_ancients, tree), 1)
    columns = np.column_stack([np.full(len(tree), 0), np.full(len(tree), 1), own_trend, 1 + trends + areas])
    unit = millennia_per_unit(trees)

    versions = []
    for forest, nodes in zip(trees.forests, ancestors, strict=True):
        # The new tips go first, since children come before their parents.
        parent = np.r_[nodes, forest.parent]
        parent = np.where(parent < 0, -1, parent + len(nodes))
        row, time = (
            np.r_[len(languages) + np.arange(len(nodes)), forest.language],
            np.r_[0 * nodes, forest.time],
        )
        parent, row, time = _without_lone_children(parent, row, time * unit)
        age = node_ages(forest, study) * unit
        tip_ages = np.maximum(np.r_[age[forest.tips_by_language] * trees.dated, age[nodes]], 0)
        versions.append(Version(new_pattern(parent, row, columns), time, tip_ages))
    return Layout(versions, trends, has_trend, weights, separations(centres), float(unit))


@jit
def _without_lone_children(parent: Ints, row: Ints, time: Floats) -> tuple[Ints, Ints, Floats]:
    """Join the two branches at each node of one child. Also give each tip that has children a twin without any."""
    children = np.zeros(len(parent), np.int64)
    for above in parent:
        if above >= 0:
            children[above] += 1
    is_kept = (children != 1) | (row >= 0)
    has_twin = (children > 0) & (row >= 0)
    number = np.cumsum(1 * is_kept + has_twin) - 1
    new_parent, new_row, new_time = (
        np.full(number[-1] + 1, -1),
        np.full(number[-1] + 1, -1),
        np.zeros(number[-1] + 1),
    )
    parent, time = parent.copy(), time.copy()
    for node in range(len(parent) - 1, -1, -1):
        above = parent[node]
        if above >= 0 and not is_kept[above]:
            parent[node], time[node] = parent[above], time[node] + time[above]
        if is_kept[node]:
            new_parent[number[node]] = number[parent[node]] if parent[node] >= 0 else -1
            new_time[number[node]] = time[node]
            new_row[number[node] - has_twin[node]] = row[node]
            if has_twin[node]:
                new_parent[number[node] - 1] = number[node]
    return new_parent, new_row, new_time
