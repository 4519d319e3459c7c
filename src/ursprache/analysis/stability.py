"""Which states last longest, and what a preference for lasting states does to the ancestors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.analysis.fitted import time_scale
from ursprache.analysis.intervals import interval, pooled, share_above, share_largest
from ursprache.analysis.messages import thinned
from ursprache.analysis.past.ancestors import reweight_roots, root_likelihoods
from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.models.groups import OTHERS, group_of_language
from ursprache.models.parts.sharing import Sharing


def exit_rates(result: Findings) -> pd.DataFrame:
    """Return the rate λ at which each ``state`` is left: ``mean``, ``low`` and ``high``."""
    return pd.DataFrame({"state": result.states, **interval(result.rate_draws().sum(axis=2))})


def lifetime_densities(result: Findings, points: int = 120) -> pd.DataFrame:
    """Return the posterior ``density`` of the logarithm of each ``state``'s mean ``lifetime``.

    It is a Gaussian kernel estimate, with Silverman's width. A state that is never left has no rows.
    """
    leaving, parts = result.rate_draws(4000).sum(axis=2), []
    for state, rates in zip(result.states, leaving.T, strict=True):
        logs = np.log(time_scale(result.study) / rates[rates > 0])
        if len(logs):
            width = max(1.06 * logs.std() * len(logs) ** -0.2, 0.02)
            low, high = np.quantile(logs, [0.001, 0.999])
            grid = np.linspace(low - 3 * width, high + 3 * width, points)
            kernels = np.exp(-0.5 * ((grid[:, None] - logs) / width) ** 2) / (width * np.sqrt(2 * np.pi))
            density = kernels.sum(axis=1) / len(rates)
            parts.append(pd.DataFrame({"state": state, "lifetime": np.exp(grid), "density": density}))
    return pd.concat(parts, ignore_index=True)


def outlasts(result: Findings, states: Sequence[str], others: Sequence[str]) -> float:
    """Return the probability that each of ``states`` lasts longer on average than each of ``others``."""
    leaving = result.rate_draws().sum(axis=2)
    of_states, of_others = (leaving[:, result.state_numbers(names)] for names in (states, others))
    return float(share_above(of_others.min(axis=1), of_states.max(axis=1)))


def most_stable_by_family(result: Findings) -> pd.DataFrame:
    """Return the probability that each state, in columns, lasts longest under each family's own rates."""
    if result.model[Sharing].kind == "common":
        raise UrspracheError("The families share their rates. Fit with --sharing separate or hierarchical.")
    shares = share_largest(-pooled(result.posterior.values["family_rate"]).sum(axis=-1))
    return result.by_state(shares, "family", result.model[Sharing].groups).drop(OTHERS, errors="ignore")


def stability_sweep(result: Findings, times: Sequence[float] | Floats) -> pd.DataFrame:
    """Return each ``family``'s root under priors that ever more prefer lasting states, with the rates as fitted.

    For each ``time``, a state's prior is in proportion to exp(−time × λ), the chance that it lasts so long.
    Time 0 is the uniform prior. Under separate rates, λ is the family's own.

    Returns:
        The ``probability`` of each ``state``.
    """
    posterior, study, times = result.posterior, result.study, check_times(times)
    draws, forest, sharing = thinned(posterior), study.trees.forests[0], result.model[Sharing]
    group = sharing.matrix_of_node(forest, group_of_language(sharing.groups, study))[forest.roots]
    leaving = pooled(sharing.matrices(posterior.values))[draws].sum(axis=-1, dtype=float)[:, group]
    excess = (leaving - leaving.min(axis=-1, keepdims=True)) / time_scale(study)
    likelihoods = root_likelihoods(posterior, draws)
    shares = [reweight_roots(likelihoods, np.exp(-time * excess)) for time in times]
    return long_table(np.array(shares), time=times, family=study.trees.names, state=result.states)


def check_times(times: Sequence[float] | Floats) -> Floats:
    """Return one or more durations as an array."""
    checked = np.array(times, float, ndmin=1)
    if not (len(checked) and np.isfinite(checked).all() and checked.min() >= 0):
        raise UrspracheError(f"Give one or more times, each finite and 0 or more, not {times!r}.")
    return checked


def long_table(probabilities: Floats, **axes: Sequence[object] | Floats) -> pd.DataFrame:
    """Return a row for each ``probability``, with a column for each axis of the array."""
    index = pd.MultiIndex.from_product([list(labels) for labels in axes.values()], names=list(axes))
    return pd.DataFrame({"probability": probabilities.ravel()}, index).reset_index()
