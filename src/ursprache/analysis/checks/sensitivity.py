"""Which conclusions of a fit hold when its assumptions change."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import share_largest
from ursprache.analysis.past.ancestry import Ancestry
from ursprache.core.clades import family_clades, find_clade
from ursprache.core.errors import UrspracheError
from ursprache.core.numbers import probability
from ursprache.core.words import listing
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.posterior import Posterior

MAIN, STABLE = "main", "Most stable state"
CONFIDENT = 0.7
"""A conclusion is robust if it has at least this probability in every run."""
MOST_FAMILIES, LARGE_FAMILY = 12, 10
"""The ancestors that are followed: those of the largest families that have so many languages with a value."""
_BATCHES = 10

Answers = dict[str, dict[str, float]]
"""For each question, the probability of each answer."""


class Questions(NamedTuple):
    """What the main run suggests to ask of every run: families, subgroups, and pairs of rival changes."""

    families: list[str]
    subgroups: tuple[str, ...]
    rivals: list[tuple[str, ...]]

    @staticmethod
    def of(result: Findings) -> "Questions":
        """Take the large families, or else the largest, and the directions that the data informs."""
        sizes = result.families["languages"][:MOST_FAMILIES]
        families = sizes.index[sizes >= min(LARGE_FAMILY, sizes.max())].tolist()
        vague = {(row.source, row.target) for row in result.rates.itertuples() if row.prior_only}
        directions = result.directions.itertuples(index=False, name=None)
        rivals = [row[:4] for row in directions if row[:2] not in vague]
        return Questions(families, Ancestors.of(result.model).subgroups, rivals)

    def ask_ancestors(self, ancestry: Ancestry) -> Answers:
        """Ask about the ancestors that these trees have a node for."""
        study, states = ancestry.posterior.study, ancestry.posterior.model.states
        by_name = {clade.name: clade for clade in family_clades(study)}
        clades = [by_name[name] for name in self.families]
        for name in self.subgroups:
            with suppress(UrspracheError):
                clades.append(find_clade(study, name))
        rows = zip(clades, ancestry(clades).tolist(), strict=True)
        return {_ancestor(clade.name): dict(zip(states, row, strict=True)) for clade, row in rows}

    def ask_chain(self, posterior: Posterior) -> Answers:
        """Ask all that the chain answers: about the rates, and about the ancestors if those are its to give."""
        result = Findings(posterior, {})
        answers = self.ask_ancestors(Ancestry(posterior)) if result.ancestor_model == "chain" else {}
        shares = long_run(result.rate_draws(2000), result.today)
        by_state = {
            STABLE: result.lifetimes["most_stable"].tolist(),
            "Commonest in the long run": share_largest(np.where(result.is_compared, shares, -1)).tolist(),
        }
        answers |= {
            question: dict(zip(result.states, row, strict=True)) for question, row in by_state.items()
        }
        for pair in self.rivals:
            chance = result.preference(pair[:2], pair[2:])["probability"]
            change, rival = " → ".join(pair[:2]), " → ".join(pair[2:])
            answers[_faster(pair)] = {change: chance, rival: 1 - chance}
        return answers

    def errors(self, posterior: Posterior) -> Answers:
        """Return the Monte Carlo standard errors of ``ask_chain``, from its spread between batches of chains."""
        chains = len(posterior.flat)
        if chains < 2 or not posterior.diagnostics.quantities:
            return {}
        batches = [
            self.ask_chain(replace(posterior, flat=posterior.flat[rows], choices=posterior.choices[rows]))
            for rows in np.array_split(np.arange(chains), min(chains, _BATCHES))
        ]
        return {
            question: dict(
                zip(answers, pd.DataFrame([batch[question] for batch in batches]).sem(), strict=True)
            )
            for question, answers in batches[0].items()
        }


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """The same questions, answered by the main run and by refits that each change one assumption.

    Attributes:
        runs: The answers of each run, by its name. The main run is first.
        notes: What could not be varied, and which refits have not converged.
        errors: By refit, the Monte Carlo standard errors of its answers, where it has any.
    """

    runs: Mapping[str, Answers]
    notes: tuple[str, ...]
    errors: Mapping[str, Answers] = field(default_factory=dict)

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """For each question, the probability that each run, in columns, gives to the main run's answer, if any."""
        chosen = {question: _likeliest(answers) for question, answers in self.runs[MAIN].items()}
        columns = {
            name: [run[q][answer] if q in run else np.nan for q, answer in chosen.items()]
            for name, run in self.runs.items()
        }
        return pd.DataFrame(columns, pd.Index(list(chosen), name="question"))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each conclusion, its ``lowest`` probability, the ``weakest`` refit, that refit's answer, and the status.

        The status is ``robust``, ``sensitive`` if only some refits fall short, or ``uncertain`` if the main run does.
        It is ``borderline`` if two Monte Carlo errors of a refit would decide between the first two.
        """
        rows = []
        for question, chances in self.probabilities.to_dict("index").items():
            main = chances.pop(MAIN)
            chances = {run: chance for run, chance in chances.items() if not np.isnan(chance)} or {MAIN: main}
            weakest = min(chances, key=chances.__getitem__)
            answer, rival = (_likeliest(self.runs[str(run)][str(question)]) for run in (MAIN, weakest))
            values = np.array(list(chances.values()))
            errors = [
                self.errors.get(str(run), {}).get(str(question), {}).get(answer, 0.0) for run in chances
            ]
            low, high = (round((values + times * np.array(errors)).min(), 2) for times in (-2, 2))
            if round(main, 2) < CONFIDENT:
                status = "uncertain"
            elif high < CONFIDENT:
                status = "sensitive"
            else:
                status = "robust" if low >= CONFIDENT else "borderline"
            is_robust = status == "robust"
            rows.append((question, answer, main, chances[weakest], weakest, rival, status, is_robust))
        columns = ["question", "answer", "probability", "lowest", "weakest", "rival", "status", "robust"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def sentences(self) -> list[str]:
        """The outcome, the rule and the notes."""
        refits = list(self.runs)[1:]
        return [
            f"Robust conclusions: {self.table['robust'].sum()} of {len(self.table)}. Robust means a probability "
            f"of {probability(CONFIDENT)} or more in the main run and in every refit: {', '.join(refits)}.",
            "Sensitive means that a refit falls below that, and uncertain that the main run does. Borderline means "
            "that a refit is within two of its Monte Carlo errors of it.",
            *(
                f"{question}: there is no node for it with {listing(chances.index[chances.isna()])}."
                for question, chances in self.probabilities.iterrows()
                if chances.isna().any()
            ),
            *self.notes,
        ]

    def ancestor_status(self, family: str) -> str | None:
        """Return the status of a family's ancestor, if it was followed."""
        return self.status(_ancestor(family))

    def direction_status(self, numbers: Sequence[int]) -> str | None:
        """Return the status of a direction, given the numbers of the states of both changes, if it was followed."""
        states = list(self.runs[MAIN][STABLE])
        return self.status(_faster([states[number] for number in numbers]))

    def status(self, question: str) -> str | None:
        """Return the status of a question's answer, if it was asked."""
        return self.table.set_index("question")["status"].get(question)


def _faster(states: Sequence[str]) -> str:
    return "Faster of {} → {} and {} → {}".format(*states)


def _ancestor(family: str) -> str:
    return f"Ancestor of {family}"


def _likeliest(answers: Mapping[str, float]) -> str:
    return max(answers, key=answers.__getitem__)
