"""The tree sampler of Maurits and Griffiths (2014): neighbour joining on distances with noise."""

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.forest import path_sums
from ursprache.phylogeny.batch import Batch, draw_rates
from ursprache.phylogeny.distances.neighbour_joining import midpoint_root, neighbour_joining

NOISE = 2 / 30
SHORTEST_BRANCH = 0.001
"""As a share of the largest distance."""

MAX_JOINED = 3000
"""The most languages in one family. Neighbour joining takes time in the cube of their number."""


def noisy_trees(base: Floats, heights: Floats, rate_spread: float, generator: np.random.Generator) -> Batch:
    """Draw a tree from the distances ``base`` for each of the ``heights``, which its deepest tip reaches.

    Distances say nothing of time apart from rate, so the lognormal rates are part of the branches' times.
    """
    tips = len(base)
    lower = np.tri(tips, k=-1, dtype=bool)
    pairs, matrix = base[lower], np.empty_like(base)
    batch = Batch.blank(len(heights), 2 * tips - 1)
    rates = draw_rates(rate_spread, generator, batch.time.shape)
    for version, height in enumerate(heights):
        noisy = np.maximum(pairs + NOISE * generator.standard_normal(len(pairs)), 0)
        matrix[lower] = noisy / (noisy.max() or 1)
        parent, length = neighbour_joining(matrix)
        parent, length, tip_nodes = midpoint_root(parent, np.maximum(length, SHORTEST_BRANCH))
        length *= rates[version]
        batch.parent[version] = parent
        batch.time[version] = length * (height / path_sums(parent, length).max())
        batch.language[version, tip_nodes] = np.arange(tips)
    return batch
