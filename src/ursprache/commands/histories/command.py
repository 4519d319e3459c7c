"""Drawing histories from a run, and writing them for spreadsheets and for other programs."""

from functools import partial
from typing import ClassVar

import pandas as pd

from ursprache.analysis.past.histories import Histories
from ursprache.analysis.past.history_trees import figtree_lines, mapped_trees, plain_names, simmap_lines
from ursprache.commands.histories.options import HistoriesCommand
from ursprache.commands.interface import command, record
from ursprache.commands.load import open_fit
from ursprache.commands.outcome import Tabular
from ursprache.commands.session import open_session
from ursprache.commands.trees.command import file_stems
from ursprache.core.errors import UrspracheError
from ursprache.runs.folder import Writer, text_writer

_TABLES = ("changes", "family_changes", "branch_changes", "time_in_states", "family_time_in_states")


class HistoryTables(Tabular):
    """The tables of :class:`~ursprache.analysis.past.histories.Histories`, which explains them.

    Attributes:
        drawn: The histories themselves. They are not stored, so a result that was loaded has none.
    """

    kind = "histories"
    stems: ClassVar = dict(zip(_TABLES, _TABLES, strict=True))
    changes: pd.DataFrame
    family_changes: pd.DataFrame
    branch_changes: pd.DataFrame
    time_in_states: pd.DataFrame
    family_time_in_states: pd.DataFrame
    drawn: Histories | None = None

    def __len__(self) -> int:
        return int(self.summary["histories"])

    @property
    def total(self) -> dict[str, float]:
        """The mean, low and high number of all changes in a history."""
        return dict(self.summary["changes"])

    @property
    def dated(self) -> bool:
        """Whether the changes have ages."""
        return "age" in self.changes

    @property
    def events(self) -> pd.DataFrame:
        """Every change of every history."""
        if self.drawn is None:
            raise UrspracheError("The single changes are not stored. The same seed draws them again.")
        return self.drawn.events


@command(HistoriesCommand)
def histories(options: HistoriesCommand) -> HistoryTables:
    with open_session(HistoryTables, options) as session:
        fitted = open_fit(options.run)
        drawn = fitted.histories(options.count, options.seed)
        summary = {
            "trait": {"id": fitted.trait.id, "name": fitted.trait.name},
            "meanings": dict(fitted.trait.meanings),
            "model": str(fitted.model),
            "cautions": fitted.cautions,
            "ancestor_model": fitted.ancestor_model,
            "histories": len(drawn),
            "changes": drawn.total,
            "settings": record("histories", options),
            "run": fitted.settings,
        }
        tables = {name: getattr(drawn, name) for name in _TABLES}
        result = HistoryTables(summary, _tree_files(drawn, options.export), **tables)
        result.drawn = drawn
        return session.keep(result)


def _tree_files(drawn: Histories, export: int) -> dict[str, Writer]:
    """Return a writer in each format for each tree that has branches."""
    study, states, files = drawn.posterior.study, drawn.posterior.model.states, {}
    labels = study.languages.label
    plain = plain_names(labels), plain_names(states, "+-")
    for stem, maps in zip(file_stems(study.trees.names), mapped_trees(drawn, export), strict=True):
        if maps:
            files[f"trees/{stem}.nex"] = text_writer(partial(figtree_lines, maps, labels, states))
            files[f"trees/{stem}.simmap"] = text_writer(partial(simmap_lines, maps, *plain))
    return files
