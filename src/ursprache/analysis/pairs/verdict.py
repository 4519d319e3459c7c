"""The rule by which two traits are called correlated. docs/correlation.md gives its error rates."""

from typing import NamedTuple

STRONG = 3.0
"""The log Bayes factor from which Kass & Raftery (1995) call evidence strong: about 20 to 1."""
POSITIVE = 1.0
"""The log Bayes factor from which they call it positive: about 3 to 1."""
FEWEST_ORIGINS = 3
LEAST_SCORE = 1.96

HEADLINES = {
    "correlated": "The traits are correlated.",
    "lineage-specific": "The dependence is lineage-specific, not universal.",
    "few origins": "The support rests on too few independent origins to call this a correlation.",
    "not replicated": "The dependent model fits better, but the association does not recur widely enough to "
    "call this a correlation.",
    "undecided": "The data does not decide whether the traits are correlated.",
    "independent": "The data favours independent change.",
}


class Verdict(NamedTuple):
    """What to conclude: one of the keys of ``HEADLINES``, and the reasons as sentences."""

    kind: str
    reasons: tuple[str, ...]

    @property
    def headline(self) -> str:
        """The conclusion in one sentence."""
        return HEADLINES[self.kind]

    def __str__(self) -> str:
        return " ".join((self.headline, *self.reasons))


def judge(log_bayes_factor: float, origins: int, score: float, only_in_families: bool = False) -> str:
    """Apply the rule.

    Args:
        log_bayes_factor: Of the dependent model against the independent one.
        origins: How often sisters are of the two types that the dependent model favours.
        score: How consistently the regions favour those types.
        only_in_families: Whether some family's own rates clearly favour two types, and the overall rates do not.
    """
    if log_bayes_factor < STRONG:
        return "independent" if log_bayes_factor <= -POSITIVE else "undecided"
    if origins >= FEWEST_ORIGINS and score >= LEAST_SCORE:
        return "correlated"
    if only_in_families:
        return "lineage-specific"
    return "few origins" if origins < FEWEST_ORIGINS else "not replicated"
