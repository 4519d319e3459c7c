"""What a covariate was in the past, given the languages' values.

The covariate is ``mean + u + e``. ``u`` is inherited and slowly lost: an Ornstein–Uhlenbeck process down the trees.
``e`` is a language's own departure, which lasts ``OWN_LIFETIME`` and is not passed on. Given the languages' values,
the covariate is then normal at every point of every branch. The trait has no say in it.
"""

from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest, TreeSample
from ursprache.kernels.gaussian.trees import (
    Memory,
    Pattern,
    Process,
    find_marginals,
    integrate,
    new_memory,
    new_pattern,
)
from ursprache.models.places import millennia_per_unit

OWN_LIFETIME = 0.5
"""In millennia."""
_USUAL_LIFETIME, _LEAST_SD, _FITTING_FORESTS, _SHORTEST = 5.0, 0.05, 3, 1e-6


class Inheritance(NamedTuple):
    """The process of one covariate. In ``lifetime`` millennia, the inherited part falls to 1/e."""

    mean: float
    inherited_sd: float
    own_sd: float
    lifetime: float

    @property
    def inherited_share(self) -> float:
        """The share of the variance that is inherited."""
        return self.inherited_sd**2 / (self.inherited_sd**2 + self.own_sd**2)


class Lineages:
    """One forest, prepared for the Gaussian passes. ``unit`` turns its times into millennia."""

    def __init__(self, forest: Forest, unit: float) -> None:
        self._forest, self._time, self._unit = forest, np.maximum(unit * forest.time, _SHORTEST), unit
        self._no_columns: Ints = np.zeros((len(forest.tips), 1), np.int64)
        self._pattern: Pattern = new_pattern(
            forest.parent.astype(int), forest.language.astype(int), self._no_columns
        )
        self._memory: Memory = new_memory(self._pattern, 1)

    def log_likelihood(self, values: Floats, inheritance: Inheritance) -> float:
        """Return the log density of the languages' values, of which NaN is none."""
        kept = np.where(self._forest.parent >= 0, np.exp(-self._time / inheritance.lifetime), 0.0)
        added = inheritance.inherited_sd**2 * (1 - kept**2)
        self._process = Process(kept, added, 0.0 * self._no_columns, np.eye(1), 0.0)
        precision, departure = (
            np.isfinite(values) / inheritance.own_sd**2,
            np.nan_to_num(values - inheritance.mean),
        )
        constant = (
            np.isfinite(values).sum() * np.log(2 * np.pi * inheritance.own_sd**2) + precision @ departure**2
        )
        integral = integrate(self._pattern, self._process, precision, precision * departure, self._memory)
        return float(integral - constant / 2)

    def along_branches(
        self, values: Floats, inheritance: Inheritance, before: Floats
    ) -> tuple[Floats, Floats]:
        """Return the mean and the variance at times ``before`` each node, on its branch. Nodes are the last axis."""
        self.log_likelihood(values, inheritance)
        forest, process, memory = self._forest, self._process, self._memory
        find_marginals(self._pattern, process, memory, np.zeros(len(values)), np.zeros(len(values)))
        is_root = forest.parent < 0
        parent = np.where(is_root, np.arange(len(forest)), forest.parent)
        passed = np.where(is_root, 1.0, process.kept / (1 + process.added * memory.curvature))

        # Between two nodes, u is a weighted sum of theirs, plus noise.
        before = np.minimum(self._unit * before, self._time)
        below, above = (
            np.exp(-before / inheritance.lifetime),
            np.exp((before - self._time) / inheritance.lifetime),
        )
        lost = 1 - (below * above) ** 2
        of_parent, of_node = above * (1 - below**2) / lost, below * (1 - above**2) / lost
        variance = inheritance.inherited_sd**2 * (1 - above**2) * (1 - below**2) / lost
        # At a language with a value, e is that value less the mean and u.
        departure = np.append(values - inheritance.mean, np.nan)[forest.language]
        own = np.isfinite(departure) * np.exp(-before / OWN_LIFETIME)
        of_node -= own
        mean = of_parent * memory.mean[parent] + of_node * memory.mean + own * np.nan_to_num(departure)
        variance += inheritance.own_sd**2 * (1 - own**2) + of_node**2 * memory.variance
        variance += of_parent * (of_parent + 2 * of_node * passed) * memory.variance[parent]
        return inheritance.mean + mean, variance


def fit_inheritance(trees: TreeSample, values: Floats) -> Inheritance:
    """Return the likeliest process, under weak priors that matter only with few languages."""
    from scipy.optimize import minimize

    forests = [Lineages(forest, millennia_per_unit(trees)) for forest in trees.forests[:_FITTING_FORESTS]]
    centre, scale = np.nanmean(values), np.nanstd(values)

    def inheritance(x: Floats) -> Inheritance:
        inherited, own = scale * (_LEAST_SD + 0.6 * np.exp(x[1:3]))
        return Inheritance(
            *map(float, (centre + scale * x[0], inherited, own, _USUAL_LIFETIME * np.exp(x[3])))
        )

    def loss(x: Floats) -> float:
        return float(
            x @ x / 4 - np.mean([forest.log_likelihood(values, inheritance(x)) for forest in forests])
        )

    return inheritance(minimize(loss, np.zeros(4), method="L-BFGS-B", bounds=[(-5, 5)] * 4).x)
