"""Pareto smoothing of importance ratios (Vehtari et al. 2024), for many sets of ratios at once."""

import math

import numpy as np

from ursprache.core.arrays import Floats

RELIABLE_SHAPE = 0.7
"""Beyond this Pareto shape, importance sampling is not to be trusted."""


def smooth_ratios(ratios: Floats) -> tuple[Floats, Floats]:
    """Replace each row's largest ratios by the quantiles of a fitted tail, and return each tail's shape too."""
    count = ratios.shape[1]
    length = int(min(0.2 * count, 3 * math.sqrt(count)))
    smoothed, shapes = ratios.copy(), np.zeros(len(ratios))
    if length < 5:
        return smoothed, shapes
    places = np.argpartition(ratios, -length - 1, axis=1)[:, -length - 1 :]
    places = np.take_along_axis(places, np.argsort(np.take_along_axis(ratios, places, 1), axis=1), 1)
    largest = np.take_along_axis(ratios, places, 1)
    # A tail that hardly varies has no shape, and needs no smoothing.
    rows = np.flatnonzero(largest[:, 1 + length // 8] > largest[:, 0] * (1 + 1e-4))
    shapes[rows], scale = _fit_tail(largest[rows, 1:] - largest[rows, :1])
    levels, shape = np.log1p(-(np.arange(length) + 0.5) / length), shapes[rows, None]
    quantiles = largest[rows, :1] + scale[:, None] * np.expm1(-shape * levels) / shape
    smoothed[rows[:, None], places[rows, 1:]] = np.minimum(quantiles, largest[rows, -1:])
    return smoothed, shapes


def _fit_tail(excess: Floats) -> tuple[Floats, Floats]:
    """Return the shape and scale of a generalised Pareto distribution, after Zhang & Stephens (2009)."""
    count = excess.shape[1]
    points = 30 + int(math.sqrt(count))
    spacing = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    grid = 1 / excess[:, -1:] + spacing / (3 * excess[:, int(count / 4 + 0.5) - 1, None])
    # At zero the profile is 0 / 0, which ties among the largest ratios can hit.
    grid = np.where(grid == 0, 1e-9 / excess[:, -1:], grid)
    shapes = np.transpose([np.log1p(-column[:, None] * excess).mean(axis=1) for column in grid.T])
    profile = count * (np.log(-grid / shapes) - shapes - 1)
    weights = np.exp(profile - profile.max(axis=1, keepdims=True))
    best = (grid * weights).sum(axis=1) / weights.sum(axis=1)
    shape = np.log1p(-best[:, None] * excess).mean(axis=1)
    # A weak prior draws the shape towards one half.
    return (count * shape + 5) / (count + 10), -shape / best
