"""Testing whether two binary traits change together."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

from ursprache.analysis.pairs.dependence import Dependence
from ursprache.commands.fit.command import DryRun, rehearse
from ursprache.commands.fit.result import Result
from ursprache.commands.settings import Settings
from ursprache.core.errors import UrspracheError
from ursprache.core.files import new_folder
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.progress import report_progress
from ursprache.core.study import Study
from ursprache.core.words import listing
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.runs.fitting import sample
from ursprache.runs.folder import Location, check_folder, csv_writers, write_folder
from ursprache.runs.workers import Workers
from ursprache.study.prepare import prepare

_TABLES = ("rates", "equilibrium", "order", "families", "groups")


class Correlation(Dependence[Result]):
    """Pagel's test of two binary traits. ``independent`` and ``dependent`` are results like those of ``fit``.

    Attributes:
        folder: Where it was last saved, or loaded from.
    """

    folder: Path | None = None

    def save(self, out: Location | None = None, *, overwrite: bool = False, report: bool = True) -> Path:
        """Write the summary, the tables, both models and the report to a folder, by default a new one."""
        report_progress("Writing the results", 0, 1)
        tables = {name: getattr(self, name) for name in _TABLES} | {"languages": self.dependent.languages}
        files = csv_writers(tables)
        for name, result in self.models.items():
            files |= result.files(f"{name}/")
        summary = self.summary
        self.folder = new_folder("correlate") if out is None else Path(out).expanduser()
        write_folder(self.folder, summary, files, self.write_report if report else None, overwrite)
        return self.folder

    def write_report(self, path: Location) -> None:
        """Write the HTML page."""
        from ursprache.commands.correlate.document import correlation_page

        report_progress("Drawing the report", 0, 1)
        correlation_page(self).write(Path(path).expanduser())

    def __repr__(self) -> str:
        from ursprache.commands.correlate.terminal import describe_correlation
        from ursprache.commands.fit.terminal import as_text

        return as_text(describe_correlation(self))


@overload
def correlate(*, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def correlate(*, dry_run: Literal[False] = False, **options: Any) -> Correlation: ...
def correlate(*, dry_run: bool = False, **options: Any) -> Correlation | DryRun:
    """Test whether two binary traits, given as ``trait=[A, B]``, change together.

    The keywords are the options of ``ursprache correlate``, and ``executor``, any
    ``concurrent.futures.Executor``. Files are written only if ``out`` is given.
    """
    settings = Settings.parse(options)
    output = settings.output
    if not settings.data.trait:
        raise UrspracheError("correlate needs two traits: --trait A --trait B.")
    check_folder(output.out, output.overwrite, (f"{name}.csv" for name in _TABLES))
    study = prepare(settings.data, settings.run.seed)
    if dry_run:
        return rehearse(study, build_pair(settings.model, study)[1], output)
    with settings.workers() as workers:
        result = correlate_study(study, settings.model, settings.run, workers, settings.record("correlate"))
    if output.out is not None:
        result.save(output.out, overwrite=output.overwrite, report=output.report)
    return result


def correlate_study(
    study: Study, model: ModelOptions, run: RunOptions, workers: Workers, record: Mapping[str, Any]
) -> Correlation:
    """Fit both models to a study of two binary traits. ``record`` is what ``Settings.record`` returns."""
    run = replace(run, evidence=True)
    return Correlation(
        *(Result(sample(one, study, run, workers), record) for one in build_pair(model, study))
    )


def build_pair(options: ModelOptions, study: Study) -> tuple[Model, Model]:
    """Return the independent and the dependent model. By default they have common rates and no contact."""
    _check_traits(study)
    if options.constraint or options.rates is not None:
        raise UrspracheError(
            "correlate sets up its two models itself, so it takes no --constraint or --rates. "
            "--tie and --zero restrict the dependent one."
        )
    options = options.plain_unless_asked()
    return (
        build_model(replace(options, constraint="independent", tie=(), zero=()), study),
        build_model(replace(options, constraint="dependent"), study),
    )


def _check_traits(study: Study) -> None:
    if len(study.traits) != 2:
        raise UrspracheError(
            f"correlate needs two traits, not {len(study.traits)}: --trait A --trait B. "
            "Use fit for one, or scan for many pairs."
        )
    for trait in study.traits:
        if len(trait.states) != 2:
            raise UrspracheError(
                f"correlate needs traits with two states, and {trait.id} has {len(trait.states)}: "
                f"{listing(trait.states)}. --main-states 2 keeps the two commonest, and --recode merges states."
            )
    first, second = study.traits
    if not (first.has_value & second.has_value).any():
        raise UrspracheError(f"No language on the trees has a value for both {first.id} and {second.id}.")
