"""The trees on which each draw of a posterior stands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.forest import Forest, TreeSample
from ursprache.models.posterior import Posterior


@dataclass(frozen=True, eq=False)
class ForestPicker:
    """Makes forests whose trees come from different forests of a sample."""

    trees: TreeSample

    def forest(self, choice: Ints | int) -> Forest:
        """Return the forest in which tree ``k`` is that of forest ``choice[k]``."""
        choice = np.atleast_1d(choice)
        if (choice == choice[0]).all():
            return self.trees.forests[int(choice[0])]
        every, nodes = self._joined, self.nodes(choice)
        parent = np.where(every.parent[nodes] < 0, -1, every.parent[nodes] - nodes + np.arange(len(nodes)))
        return Forest(parent.astype(np.int32), every.time[nodes], every.rate[nodes], every.language[nodes])

    def nodes(self, choice: Ints) -> Ints:
        """Return the number of each node of that forest among those of all forests, one after the other."""
        trees = choice.astype(np.int64) * len(choice) + np.arange(len(choice))
        starts, stops = self._edges[trees], self._edges[trees + 1]
        shift = np.repeat(stops - np.cumsum(stops - starts), stops - starts)
        return np.asarray(np.arange(len(shift)) + shift)

    @cached_property
    def _edges(self) -> Ints:
        sizes = [np.diff(forest.roots, prepend=-1) for forest in self.trees.forests]
        return np.asarray(np.cumsum(np.concatenate([[0], *sizes])))

    @cached_property
    def _joined(self) -> Forest:
        return Forest.join(self.trees.forests)


def on_same_trees(choices: Ints) -> list[Ints]:
    """Split the numbers of the rows of ``choices`` wherever the trees change."""
    return np.split(np.arange(len(choices)), np.flatnonzero(np.diff(choices, axis=0).any(axis=1)) + 1)


def trees_of(posterior: Posterior, draws: Ints) -> Ints:
    """Return, for each of the pooled ``draws``, the forest from which it takes each tree."""
    return posterior.choices[np.divmod(draws, posterior.choices.shape[1])]
