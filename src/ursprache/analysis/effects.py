"""What covariates do to the rates."""

import numpy as np
import pandas as pd

from ursprache.analysis.intervals import interval, pooled
from ursprache.core.arrays import Floats
from ursprache.core.study import Study
from ursprache.models.parts.covariates import Covariates, Term
from ursprache.models.posterior import Posterior

_COLUMNS = ["covariate", "comparison", "affects", "state", "median", "low", "high", "probability"]


def effects(posterior: Posterior) -> pd.DataFrame:
    """Return each effect as a factor, with the ``probability`` that it is above 1.

    It ``affects`` the ``speed`` of all changes, or the odds that a change leads to one ``state`` and not to another.
    """
    part, study, rows = posterior.model.part(Covariates), posterior.study, []
    if part is None:
        return pd.DataFrame(columns=_COLUMNS)
    for number, term in enumerate(part.of_speed):
        rows.append(_row(study, term, "speed", "", pooled(posterior.values["speed_effect"])[:, number]))
    for number, term in enumerate(part.of_states):
        # The effects sum to zero, so this is each state's less the mean of the others'.
        draws = pooled(posterior.values["state_effect"])[:, number] * part.size / (part.size - 1)
        rows += [
            _row(study, term, "state", *pair) for pair in zip(posterior.model.states, draws.T, strict=True)
        ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _row(study: Study, term: Term, affects: str, state: str, draws: Floats) -> tuple[object, ...]:
    if term.level is not None:
        comparison, step = f"{term.level}, against {term.reference}", 1.0
    elif study.covariates[term.covariate].is_logarithmic:
        comparison, step = "ten times as much", 1.0
    else:
        step = float(f"{term.unit / 2:.1g}")
        comparison = f"{step:,g} more"
    factors = interval(np.exp(draws.astype(float) * step / term.unit), "median")
    return term.covariate, comparison, affects, state, *factors.values(), float((draws > 0).mean())
