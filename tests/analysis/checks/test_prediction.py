"""Predictions from the kernel's messages, against ratios of likelihoods and real refits."""

from dataclasses import replace

import numpy as np
import pytest

from tests.models.test_density import naive_likelihood
from tests.studies import posterior_of, random_study
from ursprache.analysis.checks import prediction
from ursprache.analysis.findings import Findings
from ursprache.analysis.messages import thinned
from ursprache.core.clades import find_clade
from ursprache.models.parts.observations import Known, Observations
from ursprache.models.workspace import name_values


def one_draw(posterior):
    return replace(posterior, flat=posterior.flat[:1, :1], choices=posterior.choices[:1, :1])


def with_value(study, row, states):
    """Give one language these values of the traits."""
    traits = [replace(trait, allowed=trait.allowed.copy()) for trait in study.traits]
    for trait, state in zip(traits, states, strict=True):
        trait.allowed[row] = np.arange(len(trait.states)) == state
    return replace(study, traits=tuple(traits))


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((3,), {"sharing": "hierarchical"}),
        ((2,), {"hidden": 2, "contact": True}),
        ((2, 2), {"constraint": "dependent", "contact": True}),
    ],
)
def test_predictions_and_ancestors_are_ratios_of_likelihoods(sizes, options):
    study = random_study(5, sizes, nodes=30, trees=2)
    found = Findings(one_draw(posterior_of(study, 32, **options)), {})
    model, values = (
        found.model,
        name_values(found.posterior.flat[0, 0].astype(float), found.model.parameters(study)),
    )
    for row in range(0, len(study.languages), 4):
        odds = np.exp(
            [naive_likelihood(with_value(study, row, s), model, values) for s in np.ndindex(*sizes)]
        )
        np.testing.assert_allclose(found.predictions.iloc[row], odds / odds.sum(), atol=1e-5)
    clade = find_clade(study, "family 0")
    fixed = (Observations((Known(clade, (state,)),)) for state in range(len(model.states)))
    odds = np.exp(
        [naive_likelihood(study, replace(model, parts=(part, *model.parts)), values) for part in fixed]
    )
    np.testing.assert_allclose(
        list(found.ancestor("family 0").probabilities.values()), odds / odds.sum(), atol=1e-6
    )


def test_the_chances_of_borrowing_follow_from_the_gradient_in_the_share():
    # If b languages of n borrow, the derivative of the log-likelihood in the share s is E[b]/s − (n − E[b])/(1 − s).
    study = random_study(5, (2, 2), nodes=30, trees=2)
    found = Findings(one_draw(posterior_of(study, 32, constraint="dependent", contact=True)), {})
    for factor, borrowers in enumerate(map(sum, found.prediction.means.values())):
        ends = []
        for shift in (-1e-6, 1e-6):
            values = name_values(found.posterior.flat[0, 0].astype(float), found.model.parameters(study))
            values["contact_share"][factor] += shift
            ends.append(naive_likelihood(study, found.model, values))
        share = values["contact_share"][factor]
        expected = borrowers / share - (len(study.languages) - borrowers) / (1 - share)
        assert (ends[1] - ends[0]) / 2e-6 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("weights", ["equal", "posterior"])
def test_leaving_one_out_matches_real_refits(weights):
    study = random_study(6, (2,), nodes=24, trees=2, versions=4)
    row = int(np.nanargmin(prediction.predict(posterior_of(study, tree_weights=weights)).scores))
    allowed = study.traits[0].allowed.copy()
    allowed[row] = True
    without = replace(study, traits=(replace(study.traits[0], allowed=allowed),))
    # Repeats with other seeds give the Monte Carlo error.
    estimates, refits = (
        np.array(
            [
                prediction.predict(posterior_of(data, None, seed, tree_weights=weights)).probabilities[row, 0]
                for seed in range(8)
            ]
        )
        for data in (study, without)
    )
    error = np.sqrt((estimates.var(ddof=1) + refits.var(ddof=1)) / 8)
    assert estimates.mean() == pytest.approx(refits.mean(), abs=5 * error)
    assert error < 0.01


def test_predictions_too_many_to_hold_come_out_the_same(monkeypatch):
    posterior = posterior_of(random_study(0, versions=3), 300)
    held = prediction.predict(posterior)
    monkeypatch.setattr(prediction, "_MOST_HELD", 0)
    np.testing.assert_array_equal(prediction.predict(posterior).probabilities, held.probabilities)
    assert np.ptp(np.bincount(thinned(posterior, 100) // posterior.flat.shape[1])) == 0
