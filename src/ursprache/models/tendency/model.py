"""The tendency model's assumptions. docs/reconstruct.md says how its constants were chosen.

A language or an ancestor of age ``t`` at the place ``x`` has a value for each state but the last. It shows the
first state whose value is above zero, or else the last. Each value is::

    mean + trend × √t + σ_descent u + σ_area × fade(t) × f(x) + noise

``u`` is a leaning that daughters inherit and slowly lose: an Ornstein–Uhlenbeck process down the trees. ``f`` is a
field with a Matérn 3/2 covariance, and ``fade(t) = exp(−t / fading)``, since today's map says little about the
distant past. Both have a variance of 1. The noise is a language's own variation, and what has faded of the field.
The variances of descent, area and own variation sum to 1.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.kernels.gaussian.dense import factorise, invert_factorised
from ursprache.kernels.gaussian.trees import Process
from ursprache.models.areas import matern
from ursprache.models.tendency.layout import Layout, Version

_JITTER = 1e-4
"""A variance of its own for each area, which keeps the field's covariance invertible at long ranges."""


class Parameters(NamedTuple):
    """What is learned of each trait.

    Attributes:
        descent, area: Their standard deviations, relative to that of a language's own variation.
        memory: The millennia in which the inherited leaning falls to 1/e.
        range: Of the field, in kilometres.
        fading: The millennia in which the field falls to 1/e.
        trend: The standard deviation of the normal prior of each state's trend, by which a family's lineages drift in
            parallel. Only ancient languages and proto-languages in the data can show a trend or the fading.
            Without them, both follow their priors, and the probabilities of all ancestors allow for that.
    """

    descent: float
    area: float
    memory: float
    range: float
    fading: float
    trend: float

    @property
    def shares(self) -> dict[str, float]:
        """The share of the variance that goes with ``descent``, with ``area``, and that is a language's ``own``."""
        total = 1 + self.descent**2 + self.area**2
        return {"descent": self.descent**2 / total, "area": self.area**2 / total, "own": 1 / total}


@dataclass(frozen=True)
class Tendency:
    """The model, by its constants.

    Attributes:
        medians, spreads: Each parameter has a lognormal prior with this median and this σ.
        shared_trend: The part of the trend's variance that all families have in common.
        mean_sd: Of the normal prior of each state's mean.
    """

    medians: Parameters = Parameters(descent=1.7, area=1.3, memory=10.0, range=1400.0, fading=6.0, trend=0.2)  # noqa: RUF009
    spreads: Parameters = Parameters(descent=0.6, area=0.6, memory=0.7, range=0.7, fading=0.7, trend=0.9)  # noqa: RUF009
    mean_sd: float = 1.0
    shared_trend: float = 0.2

    def parameters(self, coordinates: Floats) -> Parameters:
        """Return the parameters at coordinates whose prior is standard normal."""
        return Parameters(*(np.array(self.medians) * np.exp(np.array(self.spreads) * coordinates)).tolist())

    def weight_precision(self, layout: Layout, kilometres: float) -> tuple[Floats, float]:
        """Return the prior precision of the mean, the trend and the areas' values, and its log determinant."""
        covariance = np.diag(
            np.r_[self.mean_sd**2, np.ones(layout.trends), np.full(len(layout.distances), _JITTER)]
        )
        covariance[1 + layout.trends :, 1 + layout.trends :] += matern(layout.distances, kilometres)
        precision, unused = np.zeros(covariance.shape), np.zeros(len(covariance))
        log_determinant = factorise(covariance, unused)
        invert_factorised(covariance, unused, precision)
        return precision, -log_determinant

    def process(
        self,
        layout: Layout,
        version: Version,
        parameters: Parameters,
        precision: tuple[Floats, float] | None = None,
    ) -> Process:
        """Return the prior of the tips' values on one forest. ``precision`` saves computing that of the weights."""
        pattern, shares = version.pattern, parameters.shares
        kept = np.where(pattern.parent >= 0, np.exp(-version.time / parameters.memory), 0.0)
        field = np.exp(-version.age / parameters.fading)[:, None] * layout.blend
        # The last entry serves the inner nodes, whose row is -1.
        shared, family = parameters.trend * np.sqrt(
            np.outer([self.shared_trend, 1 - self.shared_trend], version.age)
        )
        unexplained = shares["area"] * (1 - field.sum(axis=1) ** 2) + family**2 * ~layout.has_trend
        noise = np.append(shares["own"] + unexplained, 0.0)
        added = shares["descent"] * (1 - kept**2) + noise[pattern.row]
        loadings = np.column_stack(
            [np.ones(len(field)), shared, family * layout.has_trend, math.sqrt(shares["area"]) * field]
        )
        return Process(kept, added, loadings, *(precision or self.weight_precision(layout, parameters.range)))

    def methods(self) -> str:
        """Describe the model and its fitting for a paper."""
        return (
            "Each trait was modelled by thresholds on a latent tendency: the sum of a leaning inherited along the "
            "trees (an Ornstein–Uhlenbeck process), a geographic field (Matérn 3/2) that fades with age, "
            "a trend in time that is partly each family's own, and each language's own "
            "variation. Ancestors vary as living languages do, and were placed by Brownian motion on the globe. The "
            "tendencies were integrated out by expectation propagation (Minka 2001). The strengths of descent and "
            "area, the memory of the leaning, the range and fading of the field and the size of the trend were "
            "estimated for each trait, and the probabilities average over their approximate (Laplace) posterior and "
            "over the trees. A trait with several states was a sequence of such thresholds, the commonest state first."
        )
