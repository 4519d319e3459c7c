"""How a trait changes: rates, lifetimes, preferred directions, and where it is heading.

The functions on arrays take a stack of rate matrices with a zero diagonal, so they serve any family's too.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.fitted import FittedModel, time_scale
from ursprache.analysis.intervals import interval, pooled, share_above, share_largest
from ursprache.analysis.messages import thinned
from ursprache.core.arrays import Bools, Floats
from ursprache.models.groups import OTHERS
from ursprache.models.parts.jump import Jump
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior

STANDS_OUT = 0.975
"""A family stands out in a rate that is above, or below, the overall one with this probability."""
_UNMOVED = 0.15
"""A rate rests on the prior if its quartiles on the log scale are within this share of the prior's range."""


def prior_rates(posterior: Posterior, count: int) -> Floats:
    """Return rate matrices drawn from the prior, given that no rate is switched to zero."""
    rates = posterior.model[Rates]
    return rates.as_matrices(rates.draw_rates(count, np.random.default_rng(0)))


def rate_table(result: FittedModel) -> pd.DataFrame:
    """A row for each change: source, target, the mean, low and high rate, exit_share and prior_only.

    ``exit_share`` is the share of changes out of the source that lead to the target. ``prior_only`` means that the
    data says nothing about the rate. With ``--jump``, ``probability`` is that of the change happening at all.
    """
    rates, states = result.rate_draws(), np.array(result.states, object)
    source, target = np.nonzero(~np.eye(len(states), dtype=bool))
    draws, leaving = rates[:, source, target], rates.sum(axis=2)[:, source]
    table = pd.DataFrame({"source": states[source], "target": states[target], **interval(draws)})
    table["exit_share"] = (draws / np.maximum(leaving, 1e-300)).mean(axis=0)
    if result.model.part(Jump):
        table["probability"] = (draws > 0).mean(axis=0)
    return table.assign(prior_only=_rests_on_prior(result)[source, target])


def _rests_on_prior(result: FittedModel) -> Bools:
    """Mark the rates that leave only states that no language shows, and those that the data has not moved."""
    index = result.model[Rates].index
    if result.model[Rates].is_fixed:
        return np.zeros(index.shape, bool)
    before, after = (
        np.log(np.quantile(rates, [0.25, 0.75], axis=0) + 1e-300)
        for rates in (prior_rates(result.posterior, 1000), result.rate_draws())
    )
    is_unmoved = (abs(after - before) < _UNMOVED * (before[1] - before[0])).all(axis=0)
    return np.asarray((index >= 0) & (is_unmoved | ~np.isin(index, index[result.trait.counts > 0])))


def family_rate_table(result: FittedModel) -> pd.DataFrame:
    """Each family's rate of each change, its ``ratio`` to the overall one, and the chance that it is ``above`` it.

    The source and target ``*`` stand for all changes, weighted by how common their sources are today. The table
    is empty if the rates are common.
    """
    source, target = np.nonzero(result.model[Rates].index >= 0)
    states, draws = np.array(result.states, object), thinned(result.posterior, 1000)
    names = [("*", "*"), *zip(states[source], states[target], strict=True)]

    def by_change(matrices: Floats) -> Floats:
        return np.column_stack([matrices.sum(axis=2) @ result.today, matrices[:, source, target]])

    overall, rows = by_change(result.rate_draws(1000)), []
    for group, family in enumerate(result.model[Sharing].groups):
        if family != OTHERS:
            rates = by_change(pooled(result.posterior.values["family_rate"])[draws, group])
            ratio = np.median((rates + 1e-300) / (overall + 1e-300), axis=0)
            numbers = np.column_stack([*interval(rates).values(), ratio, share_above(rates, overall)])
            rows += [(family, *change, *row) for change, row in zip(names, numbers.tolist(), strict=True)]
    columns = ["family", "source", "target", "mean", "low", "high", "ratio", "above"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(stands_out=abs(table["above"] - 0.5) >= STANDS_OUT - 0.5)


def lifetime_table(result: FittedModel) -> pd.DataFrame:
    """How long each state lasts on average: state, median, low, high, and the probability of being most_stable.

    A state that no language has is not in the running for that.
    """
    leaving = result.rate_draws().sum(axis=2)
    with np.errstate(divide="ignore"):
        lifetimes = interval(time_scale(result.study) / leaving, "median")
    most_stable = share_largest(np.where(result.is_compared, -leaving, -np.inf))
    return pd.DataFrame({"state": result.states, **lifetimes, "most_stable": most_stable})


def preference(result: FittedModel, change: Sequence[str], rival: Sequence[str]) -> dict[str, float]:
    """Compare any two changes, such as ``("SOV", "SVO")`` and ``("SOV", "VSO")``.

    Returns:
        The ``probability`` that the first is faster, and the median ``ratio`` with its ``low`` and ``high``.
    """
    pairs = map(result.state_numbers, (change, rival))
    rate, rival_rate = (result.rate_draws()[:, source, target] for source, target in pairs)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = interval(np.where(rate == rival_rate, 1.0, rate / rival_rate), "median")
    return {"probability": float(share_above(rate, rival_rate)), "ratio": ratio.pop("median"), **ratio}


def direction_table(result: FittedModel) -> pd.DataFrame:
    """Each state's fastest change against two rivals: its second fastest, and the change back if that is slower.

    Of two changes, the faster is the one that is faster in most draws. States that no language has are left out.
    """
    index, rates, rows = result.model[Rates].index, result.rate_draws(), []
    is_free, means = (index >= 0) & np.outer(result.is_compared, result.is_compared), rates.mean(axis=0)

    def is_faster(change: tuple[int, int], rival: tuple[int, int]) -> bool:
        return bool(share_above(rates[:, *change], rates[:, *rival]) > 0.5)

    for source in np.flatnonzero(is_free.any(axis=1)).tolist():
        changes = [(source, target) for target in np.flatnonzero(is_free[source]).tolist()]
        fastest, *rivals = sorted(changes, key=lambda change: -means[change])[:2]
        if rivals and is_faster(rivals[0], fastest):
            fastest, rivals = rivals[0], [fastest]
        if is_faster(fastest, back := (fastest[1], source)):
            rivals.append(back)
        for rival in rivals:
            if index[fastest] != index[rival]:
                names = [result.states[number] for number in (*fastest, *rival)]
                rows.append([*names, *preference(result, names[:2], names[2:]).values()])
    columns = ["source", "target", "rival_source", "rival_target", "probability", "ratio", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def transition_matrices(rates: Floats, time: float) -> Floats:
    """Return ``exp(Qt)``, the probability of ending in each state after ``time``, which may be infinite.

    With ``B = I + Q/μ``, ``exp(Qt) ∝ exp(μtB)``. That series is summed for a fraction of the time, and squared back
    up. The limit is a high power of ``B``, which is not periodic since μ is twice the largest rate of leaving.
    """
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

    With the stationary shares π and the rates of leaving λ, these are ``Σ πᵢλᵢ`` and ``Σ πᵢλᵢ / (1 − Σ πᵢ²)``.
    A trait that is nearly always in one state seldom changes, however fast its rare states are lost.
    """
    shares = long_run(rates, start)
    changes = (shares * rates.sum(axis=2)).sum(axis=1)
    return changes, changes / np.maximum(1 - (shares**2).sum(axis=1), 1e-12)


def long_run_table(result: FittedModel) -> pd.DataFrame:
    """Each state's share today, and its mean, low and high share in the long run."""
    shares = long_run(result.rate_draws(4000), result.today)
    return pd.DataFrame({"state": result.states, "today": result.today, **interval(shares)})


def forecast_draws(rates: Floats, start: Floats, horizon: float, steps: int) -> Floats:
    """Return the distribution at ``steps + 1`` even times up to ``horizon``, by draw, time and state."""
    step, shares = transition_matrices(rates, horizon / steps), [np.tile(start, (len(rates), 1, 1))]
    for _ in range(steps):
        shares.append(shares[-1] @ step)
    return np.concatenate(shares, axis=1)


def forecast_table(result: FittedModel, horizon: float | None = None, steps: int = 60) -> pd.DataFrame:
    """Return each state's mean, low and high share from today until ``horizon``, by default two typical lifetimes."""
    rates, scale = result.rate_draws(1000), time_scale(result.study)
    if horizon is None:
        lifetime = scale / max(np.median(rates.sum(axis=2) @ result.today), 1e-9)
        horizon = float(f"{2 * lifetime:.1g}")
    shares = forecast_draws(rates, result.today, horizon / scale, steps).reshape(len(rates), -1)
    times = np.repeat(np.linspace(0, horizon, steps + 1), len(result.states))
    return pd.DataFrame({"time": times, "state": result.states * (steps + 1), **interval(shares)})
