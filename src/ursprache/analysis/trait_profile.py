"""One trait in a few numbers, by which many traits can be compared."""

import math

import numpy as np

from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.checks.prediction import predict
from ursprache.analysis.dynamics import pace
from ursprache.analysis.fitted import FittedModel, time_scale
from ursprache.analysis.intervals import interval
from ursprache.analysis.shuffling import phylogenetic_signal
from ursprache.core.arrays import Floats
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait
from ursprache.models.posterior import Posterior

SHUFFLES = 199
_PSEUDO_COUNTS = 2.0 ** np.arange(-3, 9)
_PREDICTING_DRAWS = 1000
"""A mean score over all languages needs fewer than each language's own prediction does."""


def profile_trait(posterior: Posterior, seed: int) -> dict[str, float]:
    """Return the trait's rate, its half-life, its memory, its signal and its predictive gain."""
    result, study = FittedModel(posterior), posterior.study
    changes, forgetting = pace(result.rate_draws(4000), result.today)
    rate = interval(changes)

    def half_life(speed: float) -> float:
        return time_scale(study) * math.log(2) / speed if speed > 1e-12 else math.inf

    signal, prediction = phylogenetic_signal(study, SHUFFLES, seed), predict(posterior, _PREDICTING_DRAWS)
    return {
        "rate": rate["mean"],
        "rate_low": rate["low"],
        "rate_high": rate["high"],
        "half_life": half_life(rate["mean"]),
        "half_life_low": half_life(rate["high"]),
        "half_life_high": half_life(rate["low"]),
        "memory": half_life(float(forgetting.mean())),
        "signal": signal.strength,
        "signal_p": signal.p_value,
        "predictive_gain": prediction.log_score - family_log_score(posterior.trait, study.languages),
        "log_score": prediction.log_score,
        "accuracy": prediction.accuracy,
        "saturated": is_saturated(result),
    }


def family_log_score(trait: Trait, languages: Languages) -> float:
    """Return what a model of descent must beat: the mean log score of each language, predicted from its family.

    The family's frequencies are shrunk towards those of all other languages, and these towards equal shares,
    by whichever two amounts score best.
    """
    shares, allowed = trait.shares[trait.has_value], trait.allowed[trait.has_value]
    family = np.unique(np.array(languages.family)[trait.has_value], return_inverse=True)[1]
    counts: Floats = np.zeros((family.max() + 1, len(trait.states)))
    np.add.at(counts, family, shares)
    relatives, world = counts[family] - shares, shares.sum(axis=0) - shares
    to_world, to_equal = _PSEUDO_COUNTS[:, None, None], _PSEUDO_COUNTS[:, None]
    overall = ((world * allowed).sum(axis=1) + to_equal * allowed.mean(axis=1)) / (len(shares) - 1 + to_equal)
    chances = ((relatives * allowed).sum(axis=1) + to_world * overall) / (relatives.sum(axis=1) + to_world)
    return float(np.log(chances).mean(axis=2).max())
