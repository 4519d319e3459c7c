"""The questions that can be put to a fitted model, each answered once and then remembered."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ursprache.analysis.change import dynamics
from ursprache.analysis.change.families import family_rate_table
from ursprache.analysis.checks.cautions import cautions
from ursprache.analysis.checks.prediction import Prediction, predict
from ursprache.analysis.checks.predictive import Check, check_model
from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.past import ancestors
from ursprache.analysis.past.ancestor_evidence import ancestor_evidence
from ursprache.analysis.past.histories import DEFAULT_HISTORIES, Histories, draw_histories
from ursprache.core.arrays import Floats
from ursprache.core.clades import family_clades, find_clade
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.model import Model
from ursprache.models.posterior import Posterior
from ursprache.sampling.evidence import Evidence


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
        ranked = sorted(
            zip(self.trait.labels, self.probabilities.values(), strict=True), key=lambda item: -item[1]
        )
        states = ", ".join(f"{state} {share:.2f}" for state, share in ranked[:6])
        return f"{self.name}: {states} ({self.languages} languages; a clade in {self.share_of_trees:.0%} of trees)"


class Findings:
    """A fitted model and its answers. Rates are per millennium and durations in years, if the trees are dated.

    Attributes:
        posterior: The model, its data and its draws.
        settings: The ``command`` and the ``options`` that differ from their defaults, with the seed.
    """

    def __init__(self, posterior: Posterior, settings: Mapping[str, Any]) -> None:
        self.posterior, self.settings = posterior, dict(settings)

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
        result.posterior = self.posterior.labelled()
        return result

    @property
    def model(self) -> Model:
        """The model, with every default settled."""
        return self.posterior.model

    @property
    def study(self) -> Study:
        """The languages, traits and trees."""
        return self.posterior.study

    @property
    def trait(self) -> Trait:
        """The trait, or the pair of traits as one."""
        return self.posterior.trait

    @property
    def states(self) -> tuple[str, ...]:
        """The names of the states."""
        return self.model.states

    @property
    def converged(self) -> bool:
        """Whether the run meets every criterion of convergence."""
        return self.posterior.diagnostics.converged

    @property
    def log_likelihood(self) -> float:
        """The posterior mean of the log-likelihood. It is exact under fixed rates."""
        return self.posterior.log_likelihood

    @property
    def evidence(self) -> Evidence | None:
        """The log marginal likelihood and its standard error, if they were asked for."""
        return self.posterior.evidence

    @cached_property
    def cautions(self) -> list[str]:
        """Each reason to doubt the result, as a sentence."""
        return cautions(self.posterior)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row for each change: source, target, mean, low, high, exit_share and prior_only."""
        return dynamics.rate_table(self.posterior)

    @property
    def rate_matrix(self) -> pd.DataFrame:
        """The mean rates from each row's state to each column's, as ``rates=`` takes them."""
        means = pooled(self.posterior.rates).mean(axis=0)
        return pd.DataFrame(means, pd.Index(self.states, name="from"), list(self.states))

    @cached_property
    def lifetimes(self) -> pd.DataFrame:
        """How long each state lasts: state, median, low, high, and the probability of being most_stable."""
        return dynamics.lifetime_table(self.posterior)

    @cached_property
    def directions(self) -> pd.DataFrame:
        """Each state's fastest change against a rival: the probability that it is faster, and the ratio."""
        return dynamics.direction_table(self.posterior)

    def preference(self, change: Sequence[str], rival: Sequence[str]) -> dict[str, float]:
        """Compare any two changes, such as ``("SOV", "SVO")`` and ``("SOV", "VSO")``."""
        change, rival = ([self.trait.state(word) for word in pair] for pair in (change, rival))
        return dynamics.preference(self.posterior, change, rival)

    @cached_property
    def long_run(self) -> pd.DataFrame:
        """Each state's share today, and its mean, low and high share in the long run."""
        return dynamics.long_run_table(self.posterior)

    def forecast(self, horizon: float | None = None, steps: int = 60) -> pd.DataFrame:
        """Return each state's share from today until ``horizon``: time, state, mean, low and high."""
        return dynamics.forecast_table(self.posterior, horizon, steps)

    @cached_property
    def roots(self) -> pd.DataFrame:
        """The probability of each state, in columns, for each family's ancestor. The largest family is first."""
        return ancestors.ancestor_states(self.posterior, family_clades(self.study)).rename_axis("family")

    @cached_property
    def families(self) -> pd.DataFrame:
        """For the same families: languages with a value, the ancestor's age, and the share_of_trees with it."""
        return ancestors.clade_facts(self.posterior, family_clades(self.study)).rename_axis("family")

    @cached_property
    def roots_by_prior(self) -> dict[str, pd.DataFrame]:
        """Each tree's root under the stationary, uniform and observed root priors, with the rates as fitted."""
        return ancestors.roots_by_prior(self.posterior)

    def ancestor(self, name: str | Sequence[str]) -> Ancestor:
        """Reconstruct a family, a Glottolog clade, or the latest common ancestor of a list of languages."""
        clade = find_clade(self.study, name)
        shares = ancestors.ancestor_states(self.posterior, [clade]).iloc[0].tolist()
        languages, age, share = ancestors.clade_facts(self.posterior, [clade]).iloc[0].tolist()
        return Ancestor(
            clade.name, dict(zip(self.states, shares, strict=True)), int(languages), age, share, self.trait
        )

    def ancestor_evidence(self, name: str | Sequence[str]) -> pd.DataFrame:
        """Test each state of an ancestor against the others: probability, prior, log_bayes_factor and error."""
        return ancestor_evidence(self.posterior, find_clade(self.study, name))

    def histories(self, count: int = DEFAULT_HISTORIES, seed: int = 1) -> Histories:
        """Draw ``count`` stochastic character maps, each under its own draw of the parameters and the trees."""
        return draw_histories(self.posterior, count, seed)

    @cached_property
    def check(self) -> Check:
        """Whether data simulated from the fit is like the real: ``passed``, a ``table`` and ``sentences``."""
        return check_model(self.posterior)

    @cached_property
    def effective_trees(self) -> pd.DataFrame:
        """For each tree, how many versions there are, and the effective number that the draws use."""
        return ancestors.effective_trees(self.posterior)

    @cached_property
    def family_rates(self) -> pd.DataFrame:
        """Each family's own rates, with their ratio to the overall ones. Empty if the rates are common."""
        return family_rate_table(self.posterior)

    @cached_property
    def prediction(self) -> Prediction:
        """Leaving out one language at a time: the ``log_score``, the ``accuracy``, and the arrays behind them."""
        return predict(self.posterior)

    @property
    def predictions(self) -> pd.DataFrame:
        """The probability of each state, in columns, for each language given all the others."""
        languages = pd.Index(self.study.languages.label, name="language")
        return pd.DataFrame(self.prediction.probabilities, languages, list(self.states))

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
        parts = []
        for trait in self.study.traits:
            borrowed = self.prediction.means.get(f"borrowed {trait.id}")
            table = self._language_table().assign(
                trait=trait.id, borrowed=0.0 if borrowed is None else borrowed
            )
            parts.append(table[trait.has_value & (borrowed is not None)])
        return pd.concat(parts).sort_values("borrowed", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Every quantity that convergence is judged by: mean, low, high, ess, rhat and its share between_trees."""
        diagnostics = self.posterior.diagnostics
        monitored = self.model.monitored(self.posterior.values, self.study)
        quantities = [monitored[name].ravel() for name in diagnostics.quantities]
        draws: Floats = np.stack(quantities, axis=1, dtype=float) if quantities else np.zeros((1, 0))
        judged = {
            "ess": diagnostics.ess,
            "rhat": diagnostics.rhat,
            "between_trees": diagnostics.between_trees,
        }
        return pd.DataFrame({"quantity": diagnostics.quantities, **interval(draws), **judged})

    @property
    def languages(self) -> pd.DataFrame:
        """What became of each row of the data and each tip of a supplied tree, and why."""
        return self.study.fate_table()

    def _language_table(self) -> pd.DataFrame:
        languages, states = self.study.languages, np.array(self.states, object)
        values = ["|".join(states[row]) for row in self.trait.allowed]
        columns = {"language": languages.label, "name": languages.name, "family": languages.family}
        return pd.DataFrame(columns | {"value": values})
