"""The alternative trees of one family, as arrays with a row for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest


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

    def versions(self) -> tuple[Forest, ...]:
        """Return each version as a forest."""
        return tuple(Forest(*version) for version in zip(*self, strict=True))


def draw_rates(spread: float, generator: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Draw lognormal multipliers of mean 1 whose logarithms have the standard deviation ``spread``."""
    return generator.lognormal(-(spread**2) / 2, spread, shape)
