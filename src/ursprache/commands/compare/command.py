"""Ranking fitted models."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ursprache.analysis.checks.comparison import Ranking
from ursprache.analysis.findings import Findings
from ursprache.commands.correlate.command import Correlation
from ursprache.commands.fit.result import Result
from ursprache.commands.load import load_models
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress
from ursprache.core.version import __version__
from ursprache.runs.folder import Location, check_folder, csv_writers, write_folder

Run = Location | Result | Correlation


class Comparison(Ranking):
    """Runs on the same data, ranked by evidence and by leave-one-out score."""

    def save(self, out: Location, *, overwrite: bool = False) -> Path:
        """Write the ranking, each language's scores and the summary to a folder."""
        summary = {
            "cautions": self.cautions,
            "conclusions": self.conclusions,
            "languages": len(self.scores),
            "runs": self.table.to_dict("index"),
            "version": __version__,
        }
        tables = {
            "comparison": self.table.reset_index(),
            "scores": self.scores.reset_index(allow_duplicates=True),
        }
        folder = Path(out).expanduser()
        write_folder(folder, summary, csv_writers(tables), None, overwrite)
        return folder

    def __repr__(self) -> str:
        from ursprache.commands.compare.document import describe_ranking
        from ursprache.commands.fit.terminal import as_text

        return as_text(describe_ranking(self))


def compare(
    *runs: Run | list[Run] | Mapping[str, Run], out: Location | None = None, overwrite: bool = False
) -> Comparison:
    """Rank fitted models by evidence and by leave-one-out score.

    Args:
        runs: Results or their folders: one by one, as a list, or as a dict by name. A correlation counts as its
            two models.
        out: A folder for the tables. Without it nothing is written.
        overwrite: Replace results that the folder already holds.
    """
    folder = None if out is None else Path(out).expanduser()
    check_folder(folder, overwrite)
    named = list(_named(runs))
    opened: dict[str, Findings] = {}
    for done, (name, run) in enumerate(named):
        report_progress("Opening the runs", done, len(named))
        result = run if isinstance(run, Result | Correlation) else load_models(run)
        if folder is not None and result.folder is not None and result.folder.resolve() == folder.resolve():
            raise UrspracheError(f"{folder} holds one of the runs. Give another --out.")
        parts = (
            {name: result}
            if isinstance(result, Result)
            else {f"{name}/{k}": one for k, one in result.models.items()}
        )
        if twice := parts.keys() & opened.keys():
            raise UrspracheError(f"{min(twice)} is named twice.")
        opened |= parts
    if len(opened) < 2:
        raise UrspracheError("compare needs two or more runs: the folders that fit wrote.")
    comparison = Comparison(opened)
    if folder is not None:
        comparison.save(folder, overwrite=overwrite)
    return comparison


def _named(given: Iterable[Run | list[Run] | Mapping[str, Run]]) -> Iterable[tuple[str, Run]]:
    """Name each run by its key, else by its folder, else by its position."""
    runs = (run for item in given for run in (item if isinstance(item, list | tuple) else [item]))
    for position, run in enumerate(runs, 1):
        if isinstance(run, Mapping):
            yield from ((str(name), one) for name, one in run.items())
        elif isinstance(run, Result | Correlation):
            yield str(run.folder or f"run {position}"), run
        else:
            yield str(Path(run)), run
