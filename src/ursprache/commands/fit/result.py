"""The result that users hold."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ursprache.analysis.findings import Findings
from ursprache.analysis.summary import summarise, tables
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.files import new_folder
from ursprache.core.progress import report_progress
from ursprache.runs.folder import POSTERIOR, Location, Writer, csv_writers, write_folder

if TYPE_CHECKING:
    import xarray as xr

    from ursprache.analysis.checks.sensitivity import Sensitivity
    from ursprache.report.drawing import Drawing


class Result(Findings):
    """One trait's fitted model. Every question is answered from its draws, without sampling again.

    Attributes:
        folder: Where it was last saved, or loaded from.
        sensitivity: Which conclusions hold in refits, if those were asked for.
    """

    folder: Path | None = None
    sensitivity: "Sensitivity | None" = None

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        return summarise(self)

    def to_datatree(self) -> "xr.DataTree":
        """Return the draws as ArviZ takes them, with the data, the trees and the settings."""
        from ursprache.runs.storage import to_datatree

        return to_datatree(self.posterior, self.settings)

    def files(self, prefix: str = "") -> dict[str, Writer]:
        """Return a writer for each file of the result's folder but the summary and the report."""
        from ursprache.runs.storage import write_posterior

        stored = {prefix + POSTERIOR: partial(write_posterior, self.posterior, self.settings)}
        return csv_writers(tables(self), prefix) | stored

    def save(self, out: Location | None = None, *, overwrite: bool = False, report: bool = True) -> Path:
        """Write the summary, the tables, the draws and the report to a folder, by default a new one."""
        report_progress("Writing the results", 0, 1)
        summary, files = self.summary, self.files()
        self.folder = new_folder("fit") if out is None else Path(out).expanduser()
        write_folder(self.folder, summary, files, self.write_report if report else None, overwrite)
        return self.folder

    def write_report(self, path: Location) -> None:
        """Write the report, as one HTML file."""
        from ursprache.commands.fit.document import fit_page

        report_progress("Drawing the report", 0, 1)
        fit_page(self, self.sensitivity).write(Path(path).expanduser())

    @property
    def figure_names(self) -> list[str]:
        """The figures that this result has."""
        from ursprache.commands.fit.figures.catalogue import figure_names

        return figure_names(self)

    def figure(self, name: str, family: str | None = None) -> "Drawing":
        """Draw one of ``figure_names`` as a matplotlib figure. ``tree`` takes a family, by default the largest."""
        from ursprache.commands.fit.figures.catalogue import FIGURES

        name = choose(name, FIGURES, "figure")
        if family is not None and name != "tree":
            raise UrspracheError("Only the figure 'tree' takes a family.")
        return FIGURES[name](self) if family is None else FIGURES[name](self, family)

    def _repr_html_(self) -> str:
        from ursprache.commands.fit.document import fit_brief

        return fit_brief(self, self.sensitivity).fragment()

    def __repr__(self) -> str:
        from ursprache.commands.fit.terminal import as_text, describe_fit

        return as_text(describe_fit(self))
