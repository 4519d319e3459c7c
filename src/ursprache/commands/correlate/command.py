"""Testing whether two binary traits change together."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from ursprache.analysis.pairs.dependence import Dependence
from ursprache.commands.correlate.options import CorrelateCommand
from ursprache.commands.fit.dry_run import DryRun, rehearse, with_dry_run
from ursprache.commands.fit.result import Result
from ursprache.commands.interface import command, record
from ursprache.commands.outcome import Outcome
from ursprache.commands.session import open_session
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.words import listing
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.runs.fitting import sample
from ursprache.runs.folder import LANGUAGES, Writer, csv_writers
from ursprache.runs.workers import Workers
from ursprache.study.prepare import prepare

_TABLES = ("rates", "equilibrium", "order", "families", "groups")
_MODELS = ("independent", "dependent")


class Correlation(Dependence[Result], Outcome):
    """Pagel's test of two binary traits. ``independent`` and ``dependent`` are results like those of ``fit``."""

    kind = "correlate"
    patterns = (
        LANGUAGES,
        *(f"{stem}.csv" for stem in _TABLES),
        *(f"{model}/{pattern}" for model in _MODELS for pattern in Result.patterns),
    )

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        tables = {name: getattr(self, name) for name in _TABLES} | {"languages": self.dependent.languages}
        files = csv_writers(tables)
        for model, result in self.models.items():
            files |= {f"{model}/{name}": write for name, write in result.files().items()}
        return files

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        return cls(*(Result.read(folder / model, summary[model]) for model in _MODELS))


@with_dry_run
@command(CorrelateCommand)
def correlate(options: CorrelateCommand) -> Correlation | DryRun:
    if not options.trait:
        raise UrspracheError("correlate needs two traits: --trait A --trait B.")
    with open_session(Correlation, options) as session:
        study = prepare(options, options.seed)
        if options.dry_run:
            return rehearse(study, build_pair(options, study)[1], session)
        settings = record("correlate", options)
        return session.keep(correlate_study(study, options, options, session.workers, settings))


def correlate_study(
    study: Study, model: ModelOptions, run: RunOptions, workers: Workers, settings: Mapping[str, Any]
) -> Correlation:
    """Fit both models to a study of two binary traits. Each result keeps ``settings``."""
    run = replace(run, evidence=True)
    return Correlation(
        *(Result(sample(built, study, run, workers), settings) for built in build_pair(model, study))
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
                f"{listing(trait.labels)}. --main-states 2 keeps the two commonest, and --recode merges states."
            )
    if not (study.traits[0].has_value & study.traits[1].has_value).any():
        both = " and ".join(trait.id for trait in study.traits)
        raise UrspracheError(f"No language on the trees has a value for both {both}.")
