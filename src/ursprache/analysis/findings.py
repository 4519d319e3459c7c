"""The questions that can be put to a fitted model, each answered once and then remembered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ursprache.analysis import area, dynamics
from ursprache.analysis.checks.cautions import list_cautions
from ursprache.analysis.checks.prediction import Prediction, predict
from ursprache.analysis.checks.predictive import check_model
from ursprache.analysis.effects import effects
from ursprache.analysis.fitted import FittedModel
from ursprache.analysis.intervals import interval
from ursprache.analysis.past import ancestors, summary_tree
from ursprache.analysis.past.ancestor_evidence import ancestor_evidence
from ursprache.analysis.past.ancestry import Ancestry
from ursprache.analysis.past.histories import draw_histories
from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade, coded_families, family_clades, find_coded_clade
from ursprache.core.numbers import percent, probability
from ursprache.core.trait import Trait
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
        states = ", ".join(f"{state} {probability(share)}" for state, share in ranked.most_common(6))
        return f"{self.name}: {states} ({self.languages} languages; a clade in {percent(self.share_of_trees)} of trees)"


class Findings(FittedModel):
    """A fitted model and its answers. Rates are per millennium and durations in years, if the trees are dated.

    Attributes:
        settings: The ``command`` and the ``options`` that differ from their defaults, with the seed.
        ancestry: What answers the questions about ancestors.
    """

    def __init__(self, posterior: Posterior, settings: Mapping[str, Any]) -> None:
        super().__init__(posterior)
        self.settings = dict(settings)
        self.ancestry = Ancestry(posterior)

    @property
    def ancestor_model(self) -> str:
        """Which model ``roots``, ``subgroups`` and ``ancestor`` come from: ``tendency`` or ``chain``."""
        return self.ancestry.part.kind

    # Each of these functions takes the result, and its docstring describes the answer.
    rates = cached_property(dynamics.rate_table)
    family_rates = cached_property(dynamics.family_rate_table)
    lifetimes = cached_property(dynamics.lifetime_table)
    directions = cached_property(dynamics.direction_table)
    long_run = cached_property(dynamics.long_run_table)
    preference = dynamics.preference
    forecast = dynamics.forecast_table
    roots_by_prior = cached_property(ancestors.roots_by_prior)
    root_shares = cached_property(ancestors.root_share_table)
    area_share = cached_property(area.area_share)
    areas = cached_property(area.area_table)
    effective_trees = cached_property(ancestors.effective_trees)
    histories = draw_histories
    check = cached_property(check_model)

    @cached_property
    def cautions(self) -> list[str]:
        """Each reason to doubt the result, as a sentence. A failure to converge comes first."""
        reasons = list_cautions(self)
        if self.ancestor_model == "tendency" and len(self.roots) and not self.ancestry.converged:
            reasons.append("The tendency model has not converged, so the ancestors' probabilities are rough.")
        return reasons

    @cached_property
    def labelled(self) -> Self:
        """The same result with the states as people read them: codes by their meanings."""
        if self.states == self.trait.labels:
            return self
        result = copy(self)
        # Of the answers that are remembered, only these name no state.
        for name in vars(self).keys() - {"prediction", "_summary_clades", "_areal"}:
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
        return self._states_of(self._family_clades, "family")

    @cached_property
    def subgroups(self) -> pd.DataFrame:
        """The same for each ancestor that ``subgroup`` named, and then its languages, age and share_of_trees."""
        if not (clades := self._subgroup_clades):
            return self.by_state(np.zeros((0, len(self.states))), "ancestor", [])
        return pd.concat([self._states_of(clades), ancestors.clade_facts(self.posterior, clades)], axis=1)

    @cached_property
    def summary_trees(self) -> list[summary_tree.Node]:
        """The root of each tree's majority-rule consensus, with the probabilities of the states at its nodes."""
        shares = self._states_of(list(self._summary_clades)).to_numpy()
        return summary_tree.summary_trees(self.posterior, self._summary_clades, shares)

    @cached_property
    def families(self) -> pd.DataFrame:
        """For the same families: languages with a value, the ancestor's age, and the share_of_trees with it."""
        return ancestors.clade_facts(self.posterior, self._family_clades).rename_axis("family")

    def ancestor(self, name: str | Sequence[str]) -> Ancestor:
        """Reconstruct a family, a Glottolog clade, or the latest common ancestor of a list of languages."""
        return self.ancestors([name])[0]

    def ancestors(self, names: Sequence[str | Sequence[str]]) -> list[Ancestor]:
        """Reconstruct several at once, which is quicker than one by one."""
        clades = [find_coded_clade(self.study, name) for name in names]
        shares, facts = self._states_of(clades), ancestors.clade_facts(self.posterior, clades)
        rows = zip(clades, shares.to_numpy().tolist(), facts.to_numpy().tolist(), strict=True)
        return [
            Ancestor(clade.name, dict(zip(self.states, row, strict=True)), int(count), age, share, self.trait)
            for clade, row, (count, age, share) in rows
        ]

    def ancestor_evidence(self, name: str | Sequence[str]) -> pd.DataFrame:
        """Test each state of an ancestor under the chain: probability, prior, log_bayes_factor and error."""
        return ancestor_evidence(self.posterior, find_coded_clade(self.study, name))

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
            as_expected=prediction.hits == 1,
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
    def effects(self) -> pd.DataFrame:
        """What the covariates do, as factors. Empty without any."""
        return effects(self.posterior)

    @property
    def shows_area(self) -> bool:
        """Whether the data clearly asks for an areal field."""
        return self.area_share.get("low", 0.0) >= area.LEAST_SHARE

    @cached_property
    def areal_changes(self) -> pd.DataFrame:
        """The changes that the area best explains, by where they lead. Empty unless area is found."""
        table, names = self._areal.branches, dict(enumerate(self.states))
        return table.assign(source=table["source"].map(names), target=table["target"].map(names))

    @cached_property
    def areal_languages(self) -> pd.DataFrame:
        """The probability that each language's state is ``areal``, and that it is areal and ``inherited``.

        ``neighbours`` is the share of its nearest unrelated languages that have that state too.
        """
        areal, inherited = self._areal.languages.T
        neighbours = area.unrelated_neighbours(self) if self.shows_area else np.nan
        table = self._language_table().assign(areal=areal, inherited=inherited, neighbours=neighbours)
        table = table[self.trait.has_value & self.shows_area]
        return table.sort_values("areal", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def _areal(self) -> area.ArealChanges:
        return area.areal_changes(self) if self.shows_area else area.no_changes(self.study)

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

    @cached_property
    def _subgroup_clades(self) -> list[Clade]:
        return list(
            dict.fromkeys(find_coded_clade(self.study, name) for name in self.ancestry.part.subgroups)
        )

    @cached_property
    def _summary_clades(self) -> dict[Clade, tuple[str, ...]]:
        return summary_tree.summary_clades(self.posterior)

    def _states_of(self, clades: Sequence[Clade], title: str = "ancestor") -> pd.DataFrame:
        asked = list(clades)
        if self.ancestor_model == "tendency":
            # Fitting takes longer than asking, so one fit answers for all that a report shows.
            asked += [*self._family_clades, *self._subgroup_clades, *self._summary_clades]
        return self.by_state(self.ancestry(asked)[: len(clades)], title, [clade.name for clade in clades])

    def _language_table(self) -> pd.DataFrame:
        languages, values = self.study.languages, self.trait.spelled(self.states)
        columns = {"language": languages.label, "name": languages.name, "family": languages.family}
        return pd.DataFrame(columns | {"value": values})
