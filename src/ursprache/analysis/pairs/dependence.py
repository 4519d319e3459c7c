"""The questions that can be put to Pagel's (1994) pair of models, each answered once and then remembered."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from ursprache.analysis.checks.cautions import convergence_cautions
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import interval
from ursprache.analysis.pairs import association
from ursprache.analysis.pairs.origins import SisterComparisons, compare_sisters, group_table
from ursprache.analysis.pairs.verdict import FEWEST_ORIGINS, LEAST_SCORE, STRONG, Verdict, judge
from ursprache.analysis.summary import summarise
from ursprache.core.arrays import Bools, Floats
from ursprache.core.clades import tree_of_language
from ursprache.core.numbers import decimal
from ursprache.core.version import __version__
from ursprache.core.words import counted, listing

Run = TypeVar("Run", bound=Findings, covariant=True)


class Dependence(Generic[Run]):
    """Two binary traits, fitted as changing independently and as depending on each other, with both evidences.

    Attributes:
        study: The languages, traits and trees.
        converged: Whether both runs meet every criterion of convergence.
        log_bayes_factor: The natural logarithm, not doubled. It is positive if the data favours dependence.
        error: Its standard error.
    """

    def __init__(self, independent: Run, dependent: Run) -> None:
        assert independent.evidence is not None
        assert dependent.evidence is not None
        self.independent, self.dependent = independent, dependent
        self.models = {"independent": independent, "dependent": dependent}
        self.evidences = independent.evidence, dependent.evidence
        self.log_bayes_factor = dependent.evidence[0] - independent.evidence[0]
        self.error = math.hypot(dependent.evidence.error, independent.evidence.error)
        self.study, self.converged = dependent.study, independent.converged and dependent.converged

    @cached_property
    def labelled(self) -> Self:
        """The same result with the states as people read them: codes by their meanings."""
        if self.dependent.labelled is self.dependent:
            return self
        return type(self)(self.independent.labelled, self.dependent.labelled)

    @cached_property
    def cautions(self) -> list[str]:
        """Each reason to doubt the result, as a sentence. A failure to converge comes first."""
        reasons = convergence_cautions(self.independent, "The independent model")
        reasons += convergence_cautions(self.dependent, "The dependent model")
        if abs(self.log_bayes_factor - STRONG) < 2 * self.error:
            reasons.append(
                f"The log Bayes factor is within two standard errors of {STRONG:g}, so another --seed may give "
                "another verdict."
            )
        return reasons

    @cached_property
    def rates(self) -> pd.DataFrame:
        """The eight rates: each trait's changes in each context, which is a state of the other trait."""
        return association.rate_pair_table(self.dependent)

    @cached_property
    def equilibrium(self) -> pd.DataFrame:
        """Each type's share today, its mean, low and high share in the long run, and its mean if independent."""
        table = self.dependent.long_run.rename(columns={"state": "type"})
        both = self.dependent.trait.allowed[self._has_both].sum(axis=0)
        return table.assign(today=both / both.sum(), independent=self.independent.long_run["mean"])

    @cached_property
    def odds_ratio(self) -> dict[str, float]:
        """The equilibrium's odds ratio in favour of the favoured types: its median, low and high."""
        return interval(self._odds_ratios**self._sign, "median")

    @property
    def favoured(self) -> tuple[str, str]:
        """The two opposite types that the dependent model makes commoner than chance would."""
        one_type, opposite = self._favoured
        return self.dependent.states[one_type], self.dependent.states[opposite]

    @cached_property
    def order(self) -> pd.DataFrame:
        """For each way between the favoured types, the trait that changes first, and its share of passages."""
        return association.order_table(self.dependent, self._favoured)

    @cached_property
    def sisters(self) -> SisterComparisons:
        """The comparisons between sister lineages."""
        return compare_sisters(self.study)

    @property
    def origins(self) -> int:
        """How often sister lineages, or two roots in one region, are of the two favoured types."""
        return round(float(self._forks[0].sum()))

    @property
    def exceptions(self) -> int:
        """How often they are of the two other types."""
        return round(float(self._forks[1].sum()))

    @property
    def score(self) -> float:
        """How consistently the regions lean towards the favoured types. One region alone gives 1."""
        return self._sign * self.sisters.score

    @cached_property
    def families(self) -> pd.DataFrame:
        """Each tree's gain in mean log-likelihood under dependence, its share of all gains, and its forks.

        Where families have rates of their own, their odds ratios stand beside these.
        """
        before, after = (association.tree_log_likelihoods(run) for run in self.models.values())
        gain, trees = after - before, tree_of_language(self.study)
        columns = {
            "family": self.study.trees.names,
            "languages": np.bincount(trees, self._has_both).astype(int),
            "gain": gain,
            "share": np.maximum(gain, 0) / max(np.maximum(gain, 0).sum(), 1e-300),
            "origins": self._forks[0][:-1],
            "exceptions": self._forks[1][:-1],
        }
        table = pd.DataFrame(columns).sort_values("gain", ascending=False, kind="stable", ignore_index=True)
        return table.join(self.family_odds, on="family") if len(self.family_odds) else table

    def weightiest(self, count: int) -> pd.DataFrame:
        """Return the rows of ``families`` that weigh most, for or against dependence."""
        return self.families.loc[sorted(self.families["gain"].abs().nlargest(count).index)]

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The regions and lineages behind the score, with their covariance in favour of the favoured types."""
        table = group_table(self.sisters, self.study.languages, self._has_both)
        table["covariance"] *= self._sign
        return table.sort_values("covariance", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def family_odds(self) -> pd.DataFrame:
        """Each family's own odds_ratio for the same types, with low and high. Empty if the rates are common."""
        return association.family_odds_table(self.dependent, self._sign)

    @property
    def scope(self) -> str | None:
        """Where families have rates of their own and dependence is found: universal, lineage-specific or open."""
        if self.family_odds.empty:
            return None
        if self.correlated:
            return "universal" if self._is_universal else "open"
        return "lineage-specific" if self.verdict.kind == "lineage-specific" else None

    @cached_property
    def verdict(self) -> Verdict:
        """What to conclude, and why."""
        in_families = bool(self._families_with_odds) and self.origins + self.exceptions >= FEWEST_ORIGINS
        kind = judge(self.log_bayes_factor, self.origins, self.score, in_families and not self._is_universal)
        return Verdict(kind, tuple(self._reasons(kind)))

    @property
    def correlated(self) -> bool:
        """Whether the verdict is that the traits are correlated."""
        return self.verdict.kind == "correlated"

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        verdict = self.verdict
        return {
            "cautions": self.cautions,
            "converged": self.converged,
            "traits": [{"id": t.id, "name": t.name, "states": list(t.states)} for t in self.study.traits],
            "states": list(self.dependent.states),
            "verdict": {"kind": verdict.kind, "correlated": self.correlated, "text": str(verdict)},
            "log_bayes_factor": self.log_bayes_factor,
            "log_bayes_factor_error": self.error,
            "favoured": list(self.favoured),
            "odds_ratio": self.odds_ratio,
            "scope": self.scope,
            "replication": {"origins": self.origins, "exceptions": self.exceptions, "score": self.score},
            "equilibrium": self.equilibrium.set_index("type").to_dict("index"),
            "order": self.order.to_dict("records"),
            "families": self.families.set_index("family").to_dict("index"),
            **{name: summarise(fitted) for name, fitted in self.models.items()},
            "settings": self.dependent.settings,
            "version": __version__,
        }

    @property
    def _has_both(self) -> Bools:
        return np.asarray(self.dependent.trait.allowed.sum(axis=1) == 1)

    @cached_property
    def _odds_ratios(self) -> Floats:
        return association.odds_ratios(self.dependent.rate_draws())

    @cached_property
    def _sign(self) -> int:
        """1 if the traits' first states go together, and else -1."""
        return 1 if np.median(self._odds_ratios) >= 1 else -1

    @property
    def _favoured(self) -> tuple[int, int]:
        return (0, 3) if self._sign > 0 else (1, 2)

    @property
    def _forks(self) -> tuple[Floats, Floats]:
        """By tree, the forks that split into the favoured types, and those that split into the others."""
        concordant, discordant = self.sisters.concordant, self.sisters.discordant
        return (concordant, discordant) if self._sign > 0 else (discordant, concordant)

    @property
    def _is_universal(self) -> bool:
        return self.odds_ratio["low"] > 1

    @property
    def _families_with_odds(self) -> list[tuple[str, list[str]]]:
        """Each pair of types that the rates of some families clearly favour, with those families."""
        odds, others = self.family_odds, [name for name in self.dependent.states if name not in self.favoured]
        sides = (self.favoured, odds["low"] > 1), (others, odds["high"] < 1)
        return [(" and ".join(types), odds.index[chosen].tolist()) for types, chosen in sides if chosen.any()]

    def _reasons(self, kind: str) -> Iterator[str]:
        factor = f"The log Bayes factor is {decimal(self.log_bayes_factor)}"
        if kind in ("independent", "undecided"):
            yield f"{factor}, and strong evidence of dependence starts at {STRONG:g}."
            return
        yield f"{factor}."
        if kind == "lineage-specific":
            yield "The overall rates, around which the families differ, favour no pairing of the states."
            for types, families in self._families_with_odds:
                yield f"The rates of {listing(families)} favour {types}."
            return
        yield (
            f"Sister lineages or neighbouring families split into {' and '.join(self.favoured)} "
            f"{counted(self.origins, 'time')}, and into the two other types {counted(self.exceptions, 'time')}."
        )
        if kind == "few origins":
            yield f"A correlation needs {FEWEST_ORIGINS} such origins, since one or two may be a coincidence."
            return
        groups = "regions" if self.sisters.placed.any() else "lineages"
        yield f"The score for agreement between {groups} is {decimal(self.score)}, and {LEAST_SCORE} is needed."
        if kind == "not replicated":
            yield "A few lineages, a shared area or shared differences in speed may explain the fit."
        elif len(self.family_odds) and self._is_universal:
            yield "The dependence is universal: it lies in the overall rates, around which the families differ."
        elif len(self.family_odds):
            yield "Whether it is universal stays open: the families are too few or too unlike to fix the overall rates."
