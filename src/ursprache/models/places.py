"""Where and when ancestors were spoken."""

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.jit import jit
from ursprache.core.study import Study

UNDATED_DEPTH = 5.0
_SHORTEST = 1e-3
"""A branch counts as at least this share of the mean branch, so that no single tip pins its parent."""


def millennia_per_unit(trees: TreeSample) -> float:
    """Return 1 for dated trees. Undated ones count as if the deepest were ``UNDATED_DEPTH`` millennia old."""
    return 1.0 if trees.dated else UNDATED_DEPTH / float(trees.forests[0].heights.max() or 1.0)


def node_ages(forest: Forest, study: Study) -> Floats:
    """Return each node's age, in the unit of the trees. A tree's deepest tip has the date of its latest language."""
    dates = study.languages.years_ago / 1000 * study.trees.dated
    tree, latest = forest.tree_of_node, np.full(len(forest.roots), np.inf)
    np.minimum.at(latest, tree[forest.tips], dates[forest.language[forest.tips]])
    return np.asarray((forest.heights + latest)[tree] - forest.depth)


def node_places(forest: Forest, points: Floats) -> Floats:
    """Return each node's point on the unit sphere, given the languages'. In a tree without any they are NaN.

    It is the posterior mean under Brownian motion of the points in space, put back on the sphere.
    """
    known = np.where((forest.language >= 0)[:, None], points[forest.language], np.nan)
    places = _smooth(forest.parent, forest.time + _SHORTEST * (forest.time.mean() or 1.0), known)
    with np.errstate(invalid="ignore"):
        return np.asarray(places / np.linalg.norm(places, axis=1, keepdims=True))


@jit
def _smooth(parent: Ints, length: Floats, known: Floats) -> Floats:
    """Going up, a node has the precision-weighted mean of its children. Going down, its parent joins them."""
    sums, precision, is_known = np.zeros(known.shape), np.zeros(len(parent)), np.isfinite(known[:, 0])
    for node in range(len(parent)):
        if parent[node] >= 0 and (is_known[node] or precision[node]):
            weight = 1 / (length[node] + (0.0 if is_known[node] else 1 / precision[node]))
            precision[parent[node]] += weight
            for axis in range(3):
                mean = known[node, axis] if is_known[node] else sums[node, axis] / precision[node]
                sums[parent[node], axis] += weight * mean
    places = known.copy()
    for node in range(len(parent) - 1, -1, -1):
        if not is_known[node]:
            weight = 1 / length[node] if parent[node] >= 0 else 0.0
            for axis in range(3):
                above = weight * places[parent[node], axis] if weight else 0.0
                places[node, axis] = (sums[node, axis] + above) / (precision[node] + weight)
    return places
