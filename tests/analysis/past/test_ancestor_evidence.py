"""Ancestors by name, and the Bayes factors of their states."""

import numpy as np
import pytest

import ursprache
from tests.analysis.cases import OTHER_TREE, TREE, Naive, on_trees, rate_table
from ursprache.analysis.simulation import Simulator
from ursprache.cli import main
from ursprache.commands.ancestor.command import ancestor

RATES = rate_table([[0, 0.5, 0.1], [0.2, 0, 0.9], [0.7, 0, 0]])


def log_odds(shares):
    return np.log(shares / (1 - shares))


@pytest.mark.parametrize("known", [(), "South=x"])
def test_under_fixed_rates_it_is_the_ratio_of_the_likelihoods(known):
    result = ursprache.fit(**on_trees(trait="three", rates=RATES, root="x=0.8,y=0.2", known=known))
    simulator = Simulator(result.model, result.study)
    forest = simulator.study.trees.forests[0]
    naive = Naive(simulator, simulator.prior_values(np.random.default_rng(0)), forest)
    node, south = (forest.parent[forest.language == row][0] for row in (0, 6))
    given = {south: np.eye(3)[0]} if known else {}
    prior, posterior = naive.joint([node], given), naive.joint([node], naive.data() | given)
    found = result.ancestor_evidence(["A", "B"])
    assert found["prior"].tolist() == pytest.approx(prior)
    assert found["log_bayes_factor"].tolist() == pytest.approx(log_odds(posterior) - log_odds(prior))
    assert not found["error"].any()


def test_it_matches_the_evidence_of_constrained_fits():
    model = {"trait": "two", "prior": "exponential:0.3", "root": "x=0.9,y=0.1", "tree_weights": "posterior"}
    options = on_trees(TREE + OTHER_TREE, **model)
    found = ursprache.fit(**options).ancestor_evidence("North").iloc[0]
    first, second = (ursprache.fit(**options, known=f"North={s}", evidence=True).evidence for s in "xy")
    # A constrained fit's evidence is that of the data and the ancestor's state together.
    expected = first[0] - second[0] - log_odds(found["prior"])
    error = np.sqrt(found["error"] ** 2 + first.error**2 + second.error**2)
    assert found["log_bayes_factor"] == pytest.approx(expected, abs=4 * error)
    assert 4 * error < log_odds(found["prior"]) / 2


def test_states_that_cannot_be_have_no_finite_factor():
    data = {"Finnish": "x", "Estonian": "y", "Basque": "z"}
    result = ursprache.fit(data=data, rates=RATES, root="x=0.5,z=0.5", num_trees=2)
    assert result.ancestor_evidence("Basque")["log_bayes_factor"].tolist() == pytest.approx(
        [-np.inf, np.nan, np.inf], nan_ok=True
    )


def test_the_command_reports_free_and_known_ancestors(capsys):
    result = ursprache.fit(**on_trees(trait="three", rates=RATES, known="South=x", out="run", report=False))
    assert "ursprache ancestor FOLDER South" in repr(result)
    with pytest.raises(ursprache.UrspracheError, match="fit again without"):
        result.ancestor_evidence("E,G")
    table = ancestor("run", "North", "South")
    assert table["known"].tolist() == table["log_bayes_factor"].isna().tolist() == [False] * 3 + [True] * 3
    assert main(["ancestor", "run", "north", "A,B", "South"]) == 0
    shown = capsys.readouterr().out
    assert f"{table['log_bayes_factor'][0]:.2f} ± 0.00" in shown
    assert "A, B: 2 languages with a value, about 1,000 years old" in shown
    assert "other descendants" in shown
    assert "fit again without that --known" in shown
    assert main(["ancestor", "run", "Nort"]) == main(["ancestor", "run"]) == 2
    assert "North" in capsys.readouterr().err
