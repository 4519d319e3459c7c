"""Predicting each language from all the others.

The outside message at a tip leaves that language out, but the parameters have seen it. So each draw is weighted
by the inverse of the probability that it gave the language's value. Under equal tree weights those ratios are
normalised within each tree, and their tails are smoothed together, since one tree has too few draws for that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ursprache.analysis.change.contact import field_reader
from ursprache.analysis.change.sweep import sweep, thinned
from ursprache.analysis.checks.pareto import smooth_ratios
from ursprache.analysis.intervals import pooled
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
        borrowed: By trait, the probability that the language's value is borrowed, given all the data.
    """

    probabilities: Floats
    scores: Floats
    hits: Floats
    shapes: Floats
    borrowed: Floats

    @property
    def log_score(self) -> float:
        """The mean score per language with a value."""
        return float(np.nanmean(self.scores))

    @property
    def accuracy(self) -> float:
        """The share of hits among the languages with a value."""
        return float(np.nanmean(self.hits))


def predict(posterior: Posterior) -> Prediction:
    """Leave out each language in turn."""
    trait, draws = posterior.trait, thinned(posterior)
    allowed, is_held = trait.allowed.astype(np.float32), len(draws) * trait.allowed.size <= _MOST_HELD
    held, own, borrowed = [], [], np.zeros((len(allowed), len(posterior.study.traits)))
    for shown, borrowing in _shown_states(posterior, draws):
        own.append(np.maximum(np.einsum("dlk,lk->dl", shown, allowed), 1e-30))
        borrowed += borrowing / len(draws)
        held += [shown] * is_held
    weights, shapes = _weights(np.concatenate(own), draws // posterior.flat.shape[1] % posterior.targets)

    probabilities, done = np.zeros(allowed.shape), 0
    for shown in held if is_held else (shown for shown, _ in _shown_states(posterior, draws)):
        probabilities += np.einsum("dl,dlk->lk", weights[done : done + len(shown)], shown)
        done += len(shown)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    scores = np.log(np.maximum((probabilities * allowed).sum(axis=1), 1e-300))
    hits = allowed[np.arange(len(allowed)), probabilities.argmax(axis=1)].astype(float)
    scores[~trait.has_value] = hits[~trait.has_value] = np.nan
    return Prediction(probabilities, scores, hits, shapes, borrowed)


def _weights(own: Floats, targets: Ints) -> tuple[Floats, Floats]:
    """Overwrite the probabilities of the languages' own values, by draw, with weights. Also return the shapes."""
    order, shapes = np.argsort(targets, kind="stable"), np.zeros(own.shape[1])
    for start in range(0, own.shape[1], 256):
        block = slice(start, start + 256)
        ratios = 1 / own[order, block].T.astype(float).reshape(len(shapes[block]), targets.max() + 1, -1)
        ratios /= np.exp(np.log(ratios).mean(axis=2, keepdims=True))
        smoothed, shapes[block] = smooth_ratios(ratios.reshape(len(ratios), -1))
        smoothed = smoothed.reshape(ratios.shape)
        own[order, block] = (smoothed / smoothed.sum(axis=2, keepdims=True)).reshape(len(ratios), -1).T
    return own, shapes


def _shown_states(posterior: Posterior, draws: Ints) -> Iterator[tuple[Floats, Floats | float]]:
    """Yield, by draw, what each language shows given all others; and its chances of borrowing, summed over draws."""
    traits, share = posterior.study.traits, pooled(posterior.values.share)
    sizes, allowed = [len(trait.states) for trait in traits], posterior.trait.allowed
    field_of = field_reader(posterior, posterior.study.languages.points) if posterior.model.contact else None
    for chunk in sweep(posterior, draws, with_outside=True):
        inherited = chunk.outside.astype(np.float32)
        if field_of is None:
            yield inherited, 0.0
            continue
        fields, shares = field_of(pooled(posterior.values.field)[chunk.draws]), share[chunk.draws]
        shown = _mix(inherited, fields, shares, sizes)
        own = np.einsum("dlk,lk->dl", shown, allowed) + 1e-30
        borrowing = np.zeros((len(allowed), len(traits)))
        for factor in range(len(traits)):
            unborrowed = _mix(inherited, fields, shares * (np.arange(len(traits)) != factor), sizes)
            kept = (1 - shares[:, factor, None]) * np.einsum("dlk,lk->dl", unborrowed, allowed)
            borrowing[:, factor] = np.clip(1 - kept / own, 0, 1).sum(axis=0)
        yield shown, borrowing


def _mix(inherited: Floats, fields: list[Floats], shares: Floats, sizes: list[int]) -> Floats:
    """Let each trait in turn be replaced, with its share as probability, by a draw from its field."""
    shown = inherited.reshape(*inherited.shape[:2], sizes[0], -1)
    for factor, field in enumerate(fields):
        if shares[:, factor].any():
            share = shares[:, factor, None, None, None]
            others = shown.sum(axis=2 + factor, keepdims=True) if len(fields) > 1 else 1
            shown = (1 - share) * shown + share * others * np.expand_dims(field, 3 - factor)
    return shown.reshape(inherited.shape)
