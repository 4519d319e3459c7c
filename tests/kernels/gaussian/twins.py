"""Dense, slow twins of the Gaussian kernels."""

import numpy as np
from scipy.stats import norm


def covariance_of_tips(pattern, process):
    """Write each node's value as a sum of independent normal steps."""
    count = len(pattern.parent)
    steps = np.diag(np.sqrt(process.added))
    for node in reversed(range(count)):
        if pattern.parent[node] >= 0:
            steps[node] += process.kept[node] * steps[pattern.parent[node]]
    tips = [int(np.flatnonzero(pattern.row == row)[0]) for row in range(len(process.loadings))]
    loadings = np.zeros((len(tips), len(process.precision)))
    for row, node in enumerate(tips):
        np.add.at(
            loadings[row],
            pattern.column[pattern.start[node] : pattern.start[node + 1]],
            process.loadings[row],
        )
    return steps[tips] @ steps[tips].T + loadings @ np.linalg.inv(process.precision) @ loadings.T


def dense_posterior(covariance, precision, shift):
    """Return the log integral of the factors, and the posterior mean and covariance."""
    widened = np.eye(len(shift)) + covariance * precision
    posterior = np.linalg.solve(widened, covariance)
    return 0.5 * (shift @ posterior @ shift - np.linalg.slogdet(widened)[1]), posterior @ shift, posterior


def dense_propagation(covariance, signs):
    """Update one factor at a time. A sign is 1, -1, or 0 without a value. Return each cavity's P(value > 0)."""
    precision, shift, chances = np.zeros((3, len(signs)))
    for _ in range(12):
        for tip, sign in enumerate(signs):
            _, mean, posterior = dense_posterior(covariance, precision, shift)
            variance = 1 / (1 / posterior[tip, tip] - precision[tip])
            centre = variance * (mean[tip] / posterior[tip, tip] - shift[tip])
            chances[tip] = norm.cdf(centre / np.sqrt(variance))
            if sign:
                x = sign * centre / np.sqrt(variance)
                ratio = norm.pdf(x) / norm.cdf(x)
                new_mean, new_variance = (
                    centre + sign * np.sqrt(variance) * ratio,
                    variance * (1 - ratio * (ratio + x)),
                )
                precision[tip], shift[tip] = (
                    1 / new_variance - 1 / variance,
                    new_mean / new_variance - centre / variance,
                )
    return chances


def simulate_states(covariance, states, count, random):
    """Return the state of each tip in each of ``count`` data sets."""
    normal = random.standard_normal((count, states - 1, len(covariance)))
    values = normal @ np.linalg.cholesky(covariance).T
    return np.cumprod(values <= 0, axis=1).sum(axis=1)
