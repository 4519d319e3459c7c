"""The linear map under which the posterior is close to a standard normal."""

from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats

MOST_DENSE = 80


class Metric(NamedTuple):
    """``position = centre + scale × z``, once the leading coordinates of ``z`` are multiplied by ``mixing``.

    Attributes:
        mixing: Lower triangular.
    """

    centre: Floats
    scale: Floats
    mixing: Floats

    @property
    def log_volume(self) -> float:
        """The logarithm of the map's determinant."""
        return float(np.log(self.scale).sum() + np.log(np.diag(self.mixing)).sum())

    def whiten(self, position: Floats) -> Floats:
        """Return the ``z`` of a position."""
        z, dense = (position - self.centre) / self.scale, len(self.mixing)
        z[:dense] = np.linalg.solve(self.mixing, z[:dense])
        return z


def unit_metric(size: int) -> Metric:
    """Return the map that changes nothing."""
    return Metric(np.zeros(size), np.ones(size), np.eye(0))


def estimate_metric(positions: Floats, gradients: Floats, dense: int) -> Metric:
    """Estimate the map from draws and the gradients of the log density at them.

    For a normal distribution the covariance of the gradients is the inverse of that of the draws. The
    geometric mean of the one and the other's inverse is then exact from few draws, where either alone is
    noisy. Both are shrunk towards their diagonal, the more so the fewer draws there are.
    """
    count = len(positions)
    centred, centred_gradients = positions - positions.mean(axis=0), gradients - gradients.mean(axis=0)
    scale = (((centred**2).sum(axis=0) + 1e-3) / ((centred_gradients**2).sum(axis=0) + 1e-3)) ** 0.25
    dense = dense if dense <= MOST_DENSE else 0
    ridge = np.eye(dense) * (2 + 0.25 * dense)
    spread, curvature = (
        (part.T @ part + ridge) / count
        for part in (centred[:, :dense] / scale[:dense], centred_gradients[:, :dense] * scale[:dense])
    )
    root = np.linalg.cholesky(curvature)
    values, vectors = np.linalg.eigh(root.T @ spread @ root)
    half = np.linalg.solve(root.T, vectors * values**0.25)
    covariance = half @ half.T
    # The mean gradient is zero at the posterior's mean, so it says how far the mean of the draws is off.
    shift = gradients.mean(axis=0) * scale
    shift[:dense] = covariance @ shift[:dense]
    return Metric(
        positions.mean(axis=0) + scale * np.clip(shift, -1, 1), scale, np.linalg.cholesky(covariance)
    )
