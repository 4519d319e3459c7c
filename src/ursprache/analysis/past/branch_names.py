"""Names for branches that mean the same in every tree of a sample."""

from collections import Counter
from itertools import takewhile

import numpy as np
import pandas as pd

from ursprache.core.arrays import Ints
from ursprache.core.forest import Forest
from ursprache.core.jit import jit
from ursprache.core.languages import Languages


class BranchNames:
    """Names a branch for what it leads to: a language, a whole clade, or ``part of`` the smallest that holds it.

    The languages are sorted by lineage. The lineage that all under a branch share is then the common prefix of
    the first and the last of them, so a branch is coded by those two ranks and its number of tips.
    """

    def __init__(self, languages: Languages) -> None:
        paths = [(family, *line) for family, line in zip(languages.family, languages.lineage, strict=True)]
        order = sorted(range(len(paths)), key=paths.__getitem__)
        self._paths, self._rank = [paths[row] for row in order], np.argsort(order)
        self._names = [languages.name[row] or languages.label[row] for row in order]
        self._sizes = Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))
        self._shape = (len(paths), len(paths), len(paths) + 1)

    def __call__(self, forest: Forest, nodes: Ints) -> Ints:
        """Return a code for the branch above each of the nodes."""
        extents = _extents(forest.parent, np.where(forest.language >= 0, self._rank[forest.language], -1))
        return np.asarray(np.ravel_multi_index(tuple(extents[:, nodes]), self._shape))

    def decode(self, codes: Ints) -> "pd.Categorical[str]":
        """Turn codes into names."""
        distinct, position = np.unique(codes, return_inverse=True)
        extents = np.transpose(np.unravel_index(distinct, self._shape)).tolist()
        return pd.Categorical([self._name(*extent) for extent in extents])[position]

    def _name(self, first: int, last: int, count: int) -> str:
        if count == 1:
            return self._names[first]
        levels = zip(self._paths[first], self._paths[last], strict=False)
        shared = tuple(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], levels))
        if not shared:
            return "several families"
        return shared[-1] if count == self._sizes[shared] else f"part of {shared[-1]}"


@jit
def _extents(parent: Ints, rank: Ints) -> Ints:
    """Return the lowest and the highest rank of the tips under each node, and their number."""
    extents = np.zeros((3, len(parent)), np.int64)
    for node in range(len(parent)):
        if rank[node] >= 0:
            extents[0, node], extents[1, node], extents[2, node] = rank[node], rank[node], 1
        above = parent[node]
        if above >= 0:
            is_first = extents[2, above] == 0
            extents[0, above] = extents[0, node] if is_first else min(extents[0, above], extents[0, node])
            extents[1, above] = max(extents[1, above], extents[1, node])
            extents[2, above] += extents[2, node]
    return extents
