"""Beyond the trees: a common ancestor of all families, and the time at which one state overtakes another."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.dynamics import forecast_draws, transition_matrices
from ursprache.analysis.findings import Findings
from ursprache.analysis.fitted import time_scale
from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.messages import thinned
from ursprache.analysis.past.ancestors import reweight_roots, root_likelihoods
from ursprache.analysis.stability import check_times, long_table
from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError

_MOST_STEMS = 7000
"""About so many draws times trees are used."""
_STEPS = 500


def common_ancestor(result: Findings, ages: Sequence[float] | Floats) -> pd.DataFrame:
    """Hang every tree from one ancestor, which has a uniform prior, and reconstruct it for each of its ``ages``.

    The rates stay as fitted, and the overall ones act above the families. An ancestor cannot be younger than
    its descendants, so a draw in which any family is older is left out at that age. An age at which no draw
    is left has no probabilities.

    Returns:
        The ``probability`` of each ``state`` at each ``age``, and the ``share_of_draws`` that it rests on.
    """
    ages = check_times(ages)
    shares, used = np.full((len(ages), len(result.states)), np.nan), np.zeros(len(ages))
    for number, share, stems, likelihoods in _stems(result, ages):
        logs = np.log((stems @ likelihoods[..., None])[..., 0] + 1e-300).sum(axis=1)
        below = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares[number], used[number] = reweight_roots(below, np.ones(1)), share
    table = long_table(shares, age=ages, state=result.states)
    return table.assign(share_of_draws=np.repeat(used, len(result.states)))


def roots_given_ancestor(result: Findings, state: str, ages: Sequence[float] | Floats) -> pd.DataFrame:
    """Reconstruct each family's root, given that the ancestor of :func:`common_ancestor` had ``state``.

    Returns:
        The ``probability`` of each ``state`` for each ``family``, at each ``age`` of the common ancestor.
    """
    ages, names = check_times(ages), result.study.trees.names
    (source,) = result.state_numbers([state])
    shares = np.full((len(ages), len(names), len(result.states)), np.nan)
    for number, _, stems, likelihoods in _stems(result, ages):
        shares[number] = reweight_roots(likelihoods, stems[:, :, source])
    return long_table(shares, age=ages, family=names, state=result.states)


def _stems(result: Findings, ages: Floats) -> Iterator[tuple[int, float, Floats, Floats]]:
    """Yield what each age needs, unless no draw allows it. A stem is the branch from the ancestor to a root.

    That is the age's number, the share of draws that allow it, and, by draw and tree, the stem's transition
    matrix and the likelihood below the root.
    """
    posterior, trees = result.posterior, result.study.trees
    draws = thinned(posterior, max(_MOST_STEMS // len(trees.names), 200))
    likelihoods, rates = root_likelihoods(posterior, draws), result.rate_draws()[draws]
    by_forest = np.array([forest.heights for forest in trees.forests])
    heights = np.take_along_axis(by_forest, pooled(posterior.choices)[draws], axis=0)
    # A stem's upper part, down to the age of the oldest root, has the same matrix for all trees.
    oldest = heights.max(axis=1)
    stems = transition_matrices(rates[:, None] * (oldest[:, None] - heights)[..., None, None], 1.0)
    for number, age in enumerate(ages / time_scale(result.study)):
        if (is_older := oldest <= age).any():
            upper = transition_matrices(rates[is_older] * (age - oldest[is_older])[:, None, None], 1.0)
            yield number, float(is_older.mean()), upper[:, None] @ stems[is_older], likelihoods[is_older]


def overtaking(result: Findings, state: str, rival: str, horizon: float) -> dict[str, float]:
    """Say when ``state`` first becomes as common as ``rival``, starting from today's distribution.

    Returns:
        The ``probability`` that it does so within ``horizon``; the ``median``, ``low`` and ``high`` of the
        time, which is infinite in the other draws; and the time at which the ``mean_curves`` cross.
    """
    if not 0 < horizon < np.inf:
        raise UrspracheError(f"The horizon must be a time above 0, not {horizon}.")
    number, rival_number = result.state_numbers([state, rival])
    shares = forecast_draws(result.rate_draws(1000), result.today, horizon / time_scale(result.study), _STEPS)
    lead = shares[..., number] - shares[..., rival_number]
    times = _crossing(np.vstack([lead, lead.mean(axis=0)])) * horizon / _STEPS
    spread = interval(times[:-1], "median")
    return {"probability": float(np.isfinite(times[:-1]).mean()), **spread, "mean_curves": float(times[-1])}


def _crossing(curves: Floats) -> Floats:
    """Return the step, interpolated, at which each row first reaches 0 or more, or infinity."""
    rows, step = np.arange(len(curves)), (curves >= 0).argmax(axis=1)
    after, before = curves[rows, step], curves[rows, np.maximum(step - 1, 0)]
    back = np.divide(after, after - before, out=np.zeros(len(curves)), where=step > 0)
    return np.where(after >= 0, step - back, np.inf)
