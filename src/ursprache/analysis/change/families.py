"""How families differ in their rates."""

import numpy as np
import pandas as pd

from ursprache.analysis.intervals import interval, pooled, share_above
from ursprache.analysis.messages import thinned
from ursprache.models.groups import OTHERS
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares

STANDS_OUT = 0.975
"""A family stands out in a rate that is above, or below, the overall one with this probability."""


def family_rate_table(posterior: Posterior) -> pd.DataFrame:
    """Return each family's rate of each change, its ``ratio`` to the overall one, and the chance that it is above.

    The source and target ``*`` stand for all changes, weighted by how common their sources are today.
    """
    model, draws = posterior.model, thinned(posterior, 1000)
    source, target = np.nonzero(model[Rates].index >= 0)
    states, today = np.array([*model.states, "*"], object), present_shares(posterior.study)

    def changes(rates: np.ndarray) -> np.ndarray:
        return np.column_stack([rates.sum(axis=2) @ today, rates[:, source, target]])

    overall, parts = changes(pooled(posterior.rates)[draws]), []
    for group, family in enumerate(model[Sharing].groups):
        if family != OTHERS:
            rates = changes(pooled(posterior.values["family_rate"])[draws, group])
            ratio, above = (
                np.median((rates + 1e-300) / (overall + 1e-300), axis=0),
                share_above(rates, overall),
            )
            names = {"source": states[np.r_[-1, source]], "target": states[np.r_[-1, target]]}
            parts.append({"family": np.full(len(ratio), family, object), **names, **interval(rates)})
            parts[-1] |= {"ratio": ratio, "above": above, "stands_out": abs(above - 0.5) >= STANDS_OUT - 0.5}
    columns = ["family", "source", "target", "mean", "low", "high", "ratio", "above", "stands_out"]
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts] or [[]]) for name in columns})
