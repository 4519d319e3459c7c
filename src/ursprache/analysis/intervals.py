"""Summaries of draws."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ursprache.core.arrays import Floats

WIDTH = 0.95
"""Every interval is the central one that holds this much of the posterior."""
TAILS = (1 - WIDTH) / 2, (1 + WIDTH) / 2


def pooled(draws: NDArray[Any]) -> NDArray[Any]:
    """Join the leading axes of chains and draws."""
    return draws.reshape(draws.shape[0] * draws.shape[1], *draws.shape[2:])


def interval(draws: Floats, centre: str = "mean") -> dict[str, Any]:
    """Return the ``mean`` or the ``median``, ``low`` and ``high`` along the first axis: of a vector, as floats."""
    median, low, high = np.quantile(draws, [0.5, *TAILS], axis=0, method="nearest")
    middle = median if centre == "median" else draws.mean(axis=0, dtype=float)
    summary = {centre: middle, "low": low.astype(float), "high": high.astype(float)}
    return summary if draws.ndim > 1 else {name: float(value) for name, value in summary.items()}


def share_above(draws: Floats, rival: Floats) -> Floats:
    """Return the probability that ``draws`` exceed ``rival``, along the first axis. Ties count half."""
    return np.asarray(((draws > rival) + 0.5 * (draws == rival)).mean(axis=0))


def share_largest(draws: Floats) -> Floats:
    """Return the probability that each entry of the last axis is the largest. Ties share equally."""
    is_largest = draws == draws.max(axis=-1, keepdims=True)
    return np.asarray((is_largest / is_largest.sum(axis=-1, keepdims=True)).mean(axis=0))
