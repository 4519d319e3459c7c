"""Refitting a model with one assumption changed at a time."""

import logging
from dataclasses import replace
from typing import Any

from ursprache.analysis.checks.sensitivity import MAIN, Questions, Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.analysis.past.ancestry import Ancestry
from ursprache.commands.fit.options import FitCommand
from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress, watched_by
from ursprache.core.study import Study
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.parts.area import Area
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.root import Root
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior
from ursprache.phylogeny.generate import METHODS
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.prepare import prepare

_TREE_METHODS = ("dated", "combination", "genetic", "geographic")
_ROOTS = ("learned", "stationary", "uniform", "observed")
_SHARINGS = {"common": "common rates", "speeds": "family speeds", "hierarchical": "hierarchical rates"}
_MANY_LANGUAGES, _FORESTS, _DRAWS = 300, 20, 360
"""With more languages than this, refits are brief."""
_BRIEF_RHAT = 1.3
"""The R-hat of brief chains is noisy, and their sample small by design. They have failed only from this on."""


def refit(main: Findings, options: FitCommand, workers: Workers) -> Sensitivity | None:
    """Refit with other trees, root priors, sharing and area. Only the answers of the refits are kept."""
    questions, part = Questions.of(main), Ancestors.of(main.model)
    ancestors = questions.ask_ancestors(main.ancestry) if part.tendency else {}
    answers, errors = {MAIN: ancestors | questions.ask_chain(main.posterior)}, {}
    variants, notes = _variants(main, options)
    if part.tendency:
        notes.append("Ancestors come from the tendency model, so only the trees and the area can move them.")
    if is_brief := len(main.study.languages) > _MANY_LANGUAGES:
        notes.append("The refits are briefer than the main run, and so less exact.")
        if main.model.part(Area) and variants.pop("uniform roots", None):
            notes.append("With area, a uniform root is too slow to refit here. Try it with --root uniform.")
    # What the defaults chose for the main run stays as it is.
    options = replace(
        options,
        sharing=main.model[Sharing].kind,
        contact=bool(main.model.part(Contact)),
        area=bool(main.model.part(Area)),
        evidence=False,
    )
    for done, (name, change) in enumerate(variants.items()):
        report_progress(f"Refitting with {name}", done, len(variants))
        varied = replace(options, **change)
        try:
            with watched_by(None):
                study = prepare(varied, varied.seed) if "trees" in change else main.study
                model = replace(part, area=change.get("area", part.area)).added_to(build_model(varied, study))
                posterior = (_sample_briefly if is_brief else sample)(model, study, varied, workers)
                moved = ancestors
                if part.tendency and change.keys() & {"trees", "area"}:
                    moved = questions.ask_ancestors(Ancestry(replace(posterior, study=study)))
                answers[name], errors[name] = (
                    moved | questions.ask_chain(posterior),
                    questions.errors(posterior),
                )
        except UrspracheError as error:
            notes.append(f"There is no refit with {name}. {error}")
            continue
        failures, rhat = posterior.diagnostics.failures, max(posterior.diagnostics.rhat, default=1.0)
        if failures and (not is_brief or rhat >= _BRIEF_RHAT):
            notes.append(f"The refit with {name} has not converged: {'; '.join(failures)}.")
    if len(answers) == 1:
        logging.getLogger("ursprache").warning("--sensitivity found nothing to vary. %s", " ".join(notes))
        return None
    return Sensitivity(answers, tuple(notes), errors)


def _sample_briefly(model: Model, study: Study, options: FitCommand, workers: Workers) -> Posterior:
    """Take fewer draws, on fewer forests if they are generated. A file's first trees need not stand for the rest."""
    if model.tree_weights == "equal" and set(study.trees.origins) <= set(METHODS):
        study = replace(study, trees=study.trees.first(_FORESTS))
    return sample(model, study, replace(options, draws=options.draws or _DRAWS), workers)


def _variants(main: Findings, options: FitCommand) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Return the option that each refit changes, by the refit's name, and sentences on what cannot be varied."""
    variants: dict[str, dict[str, Any]] = {}
    notes, model = [], main.model
    files = [text for text in options.trees if text.lower() not in METHODS]
    if used := set(main.study.trees.origins) & set(METHODS):
        variants |= {f"{name} trees": {"trees": [*files, name]} for name in _TREE_METHODS if name not in used}
        if files:
            notes.append("The supplied trees are the same in every refit.")
    else:
        notes.append("The trees were supplied, so no tree method is varied.")
        if len(main.study.trees) > 1:
            weights = "posterior" if model.tree_weights == "equal" else "equal"
            variants[f"{weights} tree weights"] = {"tree_weights": weights}

    variants |= {f"{root} roots": {"root": root} for root in _ROOTS if root != model[Root].kind}
    if options.rates is not None:
        variants.pop("learned roots", None)

    if model.part(Area):
        variants["no area"] = {"area": False}

    if options.rates is not None:
        notes.append("The rates are fixed, so their sharing is not varied.")
    elif (main.families["languages"] > 1).sum() < 2:
        notes.append("Only one family has several languages, so the sharing of rates is not varied.")
    else:
        variants |= {
            title: {"sharing": name} for name, title in _SHARINGS.items() if name != model[Sharing].kind
        }
        if model.part(Area):
            # Together they would take longer than all the other refits.
            variants.pop("hierarchical rates", None)
    return variants, notes
