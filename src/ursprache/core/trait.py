"""A discrete feature of languages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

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
    """

    id: str
    name: str
    states: tuple[str, ...]
    allowed: Bools
    meanings: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    coded: int = 0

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
        return np.asarray(~self.allowed.all(axis=1))

    @property
    def shares(self) -> Floats:
        """Each language's one vote, split evenly between its states. A language without a value has none."""
        return np.asarray(self.allowed * (self.has_value / self.allowed.sum(axis=1))[:, None])

    @property
    def counts(self) -> Floats:
        """The number of languages in each state, ambiguous ones split evenly."""
        return np.asarray(self.shares.sum(axis=0))

    def take(self, rows: Sequence[int] | Ints) -> "Trait":
        """Return the values of the given languages, in the given order."""
        return replace(self, allowed=self.allowed[np.asarray(rows, dtype=np.int64)])
