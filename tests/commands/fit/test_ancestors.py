"""Which model a fit's ancestors come from, and that it says so."""

import numpy as np
import pandas as pd
import pytest

import ursprache
from tests.commands.fit.test_document import page_of
from ursprache.analysis.past import ancestry
from ursprache.analysis.past.ancestors import ancestor_states
from ursprache.cli import main
from ursprache.core.clades import find_clade

DATA = {"families": ["Indo-European", "Uralic", "Basque"], "num_trees": 3, "seed": 4, "workers": 1}
CHAIN = {"draws": 60, "report": False}


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return ursprache.fit(subgroup="Germanic", out=tmp_path_factory.mktemp("fit") / "run", **DATA, **CHAIN)


def test_fit_and_reconstruct_give_the_same_ancestors(default):
    names = ["Uralic", "Germanic", "Irish,Welsh"]
    table = ursprache.reconstruct(names, trait="word_order", **DATA).ancestors
    expected = table.pivot(index="ancestor", columns="state", values="probability")[list(default.states)]
    loaded = ursprache.load(default.folder)
    asked = ursprache.ancestor(loaded, *names).pivot(index="ancestor", columns="state", values="probability")
    np.testing.assert_allclose(asked[list(default.states)], expected, atol=1e-3)
    written = pd.read_csv(default.folder / "roots.csv", index_col="family")
    tree = next(root for root in loaded.summary_trees if root.names == ("Uralic",))
    for shares in (default.roots.loc["Uralic"], written.loc["Uralic"][:6], tree.shares):
        np.testing.assert_allclose(shares, expected.loc["Uralic"], atol=1e-3)
    np.testing.assert_allclose(default.subgroups.loc["Germanic"][:6], expected.loc["Germanic"], atol=1e-3)


def test_an_isolate_that_is_its_own_ancestor_has_its_own_state(default):
    assert default.families.loc["Basque", "age"] == 0
    assert default.roots.loc["Basque", "SOV"] == pytest.approx(1)


def test_the_page_fits_the_tendency_model_once_and_shows_no_ancestor_of_the_chain(
    default, monkeypatch, capsys
):
    fits, reconstructor = [], ancestry.Reconstructor
    monkeypatch.setattr(ancestry, "Reconstructor", lambda *given: fits.append(1) or reconstructor(*given))
    text = page_of(ursprache.load(default.folder))
    assert len(fits) == 1
    assert "Ancestors come from the tendency model" in text
    assert "The ancestor of Germanic" in text
    assert "ursprache reconstruct Indo-European --trait word_order" in text
    assert "How much the root prior matters" not in text
    assert main(["ancestor", str(default.folder), "Germanic"]) == 0
    assert "Log Bayes factor" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"root": "uniform"}, ", since only it can honour --root."),
        ({"known": "Uralic=SOV"}, ", since only it can honour --known."),
        ({"ancestors": "chain"}, ". ursprache reconstruct may differ"),
    ],
)
def test_the_chain_speaks_when_asked_or_needed(options, reason):
    result = ursprache.fit(**DATA | {"families": "Uralic"}, **CHAIN, **options)
    expected = ancestor_states(result.posterior, [find_clade(result.study, "Uralic")])
    np.testing.assert_allclose(result.roots, expected)
    assert f"Markov chain that gives the rates{reason}" in page_of(result)


def test_what_cannot_be_honoured_is_refused_before_sampling():
    with pytest.raises(ursprache.UrspracheError, match="cannot honour --known"):
        ursprache.fit(**DATA, ancestors="tendency", known="Uralic=SOV", dry_run=True)
    with pytest.raises(ursprache.UrspracheError, match="Germanic"):
        ursprache.fit(**DATA, subgroup="Germannic", dry_run=True)
