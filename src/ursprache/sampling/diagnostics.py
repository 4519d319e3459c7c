"""Whether chains have converged: rank-normalised R-hat and effective sample size (Vehtari et al. 2021).

Draws have the shape (chains, draws, quantities). The tests hold these functions to ArviZ's, which take longer
to import than a small fit takes to run.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ursprache.core.arrays import Floats

LEAST_ESS = 400
MOST_RHAT = 1.02
MOST_DIVERGENT = 0.005


@dataclass(frozen=True)
class Diagnostics:
    """How far a run can be trusted. Each list has one entry per name in ``quantities``.

    Attributes:
        ess: The effective size of the pooled draws, for the given trees.
        rhat: The largest among the trees on which several long chains ran.
        between_trees: The share of the posterior variance that lies between trees.
        divergences: Among the kept ``transitions``.
    """

    quantities: list[str]
    ess: list[float]
    rhat: list[float]
    between_trees: list[float]
    divergences: int
    transitions: int

    @property
    def failures(self) -> list[str]:
        """Each criterion that the run misses, in words."""
        failures = []
        if self.quantities and (ess := min(self.ess)) < LEAST_ESS:
            name = self.quantities[self.ess.index(ess)]
            failures.append(f"the effective sample size of {name} is {int(ess)}, below {LEAST_ESS}")
        if self.quantities and (rhat := max(self.rhat)) >= MOST_RHAT:
            failures.append(
                f"R-hat of {self.quantities[self.rhat.index(rhat)]} is {rhat:.3f}, not below {MOST_RHAT}"
            )
        if self.divergences >= MOST_DIVERGENT * self.transitions:
            failures.append(f"{self.divergences / self.transitions:.1%} of the transitions diverged")
        return failures

    @property
    def converged(self) -> bool:
        """Whether the run meets every criterion."""
        return not self.failures


def bulk_ess(draws: Floats) -> Floats:
    """Return each quantity's effective sample size, for the bulk of its distribution."""
    return mean_ess(_normal_scores(_split(draws)))


def rank_rhat(draws: Floats) -> Floats:
    """Return each quantity's R-hat: the larger of that of its ranks and that of its distance from the median."""
    halves = _split(draws)
    folded = np.abs(halves - np.median(halves, axis=(0, 1)))
    return np.asarray(np.maximum(_rhat(_normal_scores(halves)), _rhat(_normal_scores(folded))))


def between_share(draws: Floats, times: Floats) -> Floats:
    """Return the share of variance between the rows of ``draws``, less what autocorrelation ``times`` explain."""
    total = draws.var(axis=(0, 1)) + 1e-300
    noise = np.minimum(times / draws.shape[1], 0.999)
    return np.asarray(np.clip((draws.mean(axis=1).var(axis=0) / total - noise) / (1 - noise), 0, 1))


def mean_ess(draws: Floats) -> Floats:
    """Return the effective sample size of each quantity's mean, by Geyer's initial monotone sequence."""
    chains, length, _ = draws.shape
    size = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), size, axis=1)
    covariance = (
        np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=0), size, axis=0)[:length] / length
    )
    variance = covariance[0] + (draws.mean(axis=1).var(axis=0, ddof=1) if chains > 1 else 0)
    correlation = 1 - (covariance[0] * length / (length - 1) - covariance) / (variance + 1e-300)
    correlation[0] = 1
    count = max((length - 1) // 2, 1)
    pairs = correlation[0 : 2 * count : 2] + correlation[1 : 2 * count : 2]
    used = np.minimum(np.cumprod(pairs > 0, axis=0).sum(axis=0), count - 1)
    sums = (np.minimum.accumulate(pairs, axis=0) * (np.arange(count)[:, None] < used)).sum(axis=0)
    time = 2 * sums - 1 + np.maximum(correlation[2 * used, np.arange(len(used))], 0)
    total = chains * length
    return np.asarray(np.where(variance > 1e-20, total / np.maximum(time, 1 / np.log10(total)), total))


def _split(draws: Floats) -> Floats:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def _normal_scores(draws: Floats) -> Floats:
    """Replace each value by the normal quantile of its rank. Ties share their mean rank."""
    columns = draws.reshape(-1, draws.shape[2]).T
    count, quantile = columns.shape[1], NormalDist().inv_cdf
    table = np.array([quantile((half / 2 + 5 / 8) / (count + 1 / 4)) for half in range(2 * count - 1)])
    scores = np.empty(columns.shape)
    for column, score in zip(columns, scores, strict=True):
        _, group, sizes = np.unique(column, return_inverse=True, return_counts=True)
        score[:] = table[2 * np.cumsum(sizes) - sizes - 1][group]
    return scores.T.reshape(draws.shape)


def _rhat(draws: Floats) -> Floats:
    length = draws.shape[1]
    within, between = draws.var(axis=1, ddof=1).mean(axis=0), draws.mean(axis=1).var(axis=0, ddof=1)
    return np.asarray(np.sqrt((length - 1) / length + between / (within + 1e-20)))
