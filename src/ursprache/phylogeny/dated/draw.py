"""Time trees that keep every clade of the classification."""

from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.jit import hot
from ursprache.phylogeny.batch import UNUSED, Batch
from ursprache.phylogeny.classification import Classification, Node
from ursprache.phylogeny.constants import Branching
from ursprache.phylogeny.dated.branching import AGE, COLUMNS, FLOOR, POOL, date, keep_sampled, resolve
from ursprache.phylogeny.dated.known import SHORTEST_TIP, draw_known

BLOCK = 500
"""So many versions are drawn at a time, which bounds the memory for the unsampled part of the tree."""


def dated_trees(
    tree: Classification, model: Branching, generator: np.random.Generator, count: int
) -> tuple[Batch, dict[str, Ints]]:
    """Resolve and date the classification ``count`` times, and keep the sampled part.

    Ages are drawn from the top down, so a clade without sampled languages need not be resolved: it is a leaf
    with its size, its place and its oldest date. Also returns the node of each of ``tree.clades`` in each version.
    """
    inner = [node for node in reversed(tree.top.subtree()) if node.is_sampled and node.children]
    leaves = [*tree.tips, *(child for node in inner for child in node.children if not child.is_sampled)]
    # A node of k children takes k - 1 rows, one for each join, and is itself the last of them.
    tops = len(leaves) - 1 + np.cumsum([max(len(node.children) - 1, 1) for node in inner])
    row_of = dict(zip([*leaves, *inner], [*range(len(leaves)), *tops.tolist()], strict=True))
    clade = np.zeros((tops[-1] + 1, COLUMNS))
    clade[list(row_of.values()), :FLOOR] = [(*_point(node), node.size, bool(node.name)) for node in row_of]

    children = np.concatenate(
        [_by_place([row_of[child] for child in node.children], clade) for node in inner]
    )
    polytomies = children, np.cumsum([0, *(len(node.children) for node in inner)]), tops
    scratch = clade, np.empty(len(clade), np.int32), np.empty(POOL, np.int64), np.empty((POOL, POOL))
    model = Branching._make(map(float, model))

    named = np.array([row_of[node] for node in tree.clades.values()])
    is_marked = np.arange(len(clade)) < len(tree.tips)
    is_marked[named] = True
    batch = Batch.blank(count, len(tree.tips) - 1 + int(is_marked.sum()))
    batch.parent[:], batch.language[:, : len(tree.tips)] = UNUSED, np.arange(len(tree.tips))
    named_nodes = np.empty((count, len(named)), np.int32)
    for start in range(0, count, BLOCK):
        block = slice(start, start + BLOCK)
        ages = np.zeros((len(named_nodes[block]), len(clade)))
        for node, years in draw_known(tree.top, model, generator, len(ages)).items():
            # An unresolved clade is a leaf, whose floor is SHORTEST_TIP above its age.
            row = row_of[next(holder for holder in (node, *node.ancestors()) if holder in row_of)]
            is_unresolved = bool(node.children) and row < len(leaves)
            ages[:, row] = np.maximum(ages[:, row], years - SHORTEST_TIP if is_unresolved else years)
        draws = ages, generator.random(ages.shape), generator.standard_normal(ages.shape)
        number = np.empty(ages.shape, np.int32)
        _sample(polytomies, model, draws, is_marked, scratch, number, batch.parent[block], batch.time[block])
        named_nodes[block] = number[:, named]
    return batch, dict(zip(tree.clades, named_nodes.T, strict=True))


def _point(node: Node) -> list[float]:
    """Return a node's place, or else that of its nearest relatives."""
    while node.point is None and node.parent:
        node = node.parent
    return [0, 0, 0] if node.point is None else list(node.point.tolist())


def _by_place(rows: Sequence[int], clade: Floats) -> Sequence[int]:
    """Put the children of a polytomy that is too large for the pool in the order of their places on the map."""
    if len(rows) <= POOL:
        return rows
    from scipy.spatial import KDTree

    return [rows[index] for index in KDTree(clade[rows, :3], leafsize=1).indices.tolist()]


@hot
def _sample(
    polytomies: tuple[Ints, Ints, Ints],
    model: Branching,
    draws: tuple[Floats, Floats, Floats],
    is_marked: Bools,
    scratch: tuple[Floats, Ints, Ints, Floats],
    number: Ints,
    kept_parent: Ints,
    kept_time: Floats,
) -> None:
    """Take each version through the three compiled steps."""
    children, starts, tops = polytomies
    ages, chance, noise = draws
    clade, parent, pool, odds = scratch
    leaves = len(children) + 1 - len(tops)
    for version in range(len(ages)):
        for node in range(len(clade)):
            clade[node, AGE], clade[node, FLOOR] = ages[version, node], ages[version, node] + SHORTEST_TIP
        parent[len(parent) - 1] = -1
        resolve(children, starts, tops, model.closeness, chance[version], clade, parent, pool, odds)
        date(parent, leaves, model, noise[version], clade)
        keep_sampled(parent, clade, is_marked, number[version], kept_parent[version], kept_time[version])
