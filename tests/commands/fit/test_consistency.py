"""No finding contradicts another, or speaks of what the data does not have."""

import numpy as np
import pytest

import ursprache
from tests.commands.fit.conftest import equal_rates
from tests.commands.fit.test_document import page_of
from ursprache.analysis.checks.sensitivity import STABLE, Sensitivity
from ursprache.report.blocks import Columns, Table, page_view


@pytest.fixture(scope="module", params=["Indo-European", "Uralic", "Afro-Asiatic"])
def family(request):
    """Each lacks some of the six word orders."""
    return ursprache.fit(families=request.param, num_trees=2, draws=200, workers=1)


def tables_with(result, header):
    blocks = [block for section in result.document().sections for block in page_view(section.blocks)]
    blocks += [inner for block in blocks if isinstance(block, Columns) for inner in page_view(block.blocks)]
    return [block.columns for block in blocks if isinstance(block, Table) and header in block.columns]


def test_the_lead_and_the_directions_name_only_states_that_some_language_has(family):
    absent = {state for state, count in zip(family.states, family.trait.counts, strict=True) if not count}
    lead = " ".join(page_view(family.document().findings))
    assert absent
    assert not [state for state in absent if state in lead]
    assert absent.isdisjoint(family.directions.iloc[:, :4].to_numpy().ravel())
    assert family.lifetimes.set_index("state").loc[list(absent), "most_stable"].sum() == 0


def test_a_preferred_change_is_the_faster_one(family):
    assert len(family.directions)
    assert (family.directions["ratio"] >= 1).all()
    assert (family.directions["probability"] >= 0.5).all()
    for columns in tables_with(family, "Is faster than"):
        assert min(float(text.strip(">")) for text in columns["Probability"]) >= 0.75


def test_a_language_with_the_expected_state_is_no_surprise(on_trees):
    """With so many states and so fast a change, even the likeliest state has a probability below a half."""
    values = dict(zip("abcdef", "xxxxyz", strict=True))
    result = on_trees(["((a:1,b:1,c:1,d:1):1,e:1,f:1);"], values, rates=equal_rates("xyz", 0.4))
    assert (result.surprises["probability"] < 0.5).all()
    (columns,) = tables_with(result, "Expected")
    assert sorted(columns["Language"]) == ["e", "f"]


def test_today_means_the_languages_analysed(family):
    living = family.trait.shares[family.study.languages.years_ago == 0].sum(axis=0)
    np.testing.assert_allclose(family.long_run["today"], living / living.sum())
    np.testing.assert_allclose(family.forecast().query("time == 0")["mean"], living / living.sum())


def test_unknowable_ancestors_are_not_called_probable(on_trees):
    rates = equal_rates("xy", 50.0).mul([1, 19], axis=0)
    result = on_trees(["((a:1,b:1):1,(c:1,d:1):1);"], dict(zip("abcd", "xxxy", strict=True)), rates=rates)
    assert result.roots.iloc[0]["x"] > 0.9
    text = page_of(result)
    assert "unknowable" in text
    assert "probably had" not in text


def test_the_lead_doubts_what_a_refit_overturns():
    result = ursprache.fit(families=["Turkic", "Semitic"], num_trees=2, draws=200, workers=1)
    result.directions = result.directions[:1].assign(probability=0.99)
    result.rates = result.rates.assign(prior_only=False)
    change, rival = (" → ".join(result.directions.iloc[0, start : start + 2]) for start in (0, 2))

    def lead(chance):
        runs = {
            name: {
                STABLE: dict.fromkeys(result.states, 0.1),
                f"Faster of {change} and {rival}": {change: share},
            }
            for name, share in (("main", 0.99), ("other", chance))
        }
        result.sensitivity = Sensitivity(runs, ())
        return " ".join(page_view(result.document().findings))

    assert "(probability 0.99, but not in every refit)" in lead(0.2)
    assert "(probability 0.99)" in lead(0.95)
