"""Which conclusions of a fit hold when its assumptions change."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import share_largest

MAIN = "main"
CONFIDENT = 0.7
"""A conclusion is robust if it has at least this probability in every run."""
MOST_FAMILIES, LARGE_FAMILY = 12, 10
"""The ancestors that are followed: those of the largest families that have so many languages with a value."""

Answers = dict[str, dict[str, float]]
"""For each question, the probability of each answer."""


class Questions(NamedTuple):
    """What the main run suggests to ask of every run: families, and pairs of rival changes."""

    families: list[str]
    rivals: list[tuple[str, ...]]

    @staticmethod
    def of(result: Findings) -> "Questions":
        """Take the large families, or else the largest, and the directions that the data informs."""
        sizes = result.families["languages"][:MOST_FAMILIES]
        families = sizes.index[sizes >= min(LARGE_FAMILY, sizes.max())].tolist()
        vague = {(row.source, row.target) for row in result.rates.itertuples() if row.prior_only}
        directions = result.directions.itertuples(index=False, name=None)
        return Questions(families, [row[:4] for row in directions if row[:2] not in vague])

    def ask(self, result: Findings) -> Answers:
        """Put the questions to a run."""
        by_state = {_ancestor(family): result.roots.T[family].tolist() for family in self.families}
        by_state["Most stable state"] = result.lifetimes["most_stable"].tolist()
        shares = long_run(result.rate_draws(2000), result.today)
        by_state["Commonest in the long run"] = share_largest(shares).tolist()
        answers = {question: dict(zip(result.states, row, strict=True)) for question, row in by_state.items()}
        for pair in self.rivals:
            chance = result.preference(pair[:2], pair[2:])["probability"]
            change, rival = " → ".join(pair[:2]), " → ".join(pair[2:])
            answers[f"Faster of {change} and {rival}"] = {change: chance, rival: 1 - chance}
        return answers


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The same questions, answered by the main run and by refits that each change one assumption.

    Attributes:
        runs: The answers of each run, by its name. The main run is first.
        notes: What could not be varied, and which refits have not converged.
    """

    runs: Mapping[str, Answers]
    notes: tuple[str, ...]

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """For each question, the probability that each run, in columns, gives to the main run's answer."""
        chosen = {question: _likeliest(answers) for question, answers in self.runs[MAIN].items()}
        columns = {name: [run[q][answer] for q, answer in chosen.items()] for name, run in self.runs.items()}
        return pd.DataFrame(columns, pd.Index(list(chosen), name="question"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each conclusion, its ``lowest`` probability, the ``weakest`` refit, that refit's answer, and the status.

        The status is ``robust``, ``sensitive`` if only some refits fall short, or ``uncertain`` if the main run does.
        """
        rows = []
        for question, chances in self.probabilities.to_dict("index").items():
            main = chances.pop(MAIN)
            weakest = min(chances, key=chances.__getitem__)
            is_sure = round(main, 2) >= CONFIDENT
            is_robust = is_sure and round(chances[weakest], 2) >= CONFIDENT
            answer, rival = (_likeliest(self.runs[str(run)][str(question)]) for run in (MAIN, weakest))
            status = "robust" if is_robust else "sensitive"
            if not is_sure:
                status = "uncertain"
            rows.append((question, answer, main, chances[weakest], weakest, rival, status, is_robust))
        columns = ["question", "answer", "probability", "lowest", "weakest", "rival", "status", "robust"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def sentences(self) -> list[str]:
        """The outcome, the rule and the notes."""
        refits = list(self.runs)[1:]
        return [
            f"Robust conclusions: {self.table['robust'].sum()} of {len(self.table)}. Robust means a probability "
            f"of {CONFIDENT} or more in the main run and in every refit: {', '.join(refits)}.",
            "Sensitive means that a refit falls below that, and uncertain that the main run does.",
            *self.notes,
        ]

    def ancestor_status(self, family: str) -> str | None:
        """Return the status of a family's ancestor, if it was followed."""
        return self.table.set_index("question")["status"].get(_ancestor(family))


def _ancestor(family: str) -> str:
    return f"Ancestor of {family}"


def _likeliest(answers: Mapping[str, float]) -> str:
    return max(answers, key=answers.__getitem__)
