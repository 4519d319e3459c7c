"""The result of a scan."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ursprache.commands.outcome import TEXT_COLUMNS, Outcome
from ursprache.core.files import read_csv
from ursprache.runs.folder import LANGUAGES, Writer, csv_writers

if TYPE_CHECKING:
    from ursprache.report.drawing import Drawing

_COUNTS = ("languages", "states", "origins", "exceptions", "divergences", "draws")


class Scan(Outcome):
    """A row for each trait or pair.

    Attributes:
        languages: What became of each row of the data and each tip of a supplied tree.
    """

    kind = "scan"
    patterns = ("scan.csv", LANGUAGES)

    def __init__(self, summary: dict[str, Any], languages: pd.DataFrame) -> None:
        self.summary, self.languages = summary, languages

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        return csv_writers({"scan": self.table, "languages": self.languages})

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        file = folder / LANGUAGES
        return cls(
            summary, read_csv(file, TEXT_COLUMNS) if file.exists() else pd.DataFrame(columns=["language"])
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """What ``scan.csv`` holds."""
        table = pd.DataFrame(self.summary["rows"])
        return table.astype({column: "Int64" for column in _COUNTS if column in table})

    def figure(self) -> "Drawing":
        """Draw the traits' ranking by stability, or the network of the pairs' dependencies."""
        from ursprache.commands.scan.figures import network_figure, ranking_figure

        return (network_figure if self.summary["scanned"] == "pairs" else ranking_figure)(self.summary)
