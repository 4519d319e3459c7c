"""Trees as arrays."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import jit


@dataclass(frozen=True, eq=False)
class Forest:
    """One or more rooted trees, one after the other.

    Children come before their parents, so each tree is a run of nodes that ends in its root. A node may have
    any number of children. An isolate is a tree of one node.

    Attributes:
        parent: int32. Each node's parent, or -1 at a root.
        time: The duration of the branch above each node, in millennia if the trees are dated. 0 at a root.
        rate: How fast traits change on that branch, relative to the mean.
        language: int32. The row of the language at each tip, or -1 at an inner node.
    """

    parent: Ints
    time: Floats
    rate: Floats
    language: Ints

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def length(self) -> Floats:
        """The opportunity for change on each branch: its time multiplied by its rate."""
        return self.time * self.rate

    @cached_property
    def roots(self) -> Ints:
        """The last node of each tree."""
        return np.flatnonzero(self.parent < 0)

    @property
    def tips(self) -> Ints:
        """The nodes that carry a language."""
        return np.flatnonzero(self.language >= 0)

    @property
    def tips_by_language(self) -> Ints:
        """The same nodes, in the order of their languages."""
        tips = self.tips
        return tips[np.argsort(self.language[tips])]

    @property
    def tree_of_node(self) -> Ints:
        """The number of the tree that each node is in."""
        return np.repeat(np.arange(len(self.roots)), np.diff(self.roots, prepend=-1))

    @property
    def depth(self) -> Floats:
        """The time from each node's root down to it."""
        return path_sums(self.parent, self.time)

    @property
    def heights(self) -> Floats:
        """The time from each root to its deepest tip: the age of the root."""
        return np.maximum.reduceat(self.depth, np.r_[0, self.roots[:-1] + 1])

    def tree(self, number: int) -> "Forest":
        """Return one of the trees, as a forest of its own."""
        start = int(self.roots[number - 1]) + 1 if number else 0
        nodes = slice(start, int(self.roots[number]) + 1)
        parent = np.maximum(self.parent[nodes] - start, -1).astype(np.int32)
        return Forest(parent, self.time[nodes], self.rate[nodes], self.language[nodes])

    @staticmethod
    def join(forests: Sequence["Forest"]) -> "Forest":
        """Put forests one after the other."""
        sizes = [len(forest) for forest in forests]
        shift = np.repeat(np.cumsum(sizes) - sizes, sizes)
        parent = np.concatenate([forest.parent for forest in forests])
        return Forest(
            np.where(parent < 0, -1, parent + shift).astype(np.int32),
            np.concatenate([forest.time for forest in forests]),
            np.concatenate([forest.rate for forest in forests]),
            np.concatenate([forest.language for forest in forests]),
        )


@dataclass(frozen=True, eq=False)
class TreeSample:
    """Alternative forests. In each, tree ``k`` joins the same languages, and every language is one tip.

    Attributes:
        forests: The alternatives.
        names: The name of each tree's root.
        distinct: How many different versions of each tree there are. Where that is fewer than the forests,
            they repeat in turn: forest ``i`` holds version ``i % distinct``.
        origins: The method, source or file that each tree came from.
        dated: Whether times are millennia. If not, they are lengths in an unknown unit.
        clades: By a clade's name, the node of its ancestor in each forest, where the trees mark it.
    """

    forests: tuple[Forest, ...]
    names: tuple[str, ...]
    distinct: tuple[int, ...]
    origins: tuple[str, ...]
    dated: bool = True
    clades: Mapping[str, Ints] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.forests)

    def only(self, number: int) -> "TreeSample":
        """Return a sample of just one of the forests."""
        clades = {name: nodes[number : number + 1] for name, nodes in self.clades.items()}
        return replace(self, forests=(self.forests[number],), distinct=(1,) * len(self.names), clades=clades)

    def first(self, count: int) -> "TreeSample":
        """Return a sample of at most so many of the forests."""
        clades = {name: nodes[:count] for name, nodes in self.clades.items()}
        distinct = tuple(min(versions, count) for versions in self.distinct)
        return replace(self, forests=self.forests[:count], distinct=distinct, clades=clades)

    @staticmethod
    def join(samples: Sequence["TreeSample"]) -> "TreeSample":
        """Put samples of different families side by side. Shorter samples repeat.

        A name that marks a node in several of them marks none.
        """
        count = max(map(len, samples))
        tally = Counter(name for part in samples for name in part.clades)
        clades: dict[str, Ints] = {}
        nodes_before = np.zeros(count, np.int32)
        for part in samples:
            versions = np.arange(count) % len(part)
            clades |= {
                name: nodes_before + nodes[versions]
                for name, nodes in part.clades.items()
                if tally[name] == 1
            }
            nodes_before += np.array(list(map(len, part.forests)), np.int32)[versions]
        return TreeSample(
            tuple(Forest.join([part.forests[i % len(part)] for part in samples]) for i in range(count)),
            tuple(name for part in samples for name in part.names),
            tuple(number for part in samples for number in part.distinct),
            tuple(origin for part in samples for origin in part.origins),
            all(part.dated for part in samples),
            clades,
        )


@jit
def path_sums(parent: Ints, values: Floats) -> Floats:
    """Sum ``values`` along the path from each node up to its root, the root's own value left out."""
    sums = np.zeros(len(parent))
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0:
            sums[node] = sums[parent[node]] + values[node]
    return sums


@jit
def clade_sums(parent: Ints, values: Floats) -> Floats:
    """Sum ``values`` over each node and all its descendants."""
    sums = values.copy()
    for node in range(len(parent)):
        if parent[node] >= 0:
            sums[parent[node]] += sums[node]
    return sums
