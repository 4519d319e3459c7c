"""Plain counts: of the sample, and of a model's parameters against its best fit."""

import math

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings


def states_by_family(result: Findings) -> pd.DataFrame:
    """Count each family's languages in each state, in columns. An ambiguous language is split evenly."""
    shares, families = result.trait.shares, result.study.languages.by_family()
    counts = np.array([shares[rows].sum(axis=0) for rows in families.values()])
    return result.by_state(counts, "family", list(families))


def information_criterion(result: Findings) -> dict[str, float]:
    """Return the largest ``log_likelihood`` among all trees and draws, and the ``bic`` that follows from it.

    The numbers of free ``parameters`` and of ``languages`` with a value come with them. The largest value that
    was met grows with the number of draws, and falls ever shorter of the maximum as parameters are added.
    The evidence has neither fault.
    """
    best = float(result.posterior.statistics["log_likelihood"].max())
    parameters, languages = result.posterior.problem.size, int(result.trait.has_value.sum())
    bic = parameters * math.log(languages) - 2 * best
    return {"log_likelihood": best, "parameters": parameters, "languages": languages, "bic": bic}
