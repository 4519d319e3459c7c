import numpy as np
import pytest

from tests.analysis.small import RATES, fitted, small_study
from ursprache import UrspracheError
from ursprache.core.options import RunOptions
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.sampling import metropolis
from ursprache.sampling.diagnostics import mean_ess


def means_and_errors(found):
    """Of each log rate, of its squared distance from a typical one, and of the log-likelihood."""
    posterior = found.posterior
    logs = np.log(
        found.model[Sharing]
        .matrices(posterior.values)[..., found.model[Rates].index >= 0]
        .reshape(*posterior.flat.shape[:2], -1)
        / 0.1
    )
    draws = np.dstack([logs, logs**2, posterior.statistics["log_likelihood"]])
    return draws.mean(axis=(0, 1)), draws.std(axis=(0, 1)) / np.sqrt(mean_ess(draws))


@pytest.mark.parametrize(
    ("states", "model"),
    [
        (6, {"prior": "exponential:0.033333"}),
        (3, {"prior": "exponential:0.2", "sharing": "separate"}),
        (3, {"prior": "adaptive", "root": "stationary"}),
        (3, {"prior": "gamma:2,0.05", "constraint": "symmetric"}),
        (3, {"prior": "lognormal:0.1,0.7", "zero": "A>C"}),
        (3, {"prior": "uniform:0.01,0.5"}),
    ],
)
def test_metropolis_and_nuts_agree_within_monte_carlo_error(states, model):
    study = small_study((25, 15), rates=RATES if states == 3 else 0.04 * (1 - np.eye(6)))
    (first, first_error), (second, second_error) = (
        means_and_errors(fitted(study, RunOptions(sampler=sampler, draws=4000), **model))
        for sampler in ("metropolis", "nuts")
    )
    # Over some 150 comparisons, a gap of 4.5 standard errors has a chance of 1 in 1,000.
    assert (abs(first - second) < 4.5 * np.hypot(first_error, second_error)).all()
    assert first_error[-1] < 0.15


def test_the_default_protocol_is_the_paper_s():
    study = small_study((5, 4), forests=3)
    posterior = fitted(study, RunOptions(sampler="metropolis"), prior="exponential:0.1").posterior
    assert posterior.flat.shape[:2] == (3, 1000)
    assert (posterior.statistics["n_steps"] == 100).all()
    assert metropolis.BURN_IN * metropolis.LAG == 5000
    assert posterior.choices[:, -1, 0].tolist() == [0, 1, 2]


def test_models_with_more_than_rates_are_refused():
    with pytest.raises(UrspracheError, match="2 hidden rate classes"):
        fitted(small_study(), RunOptions(sampler="metropolis"), hidden=2)
