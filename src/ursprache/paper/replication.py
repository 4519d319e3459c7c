"""The study's result, and its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ursprache.commands.fit.result import Result
from ursprache.commands.load import load
from ursprache.commands.outcome import Outcome
from ursprache.core.errors import UrspracheError
from ursprache.core.files import read_csv
from ursprache.core.parsing import Location
from ursprache.paper.stages import Tables
from ursprache.paper.verdicts import COLUMNS, VERDICTS, judge
from ursprache.runs.folder import LANGUAGES, POSTERIOR, Writer, csv_writers, read_summary
from ursprache.runs.storage import write_posterior

if TYPE_CHECKING:
    from ursprache.report.blocks import Document
    from ursprache.report.drawing import Drawing

_MAIN = f"main/{POSTERIOR}"
_FIGURES = [
    f"figures/{start}-*" for start in ("[12]", "3[AB]", "S[1-9]*", "most", "roots", "split", "shuffled")
]


@dataclass(eq=False, repr=False)
class Replication(Outcome):
    """Maurits & Griffiths (2014), run again.

    Attributes:
        main: The main model: combination trees and common rates.
        tables: The numbers behind every figure and claim, by name.
        not_run: For each part that lacked a reference phylogeny, how to get that.
    """

    kind = "paper"
    patterns = ("claims.csv", "claims-by-trees.csv", LANGUAGES, _MAIN, "tables/*.csv", *_FIGURES)

    main: Result
    tables: Tables
    not_run: Sequence[str]

    @staticmethod
    def load(run: Location) -> "Replication":
        """Like ``ursprache.load``, but only for a folder that ``ursprache paper`` wrote."""
        if read_summary(Path(run).expanduser()).get("kind") != "paper":
            raise UrspracheError(
                f"{run} holds no finished study. Give a folder that `ursprache paper` wrote."
            )
        replication: Replication = load(run)
        return replication

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        files = [folder / name for name in summary["files"] if name.startswith("tables/")]
        tables = {file.stem: read_csv(file) for file in files}
        return cls(Result.from_file(folder / _MAIN), tables, summary["not_run"])

    @cached_property
    def details(self) -> pd.DataFrame:
        """The claims, each with its ``topic`` and, where they count, our values on the rival trees."""
        return judge(self.tables)

    @property
    def claims(self) -> pd.DataFrame:
        """What ``claims.csv`` holds: claim, source, paper, ours, low, high and verdict."""
        return self.details[list(COLUMNS)]

    @property
    def verdicts(self) -> pd.DataFrame:
        """The number of claims with each verdict, in columns, by topic."""
        counts = pd.crosstab(self.details["topic"], self.details["verdict"])
        return counts.reindex(self.details["topic"].unique(), columns=list(VERDICTS), fill_value=0)

    @property
    def converged(self) -> bool:
        """Whether every one of the nine models converged."""
        return bool(self.tables["models"]["converged"].all())

    @property
    def cautions(self) -> list[str]:
        """Each reason to doubt the result, and each part that was not run."""
        cautions, failed = [], self.tables["models"].query("not converged")
        if failed["model"].tolist() == ["shuffled"]:
            cautions.append(
                "Not converged: the fit to shuffled tips, whose posterior can have two peaks. Only the claims "
                "about shuffling rest on it."
            )
        elif len(failed):
            names = ", ".join(f"{row.trees} ({row.model})" for row in failed.itertuples())
            cautions.append(f"Not converged: {names}. Claims that rest on these models are uncertain.")
        if self.main.settings["options"].get("quick"):
            cautions.append(
                "This is a quick run, with few trees, draws and trials. Its verdicts are only a preview."
            )
        return [*cautions, *self.not_run]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        counts = {str(verdict): int(count) for verdict, count in self.verdicts.sum().items()}
        outcome = {"converged": self.converged, "verdicts": counts, "not_run": list(self.not_run)}
        return self.main.settings | outcome | {"hashes": dict(self.main.study.hashes)}

    @cached_property
    def figures(self) -> "dict[str, Drawing]":
        """Every figure, by the stem of its files."""
        from ursprache.paper.figures import draw_figures

        return draw_figures(self.main.study, self.tables)

    def document(self) -> "Document":
        from ursprache.paper.page import describe

        return describe(self)

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        main, rounded = self.main, self.details.map(_rounded)
        files = csv_writers({"claims": rounded[list(COLUMNS)], "claims-by-trees": rounded})
        files |= csv_writers({"languages": main.languages}) | csv_writers(self.tables, "tables/")
        files[_MAIN] = partial(write_posterior, main.posterior, main.settings)
        for name, figure in self.figures.items() if report else ():
            files |= {f"figures/{name}.{kind}": figure.savefig for kind in ("svg", "pdf")}
        return files


def _rounded(cell: Any) -> Any:
    return float(f"{cell:.6g}") if isinstance(cell, float) else cell
