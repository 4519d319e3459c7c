"""What is known of languages and ancestors. It makes the inputs ``observed`` and ``evidence``, which are the same.

Each row is a vector over states: the probability of what was observed at a node, given its state. Row 0 is all
ones, and stands for no evidence. Language ``l`` has row ``l + 1``, and known ancestors have the rows after those.
Later parts may map ``evidence`` to another, and the gradient in ``observed`` then tells what languages would show.

A language that uses several states has its shares as its evidence: given that its lineage is in state ``k``, its
shares ``s`` are taken to be Dirichlet with 2 for ``k`` and 1 for the rest, and that density is proportional to ``sₖ``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import Clade, find_clade, locate_clades
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.models.model import Model, Part, Unknowns
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Workspace

_FLOOR = 1e-80
"""What stands for zero when the gradient in the evidence is wanted, which is the posterior over the evidence."""


class Known(NamedTuple):
    """An ancestor, and the numbers of the states that it may have had."""

    clade: Clade
    states: tuple[int, ...]

    def names(self, states: Sequence[str]) -> list[str]:
        """Return the names of those states."""
        return [states[number] for number in self.states]


@dataclass(frozen=True, eq=False)
class Observations(Part):
    """The languages' values, and the ancestors of ``--known``."""

    stage = 50

    known: tuple[Known, ...] = ()

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "Observations":
        trait, known = modelled_trait(study), []
        for text in options.known:
            name, equals, value = text.partition("=")
            if not equals:
                raise UrspracheError(f"Cannot read --known {text!r}. Write it as CLADE={trait.states[0]}.")
            states = tuple(trait.states.index(trait.state(word)) for word in value.split("|"))
            known.append(Known(find_clade(study, name.strip()), states))
        return cls(tuple(known))

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        table, _ = self._table(space)
        rows = np.maximum(table, _FLOOR) if space.for_questions else table
        space.inputs["observed"] = space.inputs["evidence"] = space.vectors(rows, varies=space.for_questions)

    def rows_of_nodes(self, space: Workspace) -> Iterator[Ints]:
        """Yield each forest's row of evidence for each node. Only questions need those of languages without a value."""
        is_used = modelled_trait(space.study).has_value | space.for_questions
        # The last entry serves the inner nodes, whose language is -1.
        row_of_language = np.append(np.where(is_used, np.arange(len(is_used)) + 1, 0), 0)
        for forest, known_rows in zip(space.study.trees.forests, self._table(space)[1], strict=True):
            rows = row_of_language[forest.language]
            rows[list(known_rows)] = list(known_rows.values())
            yield rows

    def _table(self, space: Workspace) -> tuple[Floats, list[dict[int, int]]]:
        """Return the rows of evidence and, for each forest, the row at the node of each known ancestor."""

        def tabulate() -> tuple[Floats, list[dict[int, int]]]:
            trees, evidence = space.study.trees, modelled_trait(space.study).evidence
            table, by_forest = [np.ones(evidence.shape[1]), *evidence], []
            added: dict[bytes, int] = {}
            located = locate_clades([known.clade for known in self.known], trees)
            for forest, nodes in zip(trees.forests, located, strict=True):
                rows: dict[int, int] = {}
                for node, known in zip(nodes.tolist(), self.known, strict=True):
                    before = table[rows.get(node, forest.language[node] + 1)]
                    both = before * np.isin(np.arange(len(before)), known.states)
                    rows[node] = added.setdefault(both.tobytes(), len(table))
                    if rows[node] == len(table):
                        table.append(both)
                by_forest.append(rows)
            return np.array(table), by_forest

        return space.once("observations", tabulate)

    def phrases(self, states: Sequence[str]) -> list[str]:
        return [f"{known.clade.name} known to be {'|'.join(known.names(states))}" for known in self.known]

    def sentence(self, study: Study) -> str:
        states = modelled_trait(study).states
        return " ".join(
            f"The ancestor of {k.clade.name} was fixed as {' or '.join(k.names(states))}." for k in self.known
        )
