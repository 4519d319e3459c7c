"""Control of false discoveries among many Bayes factors.

Where the traits of a pair are independent, the Bayes factor for their dependence has an expectation of 1. So
it is an e-value, and the rule of Benjamini and Hochberg on its inverse bounds the false discovery rate. That
holds however the tests depend on each other, as pairs that share a trait do (Wang & Ramdas 2022).
"""

import numpy as np

from ursprache.core.arrays import Floats


def q_values(log_bayes_factors: Floats) -> Floats:
    """Return the lowest false discovery rate at which each test is a discovery."""
    order, count = np.argsort(log_bayes_factors), len(log_bayes_factors)
    bounds = np.log(count / np.arange(count, 0, -1)) - log_bayes_factors[order]
    values = np.empty(count)
    values[order] = np.exp(np.minimum(np.minimum.accumulate(bounds), 0))
    return values
