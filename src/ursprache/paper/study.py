"""Running the whole study."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.result import Result
from ursprache.commands.interface import command, record
from ursprache.commands.session import open_session
from ursprache.core.files import atomic_file
from ursprache.core.options import RunOptions
from ursprache.core.progress import report_progress
from ursprache.core.study import Study
from ursprache.paper import stages
from ursprache.paper.options import PaperCommand
from ursprache.paper.recipe import FULL, MAIN, METHODS, QUICK, Effort, Sample
from ursprache.paper.references import compare_with_references
from ursprache.paper.replication import Replication
from ursprache.paper.stages import Tables
from ursprache.runs.destination import writing_to
from ursprache.runs.journal import Journal, fingerprint
from ursprache.runs.storage import read_posterior, write_posterior
from ursprache.runs.workers import Workers

_PAIRS_PER_JOB = 5

Stage = Callable[..., Tables]
Stored = dict[str, Any]


@command(PaperCommand)
def paper(options: PaperCommand) -> Replication:
    effort, settings = QUICK if options.quick else FULL, record("paper", options)
    run = RunOptions(draws=options.draws, sampler=options.sampler, seed=options.seed)
    with open_session(Replication, options) as session:
        sample = Sample.read(options.data, options.num_trees or effort.trees)
        studies = {method: sample.on_trees(method, run.seed) for method in METHODS}
        workers, journal = session.workers, session.resume(settings["options"] | fingerprint(studies[MAIN]))
        main = _main_model(studies[MAIN], run, settings, journal, workers)
        others = replace(run, sampler="nuts", draws=run.draws or effort.draws)
        outcomes = [
            *_run(journal, workers, "Fitting the other models", _other_models(main, studies, others)),
            *_run(journal, workers, "Recovering simulated roots", _recoveries(effort, run.seed), main),
            *_run(journal, workers, "Fitting halves", _halves(sample, main, effort, run.seed), main),
        ]
        report_progress("Reading the reference trees", 0, 1)
        tables, not_run = compare_with_references(main, sample.constants, run.seed)
        return session.keep(Replication(main, _concatenated(outcomes) | tables, not_run))


def _main_model(
    study: Study, run: RunOptions, settings: Mapping[str, Any], journal: Journal, workers: Workers
) -> Result:
    """Fit the main model on all workers, or take it from the journal. Most other parts start from it."""
    file = journal.file("main model", ".nc")
    if file is not None and file.exists():
        return Result(*read_posterior(file))
    main = Result(stages.fit_model(study, "common", run, workers).posterior, settings)
    if file is not None:
        with writing_to(file.parent), atomic_file(file) as scratch:
            write_posterior(main.posterior, settings, scratch)
    return main


def _other_models(main: Findings, studies: Mapping[str, Study], run: RunOptions) -> dict[str, Stage]:
    jobs: dict[str, Stage] = {"main questions": partial(stages.analyse_main, main)}
    for sharing in ("common", "separate"):
        for method, study in studies.items():
            if (method, sharing) != (MAIN, "common"):
                jobs[f"{method} {sharing}"] = partial(stages.fit_and_analyse, study, sharing, run)
    return jobs | {"shuffled": partial(stages.shuffle, run, main)}


def _recoveries(effort: Effort, seed: int) -> dict[str, Stage]:
    return {
        f"recovery {rate}": partial(stages.recover, rate, effort.trials, _seed(seed, "recovery", number))
        for number, rate in enumerate(stages.ROOT_EXIT_RATES)
    }


def _halves(sample: Sample, main: Findings, effort: Effort, seed: int) -> dict[str, Stage]:
    features = sample.selection.dataset.traits_of(main.study.languages, sample.features)
    size, jobs = min(_PAIRS_PER_JOB, math.ceil(effort.pairs / 2)), dict[str, Stage]()
    for start in range(0, effort.pairs, size):
        pairs = min(size, effort.pairs - start)
        jobs[f"halves {start}"] = partial(stages.fit_halves, features, pairs, _seed(seed, "halves", start))
    return jobs


def _seed(seed: int, part: str, number: int) -> int:
    return int(np.random.SeedSequence([seed, number, *part.encode()]).generate_state(1)[0])


def _run(
    journal: Journal, workers: Workers, task: str, jobs: Mapping[str, Stage], *shared: Findings
) -> Iterable[Stored]:
    """Run the jobs that the journal lacks. ``shared`` are the last arguments of each."""
    return journal.run(workers, task, partial(_as_stored, shared), jobs).values()


def _as_stored(shared: tuple[Findings, ...], stage: Stage) -> Stored:
    return {name: table.to_dict("list") for name, table in stage(*shared).items()}


def _concatenated(outcomes: Iterable[Stored]) -> Tables:
    """Join the jobs' tables of the same name."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for outcome in outcomes:
        for name, columns in outcome.items():
            parts.setdefault(name, []).append(pd.DataFrame(columns))
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
