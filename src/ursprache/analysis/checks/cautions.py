"""What a reader must know before trusting a result."""

import numpy as np

from ursprache.analysis.dynamics import pace
from ursprache.analysis.fitted import FittedModel
from ursprache.analysis.intervals import pooled
from ursprache.analysis.messages import thinned
from ursprache.models.parts.area import Area

LEAST_MEMORY = 0.1
"""If typical sisters keep less than this share of their common inheritance, the rates may be saturated."""
LEAST_INFORMATION = 4.0
"""They are, unless the closest sisters show their kinship all the same: the squared shares sum to this."""


def is_saturated(result: FittedModel) -> bool:
    """Tell whether even the closest relatives are nearly independent, by change or by borrowing.

    Sisters on branches of length t keep the share ``(1 − borrowed)² exp(−2t · rate of forgetting)``.
    """
    posterior, forest = result.posterior, result.study.trees.forests[0]
    tips = forest.tips[posterior.trait.has_value[forest.language[forest.tips]]]
    lengths = forest.length[tips[forest.parent[tips] >= 0]]
    if not len(lengths):
        return False
    _, forgetting = pace(result.rate_draws(200), result.today)
    borrowed = posterior.values.get("contact_share", np.zeros((*posterior.flat.shape[:2], 1)))
    kept = (1 - pooled(borrowed)[thinned(posterior, 200)].max(axis=1)) ** 2
    memory = np.median(kept[:, None] * np.exp(-2 * forgetting[:, None] * lengths), axis=0)
    return bool(np.median(memory) < LEAST_MEMORY and np.sum(memory**2) < LEAST_INFORMATION)


def convergence_cautions(result: FittedModel, subject: str = "The run") -> list[str]:
    """Return a sentence if the run has not converged."""
    failures = "; ".join(result.posterior.diagnostics.failures)
    advice = "Do not report these numbers. Raise --draws, or choose a simpler model."
    return [f"{subject} has not converged: {failures}. {advice}"] if failures else []


def list_cautions(result: FittedModel) -> list[str]:
    """Each reason to doubt the result, as a sentence. A failure to converge comes first."""
    reasons = convergence_cautions(result)
    if is_saturated(result):
        strangers = "unrelated neighbours" if result.model.part(Area) else "strangers"
        reasons.append(
            f"The rates are saturated: close relatives are hardly more alike than {strangers}. The data gives "
            "only a lower bound on the rates, and the ancestors are unknowable."
        )
    return reasons
