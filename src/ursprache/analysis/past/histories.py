"""Stochastic character maps: whole histories of a trait, drawn in proportion to how well they fit the data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.fitted import FittedModel, time_scale
from ursprache.analysis.intervals import TAILS, interval
from ursprache.analysis.past.branch_names import BranchNames
from ursprache.analysis.simulation import ForestPicker, random_draws, seeded
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import latest_years
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.progress import report_progress
from ursprache.kernels.chain.mapping import Branches, draw_history
from ursprache.kernels.steps import program, run
from ursprache.models.groups import group_of_language, group_of_node
from ursprache.models.parts.chain import BranchRates
from ursprache.models.parts.rates import Rates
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
        values: The parameters under which it was drawn, one after the other.
    """

    choice: Ints
    states: Ints
    changes: Floats
    values: Floats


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
        return interval(np.array([len(history.changes) for history in self.maps]))

    @cached_property
    def events(self) -> pd.DataFrame:
        """Every change of every history: history, family, branch, source, target and, if dated, age."""
        study, states, names = self.posterior.study, list(self.posterior.model.states), self.families
        branch_names, youngest_tip = BranchNames(study.languages), latest_years(study)
        family_of_language, parts = group_of_language(names, study), []
        for forest, numbers in self.by_forest():
            changes = np.concatenate([self.maps[number].changes for number in numbers])
            node, position = changes[:, 0].astype(np.int64), changes[:, 1]
            tree = forest.tree_of_node[node]
            age = forest.heights[tree] - forest.depth[node] + (1 - position) * forest.time[node]
            pair = changes[:, 2:].T.astype(np.int8)
            family = group_of_node(forest, family_of_language)[node]
            parts.append((family, branch_names(forest, node), *pair, 1000 * age + youngest_tip[tree]))
        family, branch, source, target, age = map(np.concatenate, zip(*parts, strict=True))
        coded, counts = pd.Categorical.from_codes, [len(history.changes) for history in self.maps]
        columns = {
            "history": np.repeat(np.arange(1, len(self) + 1), counts),
            "family": coded(family, pd.Index(names)),
            "branch": branch_names.decode(branch),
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
        choices = np.array([history.choice for history in self.maps])
        return ForestPicker(self.posterior.study.trees).runs(choices)

    def _time(self, dwell: Floats, families: list[str]) -> pd.DataFrame:
        states, scale = self.posterior.model.states, time_scale(self.posterior.study)
        shares = (dwell / np.maximum(dwell.sum(axis=2, keepdims=True), 1e-300)).reshape(len(self), -1)
        table = pd.DataFrame(product(families, states), columns=["family", "state"])
        table["mean"], table["low"], table["high"] = interval(dwell.reshape(len(self), -1) * scale).values()
        table["share"], table["share_low"], table["share_high"] = interval(shares).values()
        return table

    def _count(self, places: list[str]) -> pd.DataFrame:
        """Summarise the events by ``places``, source and target."""
        keys = [*places, "source", "target"]
        # Only histories that have the change are counted. The others are zeros, which rank after them.
        counts = self.events.groupby([*keys, "history"], observed=True).size().sort_values(ascending=False)
        ranked = counts.groupby(level=keys, observed=True)
        table = (ranked.sum() / len(self)).to_frame("mean")
        for name, tail in zip(("low", "high"), TAILS, strict=True):
            count = ranked.nth(len(self) - 1 - round(tail * (len(self) - 1))).droplevel("history")
            table[name] = count.astype(float).reindex(table.index, fill_value=0.0)
        table["probability"] = ranked.size() / len(self)
        if "age" in self.events:
            ages = self.events.groupby(keys, observed=True)["age"].quantile(np.array([0.5, *TAILS]))
            table[["age", "age_low", "age_high"]] = ages.to_numpy().reshape(-1, 3)
        return table.reset_index().astype(dict.fromkeys(keys, object))


def draw_histories(result: FittedModel, count: int = DEFAULT_HISTORIES, seed: int = 1) -> Histories:
    """Draw ``count`` stochastic character maps, each under its own draw of the parameters and the trees."""
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_HISTORIES:
        raise UrspracheError(f"--count must be a whole number from 1 to {MOST_HISTORIES:,}, not {count!r}.")
    random, study = seeded(seed), result.study
    flat, choices = random_draws(result.posterior, count, random)
    space, picker = result.posterior.problem.workspace(), ForestPicker(study.trees)
    upward_pass = program([*space.to_inputs.forward, *space.likelihood])
    families = (BETWEEN, *study.languages.by_family())
    language_family = group_of_language(families, study)
    dwell, maps, changes_left = np.zeros((count, len(families), len(result.states))), [], MOST_CHANGES
    for forest, numbers in picker.runs(choices):
        choice, family = choices[numbers[0]], group_of_node(forest, language_family)
        by_branch = BranchRates(space, result.model, forest, picker.nodes(choice), choice)
        branches = Branches(
            forest.parent, forest.time, forest.length, by_branch.matrix, by_branch.rows, family
        )
        for number in numbers:
            space.values.value[:] = flat[number]
            run(upward_pass)
            rates, roots = by_branch.current()
            if (
                changes_left < 0
                or rates.sum(axis=2).max(axis=1)[branches.matrix] @ branches.length > MOST_CHANGES
            ):
                raise UrspracheError(
                    f"These histories would hold more than {MOST_CHANGES:,} changes. Lower --count. If one "
                    "history is too many, the rates are saturated, and the data says nothing of the past."
                )
            states, changes = draw_history(
                branches, rates, roots, space.kernel.buffers.inside, dwell[number], random
            )
            maps.append(History(choice, states, changes, flat[number]))
            changes_left -= len(changes)
        report_progress("Drawing histories", len(maps), count)
    return Histories(result.posterior, maps, families, dwell)
