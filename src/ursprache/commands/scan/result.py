"""The result of a scan."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ursprache.core.files import new_folder
from ursprache.core.progress import report_progress
from ursprache.runs.folder import Location, csv_writers, read_summary, write_folder

if TYPE_CHECKING:
    from ursprache.report.drawing import Drawing

TABLES = ("scan.csv", "languages.csv")
_COUNTS = ("languages", "states", "origins", "exceptions", "divergences", "draws")


class Scan:
    """A row for each trait or pair.

    Attributes:
        summary: What ``summary.json`` holds.
        languages: What became of each row of the data and each tip of a supplied tree. ``None`` in a scan that
            was loaded, whose folder has it as ``languages.csv``.
        folder: Where it was last saved, or loaded from.
    """

    def __init__(self, summary: dict[str, Any], languages: pd.DataFrame | None = None) -> None:
        self.summary, self.languages = summary, languages
        self.folder: Path | None = None

    @staticmethod
    def load(folder: Path) -> "Scan":
        """Open the scan in a folder whose summary has the key ``scanned``."""
        found = Scan({name: value for name, value in read_summary(folder).items() if name != "files"})
        found.folder = folder
        return found

    @cached_property
    def table(self) -> pd.DataFrame:
        """What ``scan.csv`` holds."""
        table = pd.DataFrame(self.summary["rows"])
        return table.astype({column: "Int64" for column in _COUNTS if column in table})

    def figure(self) -> "Drawing":
        """Draw the traits' ranking by stability, or the network of the pairs' dependencies."""
        from ursprache.commands.scan.figures import network_figure, ranking_figure

        return (network_figure if self.summary["scanned"] == "pairs" else ranking_figure)(self.summary)

    def save(self, out: Location | None = None, *, overwrite: bool = False, report: bool = True) -> Path:
        """Write the summary, the tables and the report to a folder, by default a new one."""
        report_progress("Writing the results", 0, 1)
        tables = {"scan": self.table} | ({} if self.languages is None else {"languages": self.languages})
        self.folder = new_folder("scan") if out is None else Path(out).expanduser()
        write_folder(
            self.folder, self.summary, csv_writers(tables), self.write_report if report else None, overwrite
        )
        return self.folder

    def write_report(self, path: Path) -> None:
        """Draw the HTML page."""
        from ursprache.commands.scan.document import scan_page

        scan_page(self.summary).write(path)

    def __repr__(self) -> str:
        from ursprache.commands.fit.terminal import as_text
        from ursprache.commands.scan.terminal import describe_scan

        return as_text(describe_scan(self.summary))
