"""Refitting a model with one assumption changed at a time."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any

from ursprache.analysis.checks.sensitivity import MAIN, Questions, Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.result import Result
from ursprache.commands.settings import Settings
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress, watched_by
from ursprache.models.choices import build_model
from ursprache.models.posterior import Posterior
from ursprache.phylogeny.generate import METHODS
from ursprache.runs.fitting import sample
from ursprache.runs.folder import POSTERIOR, Writer, csv_writers
from ursprache.runs.workers import Workers
from ursprache.study.prepare import prepare

SENSITIVITY = "sensitivity.csv"
_TREE_METHODS = ("dated", "combination", "genetic", "geographic")
_ROOTS = ("stationary", "uniform", "observed")
_SHARINGS = ("common", "hierarchical")


class Reviewed(Result):
    """A result whose conclusions were checked by refits."""

    sensitivity: Sensitivity

    def __init__(self, posterior: Posterior, settings: Mapping[str, Any], sensitivity: Sensitivity) -> None:
        super().__init__(posterior, settings)
        self.sensitivity = sensitivity

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        found = self.sensitivity
        rows = zip(found.table.to_dict("records"), found.probabilities.to_dict("records"), strict=True)
        conclusions = [row | {"runs": chances} for row, chances in rows]
        return super().summary | {"sensitivity": {"conclusions": conclusions, "notes": found.sentences}}

    def files(self, prefix: str = "") -> dict[str, Writer]:
        """Return a writer for each file of the result's folder but the summary and the report."""
        from ursprache.runs.storage import write_posterior

        found = self.sensitivity
        table = found.table.join(found.probabilities.drop(columns=MAIN), on="question")
        stored = partial(write_posterior, self.posterior, self.settings | {"sensitivity": asdict(found)})
        return (
            super().files(prefix) | csv_writers({"sensitivity": table}, prefix) | {prefix + POSTERIOR: stored}
        )

    def __repr__(self) -> str:
        from ursprache.commands.compare.document import describe_reviewed
        from ursprache.commands.fit.terminal import as_text

        return as_text(describe_reviewed(self, self.sensitivity))


def restore(posterior: Posterior, stored: dict[str, Any]) -> Result:
    """Make a result of what a ``posterior.nc`` holds."""
    found = stored.pop("sensitivity", None)
    if found is None:
        return Result(posterior, stored)
    return Reviewed(posterior, stored, Sensitivity(found["runs"], tuple(found["notes"])))


def review(main: Result, settings: Settings, workers: Workers) -> Result:
    """Refit with other trees, root priors and sharing. Only the answers of the refits are kept."""
    questions = Questions.of(main)
    runs, notes = {MAIN: questions.ask(main)}, []
    # What the defaults chose for the main run stays as it is.
    pinned = replace(settings.model, sharing=main.model.sharing, contact=main.model.contact)
    settings = replace(settings, model=pinned, run=replace(settings.run, evidence=False))
    variants = {}
    for vary in (_other_trees, _other_roots, _other_sharing):
        for name, variant in vary(main, settings):
            if variant is None:
                notes.append(name)
            else:
                variants[name] = variant
    for done, (name, variant) in enumerate(variants.items()):
        report_progress(f"Refitting with {name}", done, len(variants))
        try:
            with watched_by(None):
                is_same = variant.data is settings.data
                study = main.study if is_same else prepare(variant.data, variant.run.seed)
                refit = Findings(sample(build_model(variant.model, study), study, variant.run, workers), {})
        except UrspracheError as error:
            notes.append(f"There is no refit with {name}. {error}")
            continue
        runs[name] = questions.ask(refit)
        if failures := refit.posterior.diagnostics.failures:
            notes.append(f"The refit with {name} has not converged: {'; '.join(failures)}.")
    if len(runs) == 1:
        logging.getLogger("ursprache").warning("--sensitivity found nothing to vary. %s", " ".join(notes))
        return main
    record = main.settings | {"options": main.settings["options"] | {"sensitivity": True}}
    return Reviewed(main.posterior, record, Sensitivity(runs, tuple(notes)))


Variants = Iterator[tuple[str, Settings | None]]
"""The name and the settings of each refit, or a sentence on why there is none."""


def _other_trees(main: Result, settings: Settings) -> Variants:
    files = tuple(text for text in settings.data.trees if text.lower() not in METHODS)
    used = set(main.study.trees.origins) & set(METHODS)
    if used:
        for method in (method for method in _TREE_METHODS if method not in used):
            yield f"{method} trees", replace(settings, data=replace(settings.data, trees=(*files, method)))
        if files:
            yield "The supplied trees are the same in every refit.", None
        return
    yield "The trees were supplied, so no tree method is varied.", None
    if len(main.study.trees) > 1:
        weights = "posterior" if main.model.tree_weights == "equal" else "equal"
        yield f"{weights} tree weights", _with_model(settings, tree_weights=weights)


def _other_roots(main: Result, settings: Settings) -> Variants:
    for root in (root for root in _ROOTS if root != main.model.root):
        yield f"{root} roots", _with_model(settings, root=root)


def _other_sharing(main: Result, settings: Settings) -> Variants:
    if main.model.prior.kind == "fixed":
        yield "The rates are fixed, so their sharing is not varied.", None
    elif (main.families["languages"] > 1).sum() < 2:
        yield "Only one family has several languages, so the sharing of rates is not varied.", None
    else:
        for sharing in (sharing for sharing in _SHARINGS if sharing != main.model.sharing):
            yield f"{sharing} rates", _with_model(settings, sharing=sharing)


def _with_model(settings: Settings, **changes: Any) -> Settings:
    return replace(settings, model=replace(settings.model, **changes))
