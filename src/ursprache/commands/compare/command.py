"""Ranking fitted models."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from ursprache.analysis.checks.comparison import Ranking
from ursprache.analysis.findings import Findings
from ursprache.commands.compare.options import CompareCommand, Runs
from ursprache.commands.interface import Run, command
from ursprache.commands.load import open_fit, open_result
from ursprache.commands.outcome import Outcome, Tabular
from ursprache.commands.session import open_session
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress
from ursprache.runs.folder import Writer, csv_writers


class Comparison(Tabular):
    """Runs on the same data, ranked by evidence and by leave-one-out score.

    Attributes:
        table: A row for each run, the best predictor first.
        scores: Each language's leave-one-out log score, with a column for each run.
    """

    kind = "compare"
    stems: ClassVar = {"table": "comparison", "scores": "scores"}
    table: pd.DataFrame
    scores: pd.DataFrame

    @property
    def cautions(self) -> list[str]:
        """Each reason to doubt the ranking, as a sentence."""
        return list(self.summary["cautions"])

    @property
    def conclusions(self) -> list[str]:
        """Which run leads by each measure, and which are too close to it to tell apart."""
        return list(self.summary["conclusions"])

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        scores = self.scores.reset_index(allow_duplicates=True)
        return csv_writers({"comparison": self.table.reset_index(), "scores": scores})

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        stored = super().read(folder, summary)
        table = stored.table.set_index("run").fillna({"differs_in": ""}).astype({"evidence_rank": "Int64"})
        return cls(summary, {}, table=table, scores=stored.scores.set_index("language"))


@command(CompareCommand)
def compare(options: CompareCommand) -> Comparison:
    with open_session(Comparison, options) as session:
        named = _name_runs(options.runs)
        fits: dict[str, Findings] = {}
        for done, (name, run) in enumerate(named):
            report_progress("Opening the runs", done, len(named))
            result = open_result(run)
            if result.kind == "correlate":
                models = {f"{name}/{model}": fitted for model, fitted in result.models.items()}
            else:
                models = {name: open_fit(result)}
            if twice := models.keys() & fits.keys():
                raise UrspracheError(f"{min(twice)} is named twice.")
            fits |= models
        if len(fits) < 2:
            raise UrspracheError("compare needs two or more runs: the folders that fit wrote.")
        ranking, trait = Ranking(fits), next(iter(fits.values())).trait
        summary = {
            "cautions": ranking.cautions,
            "conclusions": ranking.conclusions,
            "trait": {"id": trait.id, "name": trait.name},
            "languages": len(ranking.scores),
            "runs": ranking.table.to_dict("index"),
        }
        return session.keep(Comparison(summary, {}, table=ranking.table, scores=ranking.scores))


def _name_runs(given: Iterable[Runs]) -> list[tuple[str, Run]]:
    """Name each run by its key, else by its folder, else by its position."""
    named: list[tuple[str, Any]] = []
    for run in (run for item in given for run in (item if isinstance(item, list | tuple) else [item])):
        if isinstance(run, Mapping):
            named += [(str(name), value) for name, value in run.items()]
        else:
            folder = run.folder if isinstance(run, Outcome) else Path(run)  # type: ignore[arg-type]
            named.append((str(folder or f"run {len(named) + 1}"), run))
    # The names reach the report, which should not tell where on the user's disk the runs lie.
    parents = [Path(name).parent for name, _ in named if Path(name).is_absolute()]
    shared = os.path.commonpath(parents).rstrip(os.sep) + os.sep if parents else ""
    return [(name.removeprefix(shared), run) for name, run in named]
