"""A discrete feature of languages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.errors import choose


@dataclass(frozen=True, eq=False)
class Trait:
    """The states that each language may be in.

    Attributes:
        id: The trait's ID or column.
        name: A name to show to people.
        states: The states as the data spells them. Options, tables and stored results use these.
        allowed: Shape (languages, states). One true entry is an observation, several are an ambiguous one,
            and a row that is true throughout is a missing value.
        meanings: What people call the states that are only codes, such as ``{"0": "absent"}``.
        missing: How many cells with each text were taken as no value.
        remarks: Sentences on how the column was read.
        coded: How many languages of the whole source have a value. With a single state, ``allowed`` cannot tell.
        weights: Shaped as ``allowed``, or empty. A row that is not all zero sums to 1, and tells how much the
            language uses each state. It is then a value, even if it allows every state.
        are_probabilities: Whether the weights tell instead how likely each state is to be the language's only one.
    """

    id: str
    name: str
    states: tuple[str, ...]
    allowed: Bools
    meanings: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    coded: int = 0
    weights: Floats = field(default_factory=lambda: np.zeros(0))
    are_probabilities: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        """The states as people read them: a code by its meaning."""
        return tuple(self.meanings.get(state, state) for state in self.states)

    @property
    def labels_with_codes(self) -> tuple[str, ...]:
        """The labels, each after its code if it has one, as in ``0 = absent``."""
        return tuple(
            f"{state} = {self.meanings[state]}" if state in self.meanings else state for state in self.states
        )

    def labelled(self) -> "Trait":
        """Return the trait with its labels as its states, for a page or a figure."""
        return replace(self, states=self.labels, meanings={})

    def state(self, word: str) -> str:
        """Return the state that a user means by its code or its label, in any case, or raise an error."""
        state_of = dict(zip((*self.labels, *self.states), self.states * 2, strict=True))
        return state_of[choose(word, state_of, "state")]

    @property
    def has_value(self) -> Bools:
        """Which languages tell anything about the trait."""
        return np.asarray(~self.allowed.all(axis=1) | self.is_weighted)

    @property
    def is_weighted(self) -> Bools:
        """Which languages have shares or probabilities of several states."""
        return (
            np.asarray(self.weights.any(axis=1)) if len(self.weights) else np.zeros(len(self.allowed), bool)
        )

    @property
    def uses_several(self) -> Bools:
        """Which languages are known to use several states."""
        return self.is_weighted & (not self.are_probabilities)

    @property
    def evidence(self) -> Floats:
        """The likelihood of each language's value given its state, scaled so that the largest is 1."""
        evidence = self.allowed.astype(float)
        if (rows := self.is_weighted).any():
            evidence[rows] = self.weights[rows] / self.weights[rows].max(axis=1, keepdims=True)
        return evidence

    @property
    def shares(self) -> Floats:
        """Each language's one vote, split between its states, evenly unless it has weights. No value, no vote."""
        evidence = self.evidence
        return np.asarray(evidence * (self.has_value / evidence.sum(axis=1))[:, None])

    @property
    def counts(self) -> Floats:
        """The number of languages in each state, those with several split between them."""
        return np.asarray(self.shares.sum(axis=0))

    def take(self, rows: Sequence[int] | Ints) -> "Trait":
        """Return the values of the given languages, in the given order."""
        index = np.asarray(rows, dtype=np.int64)
        weights = self.weights[index] if len(self.weights) else self.weights
        return replace(self, allowed=self.allowed[index], weights=weights)

    def without(self, hidden: Bools) -> "Trait":
        """Return the trait with no value for the ``hidden`` languages."""
        weights = self.weights * ~hidden[:, None] if len(self.weights) else self.weights
        return replace(self, allowed=self.allowed | hidden[:, None], weights=weights)

    def with_values(self, allowed: Bools, weights: Floats | None = None) -> "Trait":
        """Return the trait with other values. Any ``weights`` replace ``allowed`` in the rows that have some.

        Weights that leave a single state, and probabilities that are all equal, say no more than ``allowed`` does.
        """
        if weights is None or not weights.any():
            return replace(self, allowed=allowed, weights=np.zeros(0))
        totals, is_used = weights.sum(axis=1, keepdims=True), weights > 0
        is_needed = is_used.sum(axis=1) > 1
        if self.are_probabilities:
            is_needed = (is_used & ~np.isclose(weights, weights.max(axis=1, keepdims=True))).any(axis=1)
        kept = weights * is_needed[:, None] / np.where(totals > 0, totals, 1)
        allowed = np.where(totals > 0, is_used, allowed)
        return replace(self, allowed=allowed, weights=kept if kept.any() else np.zeros(0))

    def spelled(self, names: Sequence[str], between: str = "|") -> list[str]:
        """Write each language's states by their ``names``, as in ``SOV|SVO`` or ``SOV 70%|SVO 30%``."""
        texts = [between.join(compress(names, row)) for row in self.allowed.tolist()]
        for row in np.flatnonzero(self.is_weighted).tolist():
            weights = [
                (name, weight) for name, weight in zip(names, self.weights[row], strict=True) if weight
            ]
            if self.are_probabilities:
                texts[row] = between.join(f"{name} (p = {weight:.3g})" for name, weight in weights)
            else:
                texts[row] = "|".join(f"{name} {100 * weight:.3g}%" for name, weight in weights)
        return texts
