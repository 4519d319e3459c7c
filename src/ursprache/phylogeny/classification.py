"""A family's classification as a tree with polytomies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.languages import Languages

Path = tuple[str, ...]


def shared_start(paths: Sequence[Path]) -> Path:
    """Return the clades that all the paths begin with."""
    first, last = min(paths, default=()), max(paths, default=())
    return first[: next((i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]


def full_paths(members: Languages) -> list[Path]:
    """Return each lineage with the language itself as its last level, which its varieties share.

    A language that the classification does not know is put directly under the family's clade or, if there is
    none of that name, under the smallest clade that holds the others.
    """
    family = members.family[0]
    common = shared_start([lineage for lineage in members.lineage if lineage])
    is_clade = family in common
    home = common[: common.index(family) + 1] if is_clade else common
    return [
        (*(lineage or (home if is_clade or not code else ())), f"\0{code or label}")
        for lineage, code, label in zip(members.lineage, members.glottocode, members.label, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Classification:
    """The clades of one family that matter to its sample, children before parents.

    The first nodes are the languages. The last is the top of the classification, which is above ``root`` if
    the family is a part of a larger one. Clades of one child are left out, unless they are one of those two
    or have an age.

    Attributes:
        parent: Each node's parent, or -1 at the top.
        name: Each clade's name. An added root has the family's.
        root: The node of the family's ancestor.
        crown: The lowest node that holds all the languages.
        size: How many languages each clade has, sampled or not.
        branch_size: The same for the largest clade on the branch above the node.
        levels: The number of levels on the longest path from each node down to a language.
        depth: Each node's level, counted from 1 at the top.
        point: The mean place of each node's languages, inside the unit sphere.
    """

    parent: Ints
    name: tuple[str, ...]
    root: int
    crown: int
    size: Floats
    branch_size: Floats
    levels: Floats
    depth: Floats
    point: Floats


def classify(members: Languages, sizes: Mapping[str, int], keep: Collection[str]) -> Classification:
    """Nest one family's languages by their lineages. Clades named in ``keep`` stay even with one child.

    The root is the clade that has the family's name, or else the smallest that holds all the languages.
    Several top-level families hang from an added root.
    """
    family, count = members.family[0], len(members)
    paths = full_paths(members)
    common = shared_start([path[:-1] for path in paths])
    if not common:
        common, paths = (family,), [(family, *path) for path in paths]
    parent, name = _nest(paths)
    top = len(parent) - 1
    root = top - (common.index(family) if family in common else len(common) - 1)
    children = np.bincount(parent[:-1], minlength=top + 1).tolist()

    size, levels = [0.0] * (top + 1), [0.0] * (top + 1)
    for node, above in enumerate(parent):
        size[node] = max(size[node], sizes.get(name[node], 1) if node >= count else 1)
        if above >= 0:
            size[above] += size[node]
            levels[above] = max(levels[above], levels[node] + 1)

    kept = [children[node] != 1 or node in (root, top) or name[node] in keep for node in range(top + 1)]
    highest, depth = list(range(top + 1)), [1.0] * (top + 1)
    for node in range(top - 1, -1, -1):
        depth[node] += depth[parent[node]]
        if not kept[parent[node]]:
            highest[node] = highest[parent[node]]
    nodes = np.flatnonzero(kept)
    number = np.r_[np.cumsum(kept) - 1, -1]
    stems = np.array(highest)[nodes]
    new_parent = number[np.array(parent)[stems]]
    return Classification(
        new_parent,
        tuple(name[node] for node in nodes),
        int(number[root]),
        int(number[max((node for node in nodes if children[node] > 1), default=0)]),
        np.array(size)[nodes],
        np.array(size)[stems],
        np.array(levels)[nodes],
        np.array(depth)[nodes],
        _mean_points(new_parent, members.points),
    )


def _nest(paths: Sequence[Path]) -> tuple[list[int], list[str]]:
    """Return the parent and name of a tip per path, then of each clade. The paths share their first clade."""
    clades: dict[tuple[int, str], int] = {}
    above = []
    for path in paths:
        clade = -1
        for name in path:
            clade = clades.setdefault((clade, name), len(clades))
        above.append(clade)
    above += [clade for clade, _ in reversed(clades)]
    names = [""] * len(paths) + [name for _, name in reversed(clades)]
    return [len(above) - 1 - clade if clade >= 0 else -1 for clade in above], names


def _mean_points(parent: Ints, points: Floats) -> Floats:
    """Average the known places in each clade. A node without any takes the mean of its relatives."""
    located = np.flatnonzero(np.isfinite(points).all(axis=1))
    sums = np.zeros((len(parent), 4))
    sums[located] = np.c_[points[located], np.ones(len(located))]
    for node, above in enumerate(parent[:-1].tolist()):
        sums[above] += sums[node]
    for node in np.flatnonzero(sums[:-1, 3] == 0)[::-1]:
        sums[node] = sums[parent[node]]
    return sums[:, :3] / np.maximum(sums[:, 3:], 1)
