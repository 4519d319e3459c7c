"""The alternative trees of one family, as arrays with a row for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest

UNUSED = -2
"""The parent in the last columns, by which a version is shorter than its batch."""


class Batch(NamedTuple):
    """The arrays of a forest, each with a first axis over its versions."""

    parent: Ints
    time: Floats
    rate: Floats
    language: Ints

    @staticmethod
    def blank(count: int, nodes: int) -> "Batch":
        """Return versions in which every node is a root without a language."""
        absent = np.full((count, nodes), -1, np.int32)
        return Batch(absent, np.zeros(absent.shape), np.ones(absent.shape), absent.copy())

    @staticmethod
    def beside(batches: Sequence["Batch"]) -> "Batch":
        """Put the nodes of batches one after the other. Parents keep their numbers."""
        return Batch._make(np.hstack(columns) for columns in zip(*batches, strict=True))

    @staticmethod
    def side_by_side(batches: Sequence["Batch"]) -> "Batch":
        """Join the trees of different families, and renumber the parents in place."""
        nodes_before = np.zeros(len(batches[0].parent), np.int32)
        for batch in batches:
            np.add(batch.parent, nodes_before[:, None], out=batch.parent, where=batch.parent >= 0)
            nodes_before += batch.sizes
        whole = Batch.beside(batches)
        for row, size in enumerate(nodes_before.tolist()):
            is_used = whole.parent[row] != UNUSED
            for array in whole:
                array[row, :size] = array[row, is_used]
            whole.parent[row, size:] = UNUSED
        return whole

    @property
    def sizes(self) -> Ints:
        """The number of nodes in each version."""
        return np.asarray((self.parent != UNUSED).sum(axis=1), np.int32)

    def versions(self) -> tuple[Forest, ...]:
        """Return each version as a forest."""
        rows = zip(self.sizes.tolist(), *self, strict=True)
        return tuple(Forest(*(array[:size] for array in arrays)) for size, *arrays in rows)


def draw_rates(spread: float, generator: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Draw lognormal multipliers of mean 1 whose logarithms have the standard deviation ``spread``."""
    return generator.lognormal(-(spread**2) / 2, spread, shape)
