"""A result's tables, regrouped as one answer for each ancestor and trait."""

import math
from dataclasses import dataclass, field

from ursprache.commands.reconstruct.result import Profiles
from ursprache.commands.reconstruct.words import statement
from ursprache.core.words import fold

BANDS = {"Almost certain": 0.95, "Likely": 0.8, "Leaning": 0.6, "Open": 0.0}
"""The least probability of each degree of confidence."""
GIVEN, UNATTESTED = "Given in the data", "Not reconstructed"


@dataclass
class Answer:
    """What is known of one trait of one ancestor. The lists are by state.

    Attributes:
        coded: The descendants with a value.
        counts: The descendants in each state.
        shares: Of each state among all languages of the data.
        anchor_states: The meanings of the states that the anchor has.
        branches: For each branch with a value, its languages in each state.
    """

    trait: str
    name: str
    basis: str
    coded: int
    anchor: str
    anchor_years: float
    states: list[str] = field(default_factory=list)
    meanings: list[str] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    counts: list[float] = field(default_factory=list)
    shares: list[float] = field(default_factory=list)
    anchor_states: list[str] = field(default_factory=list)
    branches: dict[str, list[float]] = field(default_factory=dict)

    @property
    def probability(self) -> float:
        """That of the likeliest state."""
        return max(self.probabilities)

    @property
    def best(self) -> int:
        """The number of the likeliest state."""
        return self.probabilities.index(self.probability)

    @property
    def group(self) -> str:
        """How sure the answer is."""
        if self.basis in ("given", "no descendants"):
            return GIVEN if self.basis == "given" else UNATTESTED
        return next(band for band, least in BANDS.items() if self.probability >= least)

    @property
    def is_likely(self) -> bool:
        """Whether it is a reconstruction, and likely or better."""
        return self.group != UNATTESTED and self.probability >= BANDS["Likely"]

    @property
    def surprise(self) -> float:
        """How much the answer sets the ancestor apart from the languages of the data."""
        return self.probability * math.log(self.probability / max(self.shares[self.best], 1e-3))

    @property
    def statement(self) -> str:
        """The likeliest state in words, with the trait's ID."""
        words = statement(self.name, self.meanings[self.best])
        return words if self._has_id else f"{words} ({self.trait})"

    @property
    def label(self) -> str:
        """The trait's ID and its name."""
        return self.name if self._has_id else f"{self.trait} {self.name}"

    @property
    def _has_id(self) -> bool:
        return fold(self.name).startswith(fold(self.trait))

    def meaning(self, state: str) -> str:
        """Name a state that is given by its code."""
        return self.meanings[self.states.index(state)] if state in self.states else state


Answers = dict[str, dict[str, Answer]]
"""By ancestor and trait."""


def gather(result: Profiles) -> Answers:
    """Regroup the tables."""
    answers: Answers = {name: {} for name in result.summary["ancestors"]}
    for row in result.ancestors.to_dict("records"):
        about = (row[key] for key in ("trait", "name", "basis", "descendants", "anchor", "anchor_years"))
        answer = answers[row["ancestor"]].setdefault(row["trait"], Answer(*about))
        answer.states.append(row["state"])
        answer.meanings.append(row["meaning"].removesuffix("."))
        answer.probabilities.append(row["probability"])
        answer.counts.append(row["with_state"])
        answer.shares.append(row["overall_share"])
        if row["anchor_has_state"]:
            answer.anchor_states.append(answer.meanings[-1])
    for ancestor, trait, branch, state, count in result.branches.itertuples(index=False):
        answer = answers[ancestor][trait]
        answer.branches.setdefault(branch, [0.0] * len(answer.states))[answer.states.index(state)] = count
    return answers
