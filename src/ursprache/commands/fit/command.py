"""Fitting one trait."""

from dataclasses import dataclass
from typing import Any, Literal, overload

import pandas as pd

from ursprache.analysis.findings import fate_table
from ursprache.commands.fit.result import Result
from ursprache.commands.fit.sensitivity import SENSITIVITY, review
from ursprache.commands.settings import Settings
from ursprache.core.errors import UrspracheError
from ursprache.core.files import atomic_file, check_free, write_csv
from ursprache.core.options import OutputOptions
from ursprache.core.study import Study
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.runs.fitting import sample
from ursprache.runs.folder import check_folder
from ursprache.study.prepare import prepare


@dataclass(frozen=True, eq=False, repr=False)
class DryRun:
    """What a fit would use."""

    study: Study
    model: Model

    @property
    def languages(self) -> pd.DataFrame:
        """What became of each row of the data and each tip of a supplied tree, and why."""
        return fate_table(self.study)

    def __repr__(self) -> str:
        from ursprache.commands.fit.terminal import as_text, describe_dry_run

        return as_text(describe_dry_run(self.study, self.model))


def rehearse(study: Study, model: Model, output: OutputOptions) -> DryRun:
    """Return what a run would use, and write the fate of each language if there is a folder for it."""
    plan = DryRun(study, model)
    if output.out is not None:
        check_free(output.out, output.overwrite, ("languages.csv",))
        with atomic_file(output.out / "languages.csv") as scratch:
            write_csv(plan.languages, scratch)
    return plan


@overload
def fit(*, dry_run: Literal[True], sensitivity: bool = False, **options: Any) -> DryRun: ...
@overload
def fit(*, dry_run: Literal[False] = False, sensitivity: bool = False, **options: Any) -> Result: ...
def fit(*, dry_run: bool = False, sensitivity: bool = False, **options: Any) -> Result | DryRun:
    """Infer how a trait changes, and what each family's ancestor had.

    The keywords are the options of ``ursprache fit``, and ``executor``, any ``concurrent.futures.Executor``.
    Files are written only if ``out`` is given.
    """
    settings = Settings.parse(options)
    output = settings.output
    if len(settings.data.trait) > 1:
        raise UrspracheError("fit takes one --trait. Use correlate for two, or scan for many.")
    tables = ("languages.csv", "rates.csv", "predictions.csv", *[SENSITIVITY] * sensitivity)
    check_folder(output.out, output.overwrite, tables)
    study = prepare(settings.data, settings.run.seed)
    model = build_model(settings.model, study)
    if dry_run:
        return rehearse(study, model, output)
    with settings.workers() as workers:
        result = Result(sample(model, study, settings.run, workers), settings.record("fit"))
        if sensitivity:
            result = review(result, settings, workers)
    if output.out is not None:
        result.save(output.out, overwrite=output.overwrite, report=output.report)
    return result
