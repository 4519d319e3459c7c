"""How a trait changes: rates, lifetimes, preferred directions, and where it is heading.

The functions on arrays take a stack of rate matrices with a zero diagonal, so they serve any family's too.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.intervals import interval, pooled, share_above, share_largest
from ursprache.analysis.messages import thinned
from ursprache.core.arrays import Bools, Floats
from ursprache.models.parts.jump import Jump
from ursprache.models.parts.rates import Rates
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares

_UNMOVED = 0.15
"""A rate rests on the prior if its quartiles on the log scale are within this share of the prior's range."""


def time_unit(posterior: Posterior) -> tuple[str, float]:
    """Return the unit in which durations are reported, and how many of it make one unit of the trees."""
    return ("years", 1000.0) if posterior.study.trees.dated else ("units of branch length", 1.0)


def prior_rates(posterior: Posterior, count: int = 4000) -> Floats:
    """Return rate matrices drawn from the prior, given that no rate is switched to zero."""
    rates = posterior.model[Rates]
    return rates.as_matrices(rates.draw_rates(count, np.random.default_rng(0)))


def rate_table(posterior: Posterior) -> pd.DataFrame:
    """Return a row for each change, with its rate, and whether the data says nothing about it.

    ``exit_share`` is the share of changes out of the source that lead to the target. With ``--jump``,
    ``probability`` is that of the change happening at all.
    """
    rates, states = pooled(posterior.rates), np.array(posterior.model.states, object)
    source, target = np.nonzero(~np.eye(len(states), dtype=bool))
    draws, leaving = rates[:, source, target], rates.sum(axis=2)[:, source]
    columns = {"source": states[source], "target": states[target], **interval(draws)}
    columns["exit_share"] = (draws / np.maximum(leaving, 1e-300)).mean(axis=0)
    if posterior.model.part(Jump):
        columns["probability"] = (draws > 0).mean(axis=0)
    return pd.DataFrame(columns | {"prior_only": _rests_on_prior(posterior)[source, target]})


def _rests_on_prior(posterior: Posterior) -> Bools:
    """Mark the rates that leave only states that no language shows, and those that the data has not moved."""
    index = posterior.model[Rates].index
    if posterior.model[Rates].is_fixed:
        return np.zeros(index.shape, bool)
    before, after = (
        np.log(np.quantile(rates, [0.25, 0.75], axis=0) + 1e-300)
        for rates in (prior_rates(posterior, 1000), pooled(posterior.rates))
    )
    is_unmoved = (abs(after - before) < _UNMOVED * (before[1] - before[0])).all(axis=0)
    return np.asarray((index >= 0) & (is_unmoved | ~np.isin(index, index[posterior.trait.counts > 0])))


def lifetime_table(posterior: Posterior) -> pd.DataFrame:
    """Return how long each state lasts on average, and the probability that it is the most stable."""
    leaving = pooled(posterior.rates).sum(axis=2)
    with np.errstate(divide="ignore"):
        lifetimes = interval(time_unit(posterior)[1] / leaving, "median")
    return pd.DataFrame(
        {"state": posterior.model.states, **lifetimes, "most_stable": share_largest(-leaving)}
    )


def preference(posterior: Posterior, change: Sequence[str], rival: Sequence[str]) -> dict[str, float]:
    """Return the ``probability`` that one change, a source and a target, is faster than another, and the ratio."""
    rates, number = pooled(posterior.rates), posterior.model.states.index
    rate, rival_rate = (rates[:, number(source), number(target)] for source, target in (change, rival))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = interval(np.where(rate == rival_rate, 1.0, rate / rival_rate), "median")
    names = {"median": "ratio", "low": "low", "high": "high"}
    return {"probability": float(share_above(rate, rival_rate))} | {
        names[k]: float(v) for k, v in ratio.items()
    }


def direction_table(posterior: Posterior) -> pd.DataFrame:
    """Compare each state's fastest change with its second fastest, and with the change back."""
    states, index, rows = posterior.model.states, posterior.model[Rates].index, []
    means = pooled(posterior.rates).mean(axis=0)
    for source in range(len(states)):
        targets = [
            target for target in np.argsort(-means[source], kind="stable") if index[source, target] >= 0
        ]
        rivals = [(source, target) for target in targets[1:2]]
        if targets and means[source, targets[0]] > means[targets[0], source]:
            rivals.append((targets[0], source))
        for rival in rivals:
            if index[source, targets[0]] != index[rival]:
                names = [states[number] for number in (source, targets[0], *rival)]
                rows.append([*names, *preference(posterior, names[:2], names[2:]).values()])
    columns = ["source", "target", "rival_source", "rival_target", "probability", "ratio", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def transition_matrices(rates: Floats, time: float) -> Floats:
    """Return the probability of ending in each state after ``time``, which may be infinite."""
    leaving, identity = rates.sum(axis=-1, keepdims=True), np.eye(rates.shape[-1])
    speed = np.maximum(2 * leaving.max(axis=-2, keepdims=True), 1e-300)
    jump = (rates + (speed - leaving) * identity) / speed
    squares, result = 50, jump
    if np.isfinite(time):
        squares = int(np.ceil(np.log2(max(8 * time * speed.max(), 1))))
        result = np.broadcast_to(identity, rates.shape)
        for term in range(10, 0, -1):
            result = identity + speed * time / 2.0**squares / term * jump @ result
    result = result / result.sum(axis=-1, keepdims=True)
    for _ in range(squares):
        before, result = result, result @ result
        result /= result.sum(axis=-1, keepdims=True)
        if np.isinf(time) and np.allclose(before, result, rtol=1e-10, atol=1e-30):
            break
    return np.asarray(result)


def long_run(rates: Floats, start: Floats) -> Floats:
    """Return the stationary distribution or, if there are several, the one to which ``start`` leads."""
    return np.asarray(start @ transition_matrices(rates, np.inf))


def pace(rates: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Return the changes per unit of time in the long run, and the rate at which a lineage forgets its state.

    A trait that is nearly always in one state seldom changes, however fast its rare states are lost.
    """
    shares = long_run(rates, start)
    changes = (shares * rates.sum(axis=2)).sum(axis=1)
    return changes, changes / np.maximum(1 - (shares**2).sum(axis=1), 1e-12)


def long_run_table(posterior: Posterior) -> pd.DataFrame:
    """Return each state's share today, and in the long run."""
    today = present_shares(posterior.study)
    shares = long_run(pooled(posterior.rates)[thinned(posterior, 4000)], today)
    return pd.DataFrame({"state": posterior.model.states, "today": today, **interval(shares)})


def forecast_draws(rates: Floats, start: Floats, horizon: float, steps: int) -> Floats:
    """Return the distribution at ``steps + 1`` even times up to ``horizon``, by draw, time and state."""
    step, shares = transition_matrices(rates, horizon / steps), [np.tile(start, (len(rates), 1, 1))]
    for _ in range(steps):
        shares.append(shares[-1] @ step)
    return np.concatenate(shares, axis=1)


def forecast_table(posterior: Posterior, horizon: float | None = None, steps: int = 60) -> pd.DataFrame:
    """Return each state's expected share from today until ``horizon``, by default two typical lifetimes."""
    rates, today = pooled(posterior.rates)[thinned(posterior, 1000)], present_shares(posterior.study)
    unit, states = time_unit(posterior)[1], posterior.model.states
    if horizon is None:
        horizon = float(f"{2 * unit / max(np.median(rates.sum(axis=2) @ today), 1e-9):.1g}")
    shares = forecast_draws(rates, today, horizon / unit, steps).reshape(len(rates), -1)
    times = np.repeat(np.linspace(0, horizon, steps + 1), len(states))
    return pd.DataFrame({"time": times, "state": states * (steps + 1), **interval(shares)})
