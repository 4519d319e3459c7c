"""The questions that can be put to a fitted model, each answered once and then remembered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ursprache.analysis import dynamics
from ursprache.analysis.checks.cautions import list_cautions
from ursprache.analysis.checks.prediction import Prediction, predict
from ursprache.analysis.checks.predictive import check_model
from ursprache.analysis.fitted import FittedModel
from ursprache.analysis.intervals import interval
from ursprache.analysis.past import ancestors
from ursprache.analysis.past.ancestor_evidence import ancestor_evidence
from ursprache.analysis.past.histories import draw_histories
from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade, coded_families, family_clades, find_clade
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.models.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Ancestor:
    """A proto-language: the ancestor of a clade, or the latest common ancestor of some languages.

    Attributes:
        probabilities: Of each state.
        languages: How many of those languages have a value.
        age: The mean, in years if the trees are dated.
        share_of_trees: The share of trees in which it has no other descendants.
        trait: Whose states these are.
    """

    name: str
    probabilities: dict[str, float]
    languages: int
    age: float
    share_of_trees: float
    trait: Trait

    def __getitem__(self, state: str) -> float:
        return self.probabilities[self.trait.state(state)]

    def __repr__(self) -> str:
        ranked = Counter(dict(zip(self.trait.labels, self.probabilities.values(), strict=True)))
        states = ", ".join(f"{state} {share:.2f}" for state, share in ranked.most_common(6))
        return f"{self.name}: {states} ({self.languages} languages; a clade in {self.share_of_trees:.0%} of trees)"


class Findings(FittedModel):
    """A fitted model and its answers. Rates are per millennium and durations in years, if the trees are dated.

    Attributes:
        settings: The ``command`` and the ``options`` that differ from their defaults, with the seed.
    """

    def __init__(self, posterior: Posterior, settings: Mapping[str, Any]) -> None:
        super().__init__(posterior)
        self.settings = dict(settings)

    # Each of these functions takes the result, and its docstring describes the answer.
    rates = cached_property(dynamics.rate_table)
    family_rates = cached_property(dynamics.family_rate_table)
    lifetimes = cached_property(dynamics.lifetime_table)
    directions = cached_property(dynamics.direction_table)
    long_run = cached_property(dynamics.long_run_table)
    preference = dynamics.preference
    forecast = dynamics.forecast_table
    roots_by_prior = cached_property(ancestors.roots_by_prior)
    effective_trees = cached_property(ancestors.effective_trees)
    histories = draw_histories
    check = cached_property(check_model)
    cautions = cached_property(list_cautions)

    @cached_property
    def labelled(self) -> Self:
        """The same result with the states as people read them: codes by their meanings."""
        if self.states == self.trait.labels:
            return self
        result = copy(self)
        # Of the answers that are remembered, only the prediction names no state.
        for name in vars(self).keys() - {"prediction"}:
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(result, name)
        FittedModel.__init__(result, self.posterior.labelled())
        return result

    @property
    def rate_matrix(self) -> pd.DataFrame:
        """The mean rates from each row's state to each column's, as ``rates=`` takes them."""
        return self.by_state(self.rate_draws().mean(axis=0), "from", self.states)

    @cached_property
    def roots(self) -> pd.DataFrame:
        """The probability of each state, in columns, for the ancestor of each family that has a value.

        The largest family is first.
        """
        return ancestors.ancestor_states(self.posterior, self._family_clades).rename_axis("family")

    @cached_property
    def families(self) -> pd.DataFrame:
        """For the same families: languages with a value, the ancestor's age, and the share_of_trees with it."""
        return ancestors.clade_facts(self.posterior, self._family_clades).rename_axis("family")

    def ancestor(self, name: str | Sequence[str]) -> Ancestor:
        """Reconstruct a family, a Glottolog clade, or the latest common ancestor of a list of languages."""
        clade = self._clade(name)
        shares = ancestors.ancestor_states(self.posterior, [clade]).iloc[0].tolist()
        languages, age, share = ancestors.clade_facts(self.posterior, [clade]).iloc[0].tolist()
        probabilities = dict(zip(self.states, shares, strict=True))
        return Ancestor(clade.name, probabilities, int(languages), age, share, self.trait)

    def ancestor_evidence(self, name: str | Sequence[str]) -> pd.DataFrame:
        """Test each state of an ancestor against the others: probability, prior, log_bayes_factor and error."""
        return ancestor_evidence(self.posterior, self._clade(name))

    @cached_property
    def prediction(self) -> Prediction:
        """Leaving out one language at a time: the ``log_score``, the ``accuracy``, and the arrays behind them."""
        return predict(self.posterior)

    @property
    def predictions(self) -> pd.DataFrame:
        """The probability of each state, in columns, for each language given all the others."""
        return self.by_state(self.prediction.probabilities, "language", self.study.languages.label)

    @cached_property
    def surprises(self) -> pd.DataFrame:
        """The languages with a value, the least expected first: its probability, and the state expected."""
        prediction, states = self.prediction, np.array(self.states, object)
        table = self._language_table().assign(
            probability=np.exp(prediction.scores),
            expected=states[prediction.probabilities.argmax(axis=1)],
            expected_probability=prediction.probabilities.max(axis=1),
            pareto_shape=prediction.shapes,
        )
        return table[self.trait.has_value].sort_values("probability", kind="stable", ignore_index=True)

    @cached_property
    def borrowers(self) -> pd.DataFrame:
        """The probability that each language's value is borrowed, the largest first. Empty without contact."""
        table = self._language_table()
        parts = [table[:0].assign(trait="", borrowed=0.0)]
        for trait in self.study.traits:
            if (borrowed := self.prediction.means.get(f"borrowed {trait.id}")) is not None:
                parts.append(table.assign(trait=trait.id, borrowed=borrowed)[trait.has_value])
        return pd.concat(parts).sort_values("borrowed", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Every quantity that convergence is judged by: mean, low, high, ess, rhat and its share between_trees."""
        diagnostics = self.posterior.diagnostics
        monitored = self.model.monitored(self.posterior.values, self.study)
        quantities = [monitored[name].ravel() for name in diagnostics.quantities]
        draws: Floats = np.stack(quantities, axis=1, dtype=float) if quantities else np.zeros((1, 0))
        judged = {name: getattr(diagnostics, name) for name in ("ess", "rhat", "between_trees")}
        return pd.DataFrame({"quantity": diagnostics.quantities, **interval(draws), **judged})

    @property
    def languages(self) -> pd.DataFrame:
        """What became of each row of the data and each tip of a supplied tree, and why."""
        return self.study.fate_table()

    @cached_property
    def _family_clades(self) -> list[Clade]:
        coded, family = coded_families(self.study), self.study.languages.family
        return [clade for clade in family_clades(self.study) if family[clade.rows[0]] in coded]

    def _clade(self, name: str | Sequence[str]) -> Clade:
        clade = find_clade(self.study, name)
        families = sorted({self.study.languages.family[row] for row in clade.rows})
        if coded_families(self.study).isdisjoint(families):
            raise UrspracheError(
                f"No language of {listing(families)} has a value, so the data says nothing of this ancestor."
            )
        return clade

    def _language_table(self) -> pd.DataFrame:
        languages, states = self.study.languages, np.array(self.states, object)
        values = ["|".join(states[row]) for row in self.trait.allowed]
        columns = {"language": languages.label, "name": languages.name, "family": languages.family}
        return pd.DataFrame(columns | {"value": values})
