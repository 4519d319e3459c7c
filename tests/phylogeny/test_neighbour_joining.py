"""Neighbour joining, midpoint rooting and the comparison of trees, against slower programs."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import squareform

from ursprache.core.forest import Forest
from ursprache.phylogeny.comparison import clades, path_lengths
from ursprache.phylogeny.distances.neighbour_joining import midpoint_root, neighbour_joining


def naive_paths(parent, length):
    child = np.flatnonzero(parent >= 0)
    edges = coo_array((length[child], (child, parent[child])), shape=(len(parent),) * 2)
    return shortest_path(edges.tocsr(), directed=False)


def random_distances(tips, seed):
    return squareform(np.random.default_rng(seed).uniform(0.5, 1, tips * (tips - 1) // 2))


def rooted(parent, length):
    parent, length, place = midpoint_root(parent, length)
    language = np.full(len(parent), -1, np.int32)
    language[place] = np.arange(len(place))
    return Forest(parent, length, np.ones(len(parent)), language)


@pytest.mark.parametrize("tips", [3, 4, 5, 17, 120])
def test_joins_as_scikit_bio_does(tips):
    skbio = pytest.importorskip("skbio")
    distance, names = random_distances(tips, tips), [str(tip) for tip in range(tips)]
    theirs = skbio.tree.nj(skbio.DistanceMatrix(distance, names), neg_as_zero=False)
    ours = naive_paths(*neighbour_joining(distance.copy()))[:tips, :tips]
    np.testing.assert_allclose(ours, theirs.cophenet(names).data, atol=1e-12)


@pytest.mark.parametrize("tips", [2, 3, 4, 9, 60])
def test_recovers_a_tree_from_its_own_distances(tips):
    parent, _ = neighbour_joining(random_distances(tips, 0))
    length = np.random.default_rng(1).uniform(0.1, 1, len(parent))
    distance = naive_paths(parent, length)[:tips, :tips]
    found = naive_paths(*neighbour_joining(np.tril(distance)))[:tips, :tips]
    np.testing.assert_allclose(found, distance)


@pytest.mark.parametrize("tips", [2, 3, 4, 7, 40])
@pytest.mark.parametrize("equal", [False, True])
def test_the_midpoint_root_keeps_the_paths_and_halves_the_longest(tips, equal):
    for seed in range(20):
        parent, _ = neighbour_joining(random_distances(tips, seed))
        length = np.ones(len(parent)) if equal else np.random.default_rng(seed).exponential(size=len(parent))
        distance = naive_paths(parent, length)[:tips, :tips]
        tree = rooted(parent, length)
        assert (tree.parent[:-1] > np.arange(len(tree) - 1)).all()
        assert set(np.bincount(tree.parent[:-1])) == {0, 2}
        assert tree.time.min() >= 0
        np.testing.assert_allclose(path_lengths(tree), distance, atol=1e-12)
        assert tree.heights[0] == pytest.approx(distance.max() / 2)


def test_clades_leave_out_tips_the_whole_and_repeats():
    parent, language = np.array([2, 2, 3, 5, 5, -1], np.int32), np.array([2, 0, -1, -1, 1, -1], np.int32)
    assert clades(Forest(parent, np.ones(6), np.ones(6), language)) == {frozenset({0, 2})}
