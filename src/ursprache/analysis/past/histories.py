"""Stochastic character maps: whole histories of a trait, drawn in proportion to how well they fit the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.forests import ForestPicker, on_same_trees, trees_of
from ursprache.analysis.intervals import WIDTH, interval, pooled
from ursprache.analysis.past.branch_names import BranchNames
from ursprache.analysis.simulation import random_draws, seeded
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import tree_of_language
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.progress import report_progress
from ursprache.kernels.chain.mapping import Branches, draw_history
from ursprache.kernels.steps import program, run
from ursprache.models.groups import group_of_language, group_of_node
from ursprache.models.parts.chain import node_places
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior

DEFAULT_HISTORIES = 1000
MOST_HISTORIES = 100_000
MOST_CHANGES = 5_000_000
"""In all histories together."""
BETWEEN = "(between families)"
LEAST_PROBABLE = 0.05
"""A change on a named branch is listed if at least this share of the histories has it."""


class History(NamedTuple):
    """One map.

    Attributes:
        choice: The forest from which each tree was taken.
        states: Of each node.
        changes: A row for each: the node below it, the share of the branch above it, its source and its target.
    """

    choice: Ints
    states: Ints
    changes: Floats


@dataclass(frozen=True, eq=False)
class Histories:
    """Histories of the inherited state, on every branch of the trees. A borrowing at a tip is no change.

    Tables of changes give the ``mean``, ``low`` and ``high`` number per history, the ``probability`` of at
    least one and, on dated trees, the median ``age`` of those changes in years, with ``age_low`` and
    ``age_high``.

    Attributes:
        maps: The histories themselves.
        families: The names along the second axis of ``dwell``. The first is for branches between families.
        dwell: The time spent in each state, by history, family and state, in the unit of the trees.
    """

    posterior: Posterior
    maps: list[History]
    families: tuple[str, ...]
    dwell: Floats

    def __len__(self) -> int:
        return len(self.maps)

    @cached_property
    def labelled(self) -> "Histories":
        """The same with the states as people read them: codes by their meanings."""
        return Histories(self.posterior.labelled(), self.maps, self.families, self.dwell)

    def __repr__(self) -> str:
        total = self.total
        return (
            f"{len(self):,} histories of {self.posterior.trait.name}, with {total['mean']:,.1f} changes on "
            f"average ({total['low']:,.0f} to {total['high']:,.0f})"
        )

    @property
    def total(self) -> dict[str, float]:
        """The mean, low and high number of all changes in a history."""
        counts = np.array([len(history.changes) for history in self.maps])
        return {name: float(value) for name, value in interval(counts).items()}

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every change of every history: history, family, branch, source, target and, if dated, age."""
        study, states, names = self.posterior.study, list(self.posterior.model.states), self.families
        naming, latest = BranchNames(study.languages), np.full(len(study.trees.names), np.inf)
        np.minimum.at(latest, tree_of_language(study), study.languages.years_ago)
        family_of_language, parts = group_of_language(names, study), []
        for forest, numbers in self.by_forest():
            changes = np.concatenate([self.maps[number].changes for number in numbers])
            node, before = changes[:, 0].astype(np.int64), changes[:, 1]
            tree = forest.tree_of_node[node]
            age = forest.heights[tree] - forest.depth[node] + (1 - before) * forest.time[node]
            pair = changes[:, 2:].T.astype(np.int8)
            family = group_of_node(forest, family_of_language)[node]
            parts.append((family, naming(forest, node), *pair, 1000 * age + latest[tree]))
        family, branch, source, target, age = map(np.concatenate, zip(*parts, strict=True))
        coded = pd.Categorical.from_codes
        columns = {
            "history": np.repeat(np.arange(1, len(self) + 1), [len(one.changes) for one in self.maps]),
            "family": coded(family, pd.Index(names)),
            "branch": naming.decode(branch),
            "source": coded(source, pd.Index(states)),
            "target": coded(target, pd.Index(states)),
        }
        return pd.DataFrame(columns | ({"age": age} if study.trees.dated else {}))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """A row for each change that the model allows, over all families."""
        states = np.array(self.posterior.model.states, object)
        source, target = np.nonzero(self.posterior.model[Rates].index >= 0)
        allowed = pd.DataFrame({"source": states[source], "target": states[target]})
        table = allowed.merge(self._count([]), how="left")
        return table.fillna(dict.fromkeys(("mean", "low", "high", "probability"), 0.0))

    @cached_property
    def family_changes(self) -> pd.DataFrame:
        """A row for each family and change that any history has."""
        return self._count(["family"])

    @cached_property
    def branch_changes(self) -> pd.DataFrame:
        """Changes by the clade or language that their branch leads to, the most probable first."""
        table = self._count(["family", "branch"]).drop(columns=["mean", "low", "high"])
        listed = table[table["probability"] >= LEAST_PROBABLE]
        return listed.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def time_in_states(self) -> pd.DataFrame:
        """The time on all branches in each state, in years if dated, and its ``share`` of the whole."""
        return self._time(self.dwell.sum(axis=1, keepdims=True), [""]).drop(columns="family")

    @cached_property
    def family_time_in_states(self) -> pd.DataFrame:
        """The same for each family that has branches."""
        kept = np.flatnonzero(self.dwell.any(axis=(0, 2)))
        return self._time(self.dwell[:, kept], [self.families[number] for number in kept])

    def by_forest(self) -> Iterator[tuple[Forest, Ints]]:
        """Yield each forest in turn, with the numbers of the histories on it."""
        picker = ForestPicker(self.posterior.study.trees)
        for numbers in on_same_trees(np.array([history.choice for history in self.maps])):
            yield picker.forest(self.maps[numbers[0]].choice), numbers

    def _time(self, dwell: Floats, families: list[str]) -> pd.DataFrame:
        states = self.posterior.model.states
        shares = interval(
            (dwell / np.maximum(dwell.sum(axis=2, keepdims=True), 1e-300)).reshape(len(self), -1)
        )
        return pd.DataFrame(
            {
                "family": np.repeat(np.array(families, object), len(states)),
                "state": states * len(families),
                **interval(dwell.reshape(len(self), -1) * time_unit(self.posterior)[1]),
                "share": shares["mean"],
                "share_low": shares["low"],
                "share_high": shares["high"],
            }
        )

    def _count(self, places: list[str]) -> pd.DataFrame:
        """Summarise the events by source, target and ``places``. Histories without one are never listed."""
        keys, tails = [*places, "source", "target"], [(1 - WIDTH) / 2, (1 + WIDTH) / 2]
        grouped = self.events.groupby(keys, observed=True)
        table = (grouped.size() / len(self)).reset_index(name="mean").astype(dict.fromkeys(keys, object))
        cells = grouped.ngroup().to_numpy() * len(self) + self.events["history"].to_numpy() - 1
        cells, counts = np.unique(cells, return_counts=True)
        group = cells // len(self)
        present, ranked = np.bincount(group), counts[np.lexsort((counts, group))]
        for name, tail in zip(("low", "high"), tails, strict=True):
            from_top = len(self) - round(tail * (len(self) - 1))
            table[name] = (
                (from_top <= present) * ranked[np.cumsum(present) - np.minimum(from_top, present)] * 1.0
            )
        table["probability"] = present / len(self)
        if "age" in self.events:
            ages = grouped["age"].quantile(np.array([0.5, *tails])).to_numpy().reshape(-1, 3)
            table[["age", "age_low", "age_high"]] = ages
        return table


def draw_histories(posterior: Posterior, count: int, seed: int) -> Histories:
    """Run the kernel under each of ``count`` draws, and draw a history from its inside vectors."""
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_HISTORIES:
        raise UrspracheError(f"--count must be a whole number from 1 to {MOST_HISTORIES:,}, not {count!r}.")
    random, study, sharing = seeded(seed), posterior.study, posterior.model[Sharing]
    draws, families = random_draws(posterior, count, random), (BETWEEN, *study.languages.by_family())
    flat, choices, picker = pooled(posterior.flat), trees_of(posterior, draws), ForestPicker(study.trees)
    space = posterior.problem.workspace()
    kernel, places = space.kernel, np.concatenate(node_places(space, posterior.model))
    steps, (rates, roots, _) = program([*space.to_inputs.forward, *space.likelihood]), kernel.inputs
    language_group, language_family = (
        group_of_language(names, study) for names in (sharing.groups, families)
    )
    dwell, maps, room = np.zeros((count, len(families), len(posterior.model.states))), [], MOST_CHANGES
    for numbers in on_same_trees(choices):
        space.choice[:] = choice = choices[numbers[0]]
        forest = picker.forest(choice)
        place = places[picker.nodes(choice)] + kernel.buffers.offset[forest.tree_of_node]
        matrix, family = (
            sharing.matrix_of_node(forest, language_group),
            group_of_node(forest, language_family),
        )
        branches = Branches(forest.parent, forest.time, forest.length, matrix, place, family)
        lengths = np.bincount(matrix, branches.length, len(rates))
        for number in numbers:
            space.values.value[:] = flat[draws[number]]
            run(steps)
            if room < 0 or rates.sum(axis=2).max(axis=1) @ lengths > MOST_CHANGES:
                raise UrspracheError(
                    f"These histories would hold more than {MOST_CHANGES:,} changes. Lower --count. If one "
                    "history is too many, the rates are saturated, and the data says nothing of the past."
                )
            states, changes = draw_history(
                branches, rates, roots, kernel.buffers.inside, dwell[number], random
            )
            maps.append(History(choice, states, changes))
            room -= len(changes)
        report_progress("Drawing histories", len(maps), count)
    return Histories(posterior, maps, families, dwell)
