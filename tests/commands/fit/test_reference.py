"""Results of programs that share no code with ours."""

import json

import numpy as np
import pytest

import ursprache
from ursprache.analysis.messages import messages
from ursprache.sampling.diagnostics import mean_ess


@pytest.mark.parametrize("root", ["uniform", "stationary"])
def test_phytools_likelihoods_and_roots(shared, root):
    case = shared / "reference" / "forest"
    expected = json.loads((case / "expected.json").read_text())["families"]
    inputs = {"data": case / "table.csv", "trees": sorted(case.glob("*.nwk")), "rates": case / "rates.csv"}
    found = ursprache.fit(**inputs, unit="millennia", root=root)
    wanted = [expected[name][f"log_likelihood_{root}_root"] for name in found.study.trees.names]
    np.testing.assert_allclose(
        next(messages(found.posterior, np.array([0]))).log_likelihood[0], wanted, atol=1e-6
    )
    assert found.summary["log_likelihood"] == pytest.approx(sum(wanted), abs=1e-6)
    roots = found.roots if root == "uniform" else found.roots_by_prior["uniform"]
    for name, family in expected.items():
        assert roots.loc[name].to_dict() == pytest.approx(family["root_posterior_uniform_prior"], abs=1e-7)


def test_bayestraits_posterior_means(shared):
    case = shared / "reference" / "speed"
    expected = json.loads((case / "expected.json").read_text())["rates"]
    options = {"unit": "millennia", "prior": "exponential:0.0333333", "root": "uniform"}
    found = ursprache.fit(data=case / "table.csv", trees=case / "tree.nwk", **options)
    assert found.converged
    for source, targets in expected.items():
        for target, theirs in targets.items():
            draws = found.posterior.rates[..., found.states.index(source), found.states.index(target), None]
            error = np.hypot(theirs["mcse"], draws.std() / np.sqrt(mean_ess(draws)[0]))
            assert draws.mean() == pytest.approx(theirs["mean"], abs=4.5 * error), (source, target)
