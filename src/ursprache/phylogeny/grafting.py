"""Attaching languages to a published tree, where the classification puts them.

A guide tree is generated for the published tips and the new languages together. Each of its branches that leads
only to new languages is then moved to the published tree, on the way from a neighbouring tip to the root. The
two trees differ in their ages, so ages are carried over by linear interpolation between landmarks that both
have: the tip and, for each named clade above it, the fork that joins the clade's published tips (its crown) and the
fork at which they meet others (its stem).
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.forest import Forest, TreeSample, clade_sums
from ursprache.core.jit import hot, jit
from ursprache.core.languages import Languages
from ursprache.phylogeny.subtrees import with_nodes_above

SHORTEST_BRANCH = 0.01
"""The millennia by which a grafted language is at least younger than the point at which it is attached."""
ANCESTOR_GAP = 0.1
"""An ancient language on a branch of fewer millennia than this is an ancestor of its sisters."""
ROOM = 0.95
"""The share of the available time that a clade takes if it has to be made younger to fit."""


class _Guide(NamedTuple):
    """The nodes of a guide tree.

    Attributes:
        parent, age, language: As in the forest, with ages in millennia before the present.
        published: How many published tips are at or below each node.
        twin: The node of the published tree that stands for a tip or a named clade, or -1.
        is_root: Whether it is a named clade whose ancestor is the published root.
    """

    parent: Ints
    age: Floats
    language: Ints
    published: Floats
    twin: Ints
    is_root: Bools


def graft(
    published: Sequence[Forest],
    guides: TreeSample,
    languages: Languages,
    seed: int,
    *,
    at_root: Collection[str] = (),
    spans_families: bool = False,
) -> Iterator[tuple[Forest, Ints, Ints]]:
    """Yield a published tree for each guide, with the guide's other languages attached. Its own ages stay.

    Args:
        published: Versions of one dated tree, which repeat if there are more guides.
        guides: Dated trees of the families of the new languages, with those of their tips that are classified.
        languages: What ``Forest.language`` counts in both: first the published tips, then the new languages.
        seed: For the choice among equally near tips.
        at_root: The clades whose ancestor is known to be the published root.
        spans_families: Whether each family has to stay below the point at which it meets another.

    Yields:
        The tree, the new number of each published node, and the node of each of ``guides.clades``.
    """
    size, generator = len(published[0].tips), np.random.default_rng(seed)
    in_guides = guides.forests[0].language
    members: dict[str, list[int]] = {}
    for row in in_guides[(in_guides >= 0) & (in_guides < size)].tolist():
        for name in {languages.family[row], *languages.lineage[row]}:
            members.setdefault(name, []).append(row)
    is_named_root = np.array([name in at_root for name in guides.clades], dtype=bool)
    nodes = np.array(list(guides.clades.values()), dtype=np.int64).reshape(-1, len(guides)).T
    runs = [members.get(name, []) for name in guides.clades]
    matches = [_twins(tree, runs, is_named_root) for tree in published[: len(guides)]]
    for number, (forest, named) in enumerate(zip(guides.forests, nodes, strict=True)):
        tree = published[number % len(published)]
        twin, score, is_root = (
            np.full(len(forest), -1),
            np.zeros(len(forest)),
            np.zeros(len(forest), dtype=bool),
        )
        twin[named], score[named] = matches[number % len(matches)]
        _drop_conflicts(forest.parent, twin, score, tree.parent)
        is_published = (forest.language >= 0) & (forest.language < size)
        twin[is_published] = tree.tips_by_language[forest.language[is_published]]
        is_root[named[is_named_root]] = True
        ages, counts = _ages(forest, languages), clade_sums(forest.parent, 1.0 * is_published)
        guide = _Guide(forest.parent, ages, forest.language, counts, twin, is_root)
        grafted, old, new = _attach(tree, guide, named, generator.random(len(forest)), spans_families)
        yield grafted, old, new[named]


def _twins(tree: Forest, clades: Sequence[list[int]], is_root: Bools) -> tuple[Ints, Floats]:
    """Find the node that best matches each list of tips, which need not be a clade of the tree, and its score."""
    rows = [row for clade in clades for row in clade]
    sizes = clade_sums(tree.parent, 1.0 * np.isin(tree.language, rows))
    stops = np.cumsum([0, *map(len, clades)])
    best, scores = _best_matches(tree.parent, sizes, tree.tips_by_language[rows], stops)
    return np.where(is_root, len(tree) - 1, best), np.where(is_root, 1, scores)


@jit
def _best_matches(parent: Ints, sizes: Floats, tips: Ints, stops: Ints) -> tuple[Ints, Floats]:
    """For each run of tips, find the lowest node with the best score: 2 shared / (size of node + size of run)."""
    best, scores, shared = np.full(len(stops) - 1, -1), np.zeros(len(stops) - 1), np.zeros(len(parent))
    for run in range(len(best)):
        members = tips[stops[run] : stops[run + 1]]
        for tip in members:
            node = tip
            while node >= 0:
                shared[node] += 1
                node = parent[node]
        for tip in members:
            node = tip
            while node >= 0 and shared[node] > 0:
                score = 2 * shared[node] / (sizes[node] + len(members))
                if score > scores[run]:
                    best[run], scores[run] = node, score
                shared[node] = 0
                node = parent[node]
    return best, scores


@jit
def _drop_conflicts(parent: Ints, twin: Ints, score: Floats, published_parent: Ints) -> None:
    """Where the twin of a clade holds that of the next larger clade, leave a twin only to the better match."""
    for node in range(len(parent) - 1, -1, -1):
        outer = parent[node]
        while twin[node] >= 0 and outer >= 0:
            if twin[outer] >= 0:
                if not _descends(published_parent, twin[outer], twin[node]) or score[node] == score[outer]:
                    break
                twin[node if score[node] < score[outer] else outer] = -1
            outer = parent[outer]


def _ages(forest: Forest, languages: Languages) -> Floats:
    """Return the age of each node in millennia before the present."""
    depth, tips, trees = forest.depth, forest.tips, forest.tree_of_node
    of_root = np.zeros(len(forest.roots))
    of_root[trees[tips]] = depth[tips] + languages.years_ago[forest.language[tips]] / 1000
    return np.asarray(np.maximum(of_root[trees] - depth, 0).round(9))


def _attach(
    tree: Forest, guide: _Guide, named: Ints, chance: Floats, spans_families: bool
) -> tuple[Forest, Ints, Ints]:
    """Return the grafted tree, and the place in it of the published nodes and of the guide's."""
    age, is_new = tree.heights[0] - tree.depth, guide.published == 0
    new = np.flatnonzero(is_new)
    top, oldest = _new_clades(guide.parent, guide.age, guide.language, is_new)
    # The points that the published tree needs: where a new clade hangs, and the ancestors of named clades.
    points = np.union1d(guide.parent[top[new]], named[~is_new[named]])
    below, point_age = np.zeros(len(is_new), np.int64), np.zeros(len(is_new))
    neighbour = _neighbours(guide, tree.parent, chance)
    _locate(points, guide, neighbour, oldest, tree.parent, age, spans_families, below, point_age)
    trunk, old, placed = with_nodes_above(tree, below[points], point_age[points] - age[below[points]])

    # A new clade keeps its ages, unless its point has become too young for them.
    stock, floor = guide.parent[top[new]], oldest[top[new]]
    room, needed = point_age[stock] - floor, guide.age[top[new]] - floor
    is_tight = (point_age[stock] < guide.age[stock]) & (needed > ROOM * room)
    factor = np.divide(ROOM * room, needed, out=np.ones(len(new)), where=is_tight)
    point_age[new] = guide.age[new] - (1 - factor) * np.maximum(guide.age[new] - floor, 0)

    number = np.full(len(is_new), -1)
    number[new], number[points] = np.arange(len(new)), len(new) + placed
    grafted = Forest(
        np.r_[number[guide.parent[new]], trunk.parent[:-1] + len(new), -1].astype(np.int32),
        np.r_[point_age[guide.parent[new]] - point_age[new], trunk.time],
        np.ones(len(new) + len(trunk)),
        np.r_[guide.language[new], trunk.language].astype(np.int32),
    )
    return grafted, old + len(new), number


@jit
def _new_clades(parent: Ints, age: Floats, language: Ints, is_new: Bools) -> tuple[Ints, Floats]:
    """Return the top of each new node's clade, and for every node the oldest language in its new children."""
    top, oldest = np.arange(len(parent)), np.where(is_new & (language >= 0), age, 0)
    for node in range(len(parent)):
        if is_new[node]:
            oldest[parent[node]] = max(oldest[parent[node]], oldest[node])
    for node in range(len(parent) - 1, -1, -1):
        if is_new[node] and is_new[parent[node]]:
            top[node] = top[parent[node]]
    return top, oldest


@jit
def _neighbours(guide: _Guide, parent: Ints, chance: Floats) -> Ints:
    """Choose a published tip below each node of the guide: if possible a living one that is where its clades are."""
    neighbour, penalty = np.full(len(guide.parent), -1), chance + (guide.age > 0)
    for node in range(len(neighbour)):
        if guide.language[node] >= 0 and guide.published[node]:
            neighbour[node] = node
        tip, above = neighbour[node], guide.parent[node]
        if tip < 0 or above < 0:
            continue
        if guide.twin[above] >= 0 and not _descends(parent, guide.twin[tip], guide.twin[above]):
            penalty[tip] += 2
        if neighbour[above] < 0 or penalty[tip] < penalty[neighbour[above]]:
            neighbour[above] = tip
    return neighbour


@hot
def _descends(parent: Ints, node: int, ancestor: int) -> bool:
    while 0 <= node < ancestor:
        node = parent[node]
    return node == ancestor


@hot
def _locate(
    points: Ints,
    guide: _Guide,
    neighbour: Ints,
    oldest: Floats,
    parent: Ints,
    age: Floats,
    spans_families: bool,
    below: Ints,
    point_age: Floats,
) -> None:
    """For some nodes of the guide, write their age in the published tree and the node that is then next below."""
    for point in points:
        low, low_twin, high, high_twin = _landmarks(point, neighbour[point], guide, parent)
        start, end = age[low_twin], age[high_twin] if high_twin >= 0 else np.inf
        if high_twin < 0 and spans_families and parent[low_twin] >= 0:
            ceiling = start + ROOM * (age[parent[low_twin]] - start)
            if max(start, guide.age[low]) + guide.age[high] - guide.age[low] > ceiling:
                end = ceiling
        # The fork of an attested ancestor is a landmark that keeps its date, if that lies between the others.
        node = low
        while node < high:
            node = guide.parent[node]
            is_ancestor = oldest[node] > 0 and guide.age[node] - oldest[node] < ANCESTOR_GAP
            if is_ancestor and start < guide.age[node] < end:
                if node > point:
                    high, end = node, guide.age[node]
                else:
                    low, start = node, guide.age[node]
        since = guide.age[point] - guide.age[low]
        if since <= 0:
            mapped = start
        elif end < np.inf:
            mapped = start + (end - start) * since / (guide.age[high] - guide.age[low])
        else:
            # Above the last landmark the guide's ages hold, but move back if the published tree is older.
            mapped = max(start, guide.age[low]) + since
        point_age[point] = mapped = max(mapped, oldest[point] + SHORTEST_BRANCH)
        node = low_twin
        while parent[node] >= 0 and age[parent[node]] < mapped:
            node = parent[node]
        below[point] = node


@hot
def _landmarks(point: int, tip: int, guide: _Guide, parent: Ints) -> tuple[int, int, int, int]:
    """Find the landmarks next below and above a point, on the way from a published tip to the guide's root.

    Each is a node of the guide and its twin in the published tree. Above the last landmark comes the guide's
    root, with the twin -1. A clade whose twin does not hold the landmark before it is passed over.
    """
    low, low_twin = tip, guide.twin[tip]
    node, fork, stem = tip, tip, -1
    while guide.parent[node] >= 0:
        below, node = node, guide.parent[node]
        if guide.published[node] > guide.published[below]:
            fork = node
            if stem >= 0:
                if fork > point:
                    return low, low_twin, fork, stem
                low, low_twin, stem = fork, stem, -1
        if guide.twin[node] >= 0 and _descends(parent, low_twin, guide.twin[node]):
            stem = max(parent[guide.twin[node]], guide.twin[node])
            if guide.is_root[node]:
                fork = node
            if fork > point:
                return low, low_twin, fork, guide.twin[node]
            low, low_twin = fork, guide.twin[node]
    return low, low_twin, node, -1
