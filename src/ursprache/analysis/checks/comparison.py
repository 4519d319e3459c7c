"""Ranking models that were fitted to the same data."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from ursprache.analysis.checks.pareto import RELIABLE_SHAPE
from ursprache.analysis.findings import Findings
from ursprache.core.errors import UrspracheError
from ursprache.core.numbers import with_error
from ursprache.core.words import counted, listing
from ursprache.models.parts.observations import Observations

CLEAR = 2.0
"""A difference is clear if it is more than so many standard errors."""
_MOST_UNRELIABLE = 0.01


class Ranking:
    """Runs on the same languages and values, by name. Their trees and models may differ."""

    def __init__(self, runs: Mapping[str, Findings]) -> None:
        self.runs = dict(runs)
        reference, *others = runs
        for name in others:
            if differences := _differences(runs, reference, name):
                raise UrspracheError(
                    f"{reference} and {name} were fitted to different data, so their scores cannot be compared: "
                    f"{'; '.join(differences)}. Fit both to the same languages and values."
                )

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Each language's leave-one-out log score, with a column for each run."""
        columns = {
            name: pd.Series(run.prediction.scores, run.study.languages.label)[run.trait.has_value]
            for name, run in self.runs.items()
        }
        return pd.DataFrame(columns).rename_axis("language")

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each run, the best predictor first. The columns of the evidence are empty for runs without it.

        ``score_difference`` and ``log_bayes_factor`` are against the best run by that measure.
        """
        scores, runs = self.scores, self.runs.values()
        differences = scores.sub(scores[scores.mean().idxmax()], axis=0)
        evidence, error = np.array([run.evidence or (math.nan, math.nan) for run in runs]).T
        best = np.nan_to_num(evidence, nan=-math.inf).argmax()
        factor_error = np.hypot(error, error[best])
        factor_error[best] *= 0  # It stays NaN if no run has evidence.
        evidence_rank = pd.Series(evidence, scores.columns).rank(ascending=False, method="min")
        columns = {
            "differs_in": _distinctions(self.runs),
            "score_rank": scores.mean().rank(ascending=False, method="min").astype(int),
            "log_score": scores.mean(),
            "log_score_error": scores.sem(),
            "score_difference": differences.mean(),
            "score_difference_error": differences.sem(),
            "accuracy": [run.prediction.accuracy for run in runs],
            "evidence_rank": evidence_rank.astype("Int64"),
            "log_marginal_likelihood": evidence,
            "log_marginal_likelihood_error": error,
            "log_bayes_factor": evidence - evidence[best],
            "log_bayes_factor_error": factor_error,
            "converged": [run.converged for run in runs],
        }
        table = pd.DataFrame(columns, scores.columns).rename_axis("run")
        return table.sort_values("score_rank", kind="stable")

    @cached_property
    def cautions(self) -> list[str]:
        """Each reason to doubt the ranking, as a sentence."""
        sentences = []
        if failed := [name for name, run in self.runs.items() if not run.converged]:
            sentences.append(f"Not converged, so do not report this ranking: {listing(failed)}.")
        for name, run in self.runs.items():
            is_unreliable = run.prediction.shapes[run.trait.has_value] > RELIABLE_SHAPE
            if is_unreliable.mean() > _MOST_UNRELIABLE:
                languages = counted(int(is_unreliable.sum()), "language")
                sentences.append(
                    f"In {name}, the leave-one-out score of {languages} is unreliable. Raise --draws."
                )
        known = {
            frozenset(clade.name for clade, _ in run.model[Observations].known) for run in self.runs.values()
        }
        if len(known) > 1 and self.table["evidence_rank"].count() > 1:
            sentences.append(
                "The evidence counts a known ancestor as data, so a run loses by each ancestor that only it fixes."
            )
        return sentences

    @cached_property
    def conclusions(self) -> list[str]:
        """Which run leads by each measure, and which are too close to it to tell apart."""
        table = self.table
        is_clear = -table["score_difference"] > CLEAR * table["score_difference_error"]
        best, *close = table.index[~is_clear]
        rivals = f"but not clearly better than {listing(close)}"
        sentences = [f"{best} predicts best, {rivals if close else 'by more than two standard errors'}."]
        ranked = table.dropna(subset="evidence_rank").sort_values("evidence_rank", kind="stable")
        if len(ranked) > 1:
            lead, error = -ranked["log_bayes_factor"].iloc[1], ranked["log_bayes_factor_error"].iloc[1]
            sentences.append(
                f"{ranked.index[0]} has the most evidence: the log Bayes factor against {ranked.index[1]} is "
                f"{with_error(lead, error)}."
            )
        if lacking := table.index.difference(ranked.index, sort=False).tolist():
            sentences.append(f"To rank by evidence too, fit with --evidence: {listing(lacking)}.")
        return sentences


def _observations(run: Findings) -> dict[str, frozenset[str]]:
    states = np.array(run.states, object)
    rows = zip(run.study.languages.label, run.trait.allowed, strict=True)
    return {label: frozenset(states[row]) for label, row in rows if not row.all()}


def _differences(runs: Mapping[str, Findings], name: str, other: str) -> list[str]:
    """Say in which languages the data of two runs differ."""
    values, other_values = _observations(runs[name]), _observations(runs[other])
    groups = {
        f"only in {name}": values.keys() - other_values.keys(),
        f"only in {other}": other_values.keys() - values.keys(),
        "with other values": {key for key in values if other_values.get(key, values[key]) != values[key]},
    }
    return [
        f"{counted(len(names), 'language')} {how} ({listing(sorted(names), 3)})"
        for how, names in groups.items()
        if names
    ]


def _distinctions(runs: Mapping[str, Findings]) -> list[str]:
    """Describe each run by the parts of its model and trees that not all runs share."""
    parts = [
        [*run.model.phrases, f"trees: {listing(dict.fromkeys(run.study.trees.origins), 3)}"]
        for run in runs.values()
    ]
    shared = set(parts[0]).intersection(*parts)
    return ["; ".join(phrase for phrase in phrases if phrase not in shared) for phrases in parts]
