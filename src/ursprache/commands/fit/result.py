"""The result that users hold."""

from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ursprache.analysis.checks.predictive import Check
from ursprache.analysis.checks.sensitivity import MAIN, Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.analysis.summary import summarise, tables
from ursprache.commands.outcome import Outcome
from ursprache.core.errors import UrspracheError, choose
from ursprache.runs.folder import POSTERIOR, Writer, csv_writers

if TYPE_CHECKING:
    import xarray as xr

    from ursprache.report.drawing import Drawing

_TABLES = (
    *("rates", "rate_matrix", "lifetimes", "directions", "long_run", "roots", "predictions", "surprises"),
    *("borrowers", "family_rates", "check", "diagnostics", "languages", "sensitivity", "subgroups"),
    *("root_shares", "effects", "areas", "areal_changes", "areal_languages"),
)


class Result(Findings, Outcome):
    """One trait's fitted model. Every question is answered from its draws, without sampling again.

    Attributes:
        sensitivity: Which conclusions hold in refits, if those were asked for.
    """

    kind = "fit"
    patterns = (POSTERIOR, *(f"{stem}.csv" for stem in _TABLES))
    sensitivity: Sensitivity | None = None

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        summary = summarise(self)
        if (refits := self.sensitivity) is not None:
            rows = zip(refits.table.to_dict("records"), refits.probabilities.to_dict("records"), strict=True)
            conclusions = [row | {"runs": probabilities} for row, probabilities in rows]
            summary["sensitivity"] = {"conclusions": conclusions, "notes": refits.sentences}
        return summary

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        from ursprache.runs.storage import write_posterior

        stored, written = dict(self.settings), tables(self)
        if (refits := self.sensitivity) is not None:
            stored["sensitivity"] = asdict(refits)
            written["sensitivity"] = refits.table.join(refits.probabilities.drop(columns=MAIN), on="question")
        return csv_writers(written) | {POSTERIOR: partial(write_posterior, self.posterior, stored)}

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        result, check = cls.from_file(folder / POSTERIOR), summary["check"]
        # The check is a simulation, and another release may draw other random numbers for it.
        if check["statistics"]:
            result.check = Check(pd.DataFrame(check["statistics"]), check["sentences"])
        return result

    @classmethod
    def from_file(cls, file: Path) -> Self:
        """Restore a result from its ``posterior.nc``, from which all its other files follow."""
        from ursprache.runs.storage import read_posterior

        posterior, stored = read_posterior(file)
        refits = stored.pop("sensitivity", None)
        result = cls(posterior, stored)
        result.folder = file.parent
        result.sensitivity = refits and Sensitivity(
            refits["runs"], tuple(refits["notes"]), refits.get("errors", {})
        )
        return result

    def to_datatree(self) -> "xr.DataTree":
        """Return the draws as ArviZ takes them, with the data, the trees and the settings."""
        from ursprache.runs.storage import to_datatree

        tree: xr.DataTree = to_datatree(self.posterior, self.settings)
        return tree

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
        return FIGURES[name](self.labelled) if family is None else FIGURES[name](self.labelled, family)
