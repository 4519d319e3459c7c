"""What a reader must know before trusting a result."""

import numpy as np

from ursprache.analysis.change.dynamics import pace
from ursprache.analysis.intervals import pooled
from ursprache.analysis.messages import thinned
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares

LEAST_MEMORY = 0.1
"""If typical sisters keep less than this share of their common inheritance, the rates may be saturated."""
LEAST_INFORMATION = 4.0
"""They are, unless the closest sisters show their kinship all the same: the squared shares sum to this."""


def is_saturated(posterior: Posterior) -> bool:
    """Tell whether even the closest relatives are nearly independent, by change or by borrowing."""
    forest, draws = posterior.study.trees.forests[0], thinned(posterior, 200)
    tips = forest.tips[posterior.trait.has_value[forest.language[forest.tips]]]
    lengths = forest.length[tips[forest.parent[tips] >= 0]]
    if not len(lengths):
        return False
    _, forgetting = pace(pooled(posterior.rates)[draws], present_shares(posterior.study))
    borrowed = posterior.values.get("contact_share", np.zeros((*posterior.flat.shape[:2], 1)))
    kept = (1 - pooled(borrowed)[draws].max(axis=1)) ** 2
    memory = np.median(kept[:, None] * np.exp(-2 * forgetting[:, None] * lengths), axis=0)
    return bool(np.median(memory) < LEAST_MEMORY and np.sum(memory**2) < LEAST_INFORMATION)


def cautions(posterior: Posterior) -> list[str]:
    """Return each reason for doubt as a sentence. A failure to converge comes first."""
    reasons = []
    if failures := posterior.diagnostics.failures:
        reasons.append(
            f"The run has not converged: {'; '.join(failures)}. Do not report these numbers. "
            "Raise --draws, or choose a simpler model."
        )
    if is_saturated(posterior):
        reasons.append(
            "The rates are saturated: close relatives are hardly more alike than strangers. The data gives "
            "only a lower bound on the rates, and the ancestors are unknowable."
        )
    return reasons
