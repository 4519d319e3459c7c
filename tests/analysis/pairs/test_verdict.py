"""The rule by which two traits are called correlated."""

import pytest

from ursprache.analysis.pairs.verdict import judge


@pytest.mark.parametrize(
    ("log_bayes_factor", "origins", "score", "families", "kind"),
    [
        (-1.0, 9, 2.5, False, "independent"),
        (2.9, 9, 2.5, False, "undecided"),
        (3.0, 3, 1.96, False, "correlated"),
        (30, 2, 2.5, False, "few origins"),
        (30, 9, 1.9, False, "not replicated"),
        (30, 9, -2.5, False, "not replicated"),
        (30, 9, 2.5, True, "correlated"),
        (30, 9, 0.5, True, "lineage-specific"),
    ],
)
def test_the_rule(log_bayes_factor, origins, score, families, kind):
    assert judge(log_bayes_factor, origins, score, families) == kind
