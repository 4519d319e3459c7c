"""One trait in a few numbers, by which many traits can be compared."""

import math

from ursprache.analysis.change.dynamics import pace, time_unit
from ursprache.analysis.checks.baseline import family_log_score
from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.checks.prediction import predict
from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.messages import thinned
from ursprache.analysis.shuffling import phylogenetic_signal
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares

SHUFFLES = 199
_PREDICTING_DRAWS = 1000
"""A mean score over all languages needs fewer than each language's own prediction does."""


def profile_trait(posterior: Posterior, seed: int) -> dict[str, float]:
    """Return the trait's rate, its half-life, its memory, its signal and its predictive gain."""
    study = posterior.study
    rates = pooled(posterior.rates)[thinned(posterior, 4000)]
    changes, forgetting = pace(rates, present_shares(study))
    rate = {name: float(value) for name, value in interval(changes).items()}

    def half_life(speed: float) -> float:
        return time_unit(posterior)[1] * math.log(2) / speed if speed > 1e-12 else math.inf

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
        "saturated": is_saturated(posterior),
    }
