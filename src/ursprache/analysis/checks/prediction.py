"""Predicting each language from all the others.

The outside message at a tip leaves that language out, but the parameters have seen it. So each draw is weighted
by the inverse of the probability that it gave the language's value. Under equal tree weights those ratios are
normalised within each tree, and their tails are smoothed together, since one tree has too few draws for that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ursprache.analysis.checks.pareto import smooth_ratios
from ursprache.analysis.messages import MOST_DRAWS, messages, thinned
from ursprache.core.arrays import Floats, Ints
from ursprache.models.posterior import Posterior

_MOST_HELD = 16_000_000
"""If all draws' predictions are no more numbers than this, they are held rather than computed twice."""


class Prediction(NamedTuple):
    """Each array has a row for every language of the study.

    Attributes:
        probabilities: Of each state, given all other languages.
        scores: The logarithm of the probability of the language's own value. NaN without a value.
        hits: Whether the likeliest state is one that the language has. NaN without a value.
        shapes: The Pareto shape of the importance ratios. Above 0.7 the estimate is unreliable.
        means: What parts of the model say of each language, by name, such as whether it has borrowed.
    """

    probabilities: Floats
    scores: Floats
    hits: Floats
    shapes: Floats
    means: dict[str, Floats]

    @property
    def log_score(self) -> float:
        """The mean score per language with a value."""
        return float(np.nanmean(self.scores))

    @property
    def accuracy(self) -> float:
        """The share of hits among the languages with a value."""
        return float(np.nanmean(self.hits))


def predict(posterior: Posterior, most_draws: int = MOST_DRAWS) -> Prediction:
    """Leave out each language in turn."""
    trait, draws, sums = posterior.trait, thinned(posterior, most_draws), posterior.problem.workspace().sums
    allowed, can_hold = trait.evidence.astype(np.float32), len(draws) * trait.allowed.size <= _MOST_HELD

    def predictions() -> Iterator[Floats]:
        return (chunk.predicted.astype(np.float32) for chunk in messages(posterior, draws, predicts=True))

    for array in sums.values():
        array[:] = 0.0
    held = list(predictions()) if can_hold else []
    likelihoods = np.concatenate([np.einsum("dlk,lk->dl", chunk, allowed) for chunk in held or predictions()])
    means: dict[str, Floats] = {name: array / len(draws) for name, array in sums.items()}
    targets = draws // posterior.flat.shape[1] % posterior.targets
    weights, shapes = _importance_weights(np.maximum(likelihoods, 1e-30), targets)

    probabilities, done = np.zeros(allowed.shape), 0
    for chunk in held or predictions():
        probabilities += np.einsum("dl,dlk->lk", weights[done : done + len(chunk)], chunk)
        done += len(chunk)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    scores = np.log(np.maximum((probabilities * allowed).sum(axis=1), 1e-300))
    hits = trait.allowed[np.arange(len(allowed)), probabilities.argmax(axis=1)].astype(float)
    scores[~trait.has_value] = hits[~trait.has_value] = np.nan
    return Prediction(probabilities, scores, hits, shapes, means)


def _importance_weights(likelihoods: Floats, targets: Ints) -> tuple[Floats, Floats]:
    """Overwrite the likelihoods, by draw and language, with smoothed weights ``∝ 1 / likelihood``.

    They sum to 1 within each of the ``targets``, the distributions that the chains pool. Also return the shapes.
    """
    order, shapes = np.argsort(targets, kind="stable"), np.zeros(likelihoods.shape[1])
    for start in range(0, likelihoods.shape[1], 256):
        block = slice(start, start + 256)
        ratios = 1 / likelihoods[order, block].T.astype(float)
        by_target = ratios.reshape(len(ratios), targets.max() + 1, -1)
        by_target /= np.exp(np.log(by_target).mean(axis=2, keepdims=True))
        smoothed, shapes[block] = smooth_ratios(by_target.reshape(ratios.shape))
        weights = smoothed.reshape(by_target.shape)
        likelihoods[order, block] = (weights / weights.sum(axis=2, keepdims=True)).reshape(ratios.shape).T
    return likelihoods, shapes
