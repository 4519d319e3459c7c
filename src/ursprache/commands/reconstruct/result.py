"""The result of ``reconstruct``."""

from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from ursprache.commands.outcome import TEXT_COLUMNS, Tabular
from ursprache.runs.folder import Writer, csv_writers

_TABLES = ("ancestors", "traits", "branches", "changes", "comparison", "languages")


class Profiles(Tabular):
    """The reconstructed traits of some ancestors. Each table is also a CSV file of its name.

    Attributes:
        ancestors: The probability of each ancestor's state of each trait, and what it rests on.
        traits: Each trait's status, and what was learned of it.
        branches: How many languages in each branch of an ancestor have each state.
        changes: The traits whose likeliest state differs between an ancestor and the nearest one above it.
        comparison: The user's reconstruction beside this one.
        languages: What became of each row of the data and each tip of a supplied tree.
    """

    kind = "reconstruct"
    stems: ClassVar = {name: name for name in _TABLES}
    patterns = tuple(f"{name}.csv" for name in _TABLES)
    text_columns = f"{TEXT_COLUMNS}|ancestor|parent|meaning|anchor|reason|before|after|yours|ours|agrees"

    ancestors: pd.DataFrame
    traits: pd.DataFrame
    branches: pd.DataFrame
    changes: pd.DataFrame
    comparison: pd.DataFrame
    languages: pd.DataFrame

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        return csv_writers({name: getattr(self, name) for name in _TABLES})

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        result = super().read(folder, summary)
        for name in _TABLES:
            table = getattr(result, name)
            table.fillna(dict.fromkeys(table.filter(regex=f"^({cls.text_columns})$"), ""), inplace=True)
        return result

    @property
    def table(self) -> pd.DataFrame:
        """The same as ``ancestors``."""
        return self.ancestors

    @cached_property
    def profile(self) -> pd.DataFrame:
        """The rows of ``ancestors`` with the likeliest states, but for those that no descendant attests."""
        table = self.ancestors
        return table[table["likeliest"] & (table["basis"] != "no descendants")].reset_index(drop=True)
