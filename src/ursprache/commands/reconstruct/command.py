"""Reconstructing every trait of some named ancestors."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal, Protocol, cast, overload

import numpy as np
import pandas as pd

from ursprache.analysis.past.reconstruction import Reconstructor
from ursprache.commands.fit.dry_run import DryRun, rehearse
from ursprache.commands.interface import Keywords, command, record
from ursprache.commands.reconstruct.ancestors import Ancestor, find_ancestors
from ursprache.commands.reconstruct.comparison import Claim, compare_claims, read_claims
from ursprache.commands.reconstruct.options import ReconstructCommand
from ursprache.commands.reconstruct.result import Profiles
from ursprache.commands.reconstruct.tables import ancestor_table, branch_table, change_table, trait_table
from ursprache.commands.resuming import Row, identity_of, key_of, run_jobs, run_once, unreadable_row
from ursprache.commands.session import Session, open_session
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.version import __version__
from ursprache.core.words import counted, fold, listing
from ursprache.formats.tables.roles import REMARKS
from ursprache.runs.journal import digest
from ursprache.study.prepare import attach_trees, load_dataset, select

MODEL = "a tendency made of descent, area and each language's own variation"
_NUMBER = re.compile(r"[-−+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?")


class _Reconstruct(Protocol[Keywords]):
    @overload
    def __call__(self, *names: Any, dry_run: Literal[True], **options: Any) -> DryRun: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *arguments: Keywords.args, **keywords: Keywords.kwargs) -> Profiles: ...
    @overload
    def __call__(self, name: Any, other: Any, /, *names: Any, **options: Any) -> Profiles: ...


def _names_one_by_one(function: Callable[Keywords, Profiles | DryRun]) -> _Reconstruct[Keywords]:
    """Let a function whose first argument is a list of names also take them as separate arguments."""

    @functools.wraps(function)
    def public(*names: Any, **options: Any) -> Any:
        arguments: Any = (names,) if len(names) > 1 else names
        return function(*arguments, **options)

    names, *others = inspect.signature(function).parameters.values()
    names = names.replace(kind=names.VAR_POSITIONAL, default=names.empty)
    vars(public)["__signature__"] = inspect.Signature([names, *others])
    del public.__wrapped__
    return cast(_Reconstruct[Keywords], public)


@_names_one_by_one
@command(ReconstructCommand)
def reconstruct(options: ReconstructCommand) -> Profiles | DryRun:
    plan = _plan(options)
    if options.dry_run:
        with open_session(Profiles, options) as session:
            title = listing(ancestor.title for ancestor in plan.ancestors)
            return rehearse(replace(plan.study, notes=plan.outlook()), MODEL, session, title)
    return run_once(Profiles, options, plan.key, plan.run)


@dataclass(frozen=True, eq=False)
class Plan:
    """A reconstruction whose data, trees and ancestors are ready.

    Attributes:
        rows: What is known of each trait before it is fitted, by its ID. One with a ``status`` will not be.
        claims: The user's own reconstruction.
    """

    options: ReconstructCommand
    study: Study
    ancestors: list[Ancestor]
    rows: dict[str, Row]
    claims: list[Claim]

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """All that the jobs depend on."""
        ancestors = {"the ancestors": digest([(each.name, each.clade) for each in self.ancestors])}
        return identity_of(self.options, self.study, ("names", "compare")) | ancestors

    @property
    def key(self) -> str:
        """A digest that only a run with the same results has."""
        return key_of(self.identity | {"--compare": self.claims, "the rows": self.rows})

    def outlook(self) -> tuple[str, ...]:
        """Return the study's notes, and what would be reconstructed from what."""
        reasons = [f"Left out: {row['reason']}" for row in self.rows.values() if "status" in row]
        ancestors = [
            f"{each.title} has {counted(len(each.descendants), 'descendant')} here: {listing(each.branches)}."
            for each in self.ancestors
        ]
        count = f"{counted(len(self.rows) - len(reasons), 'trait')} would be reconstructed."
        return tuple(dict.fromkeys((*self.study.notes, *reasons[:12], *ancestors, count)))

    def run(self, session: Session) -> Profiles:
        """Fit the traits, and make the tables."""
        study, options = self.study, self.options
        reconstructor = Reconstructor(study, [ancestor.clade for ancestor in self.ancestors])
        traits = {trait.id: trait for trait in study.traits if "status" not in self.rows[trait.id]}
        job = functools.partial(reconstruct_trait, reconstructor, options.seed, options.draws)
        fits = run_jobs(
            session, self.identity, f"Reconstructing {counted(len(traits), 'trait')}", job, traits
        )
        fitted = [trait for trait in traits.values() if fits[trait.id]["status"] != "failed"]
        ancestors = ancestor_table(study, self.ancestors, fitted, fits)
        return Profiles(
            self._summarise(reconstructor, fits),
            {},
            ancestors=ancestors,
            traits=trait_table([row | fits.get(key, {}) for key, row in self.rows.items()]),
            branches=branch_table(self.ancestors, fitted),
            changes=change_table(self.ancestors, ancestors),
            comparison=compare_claims(self.claims, ancestors),
            languages=study.fate_table(),
        )

    def _summarise(self, reconstructor: Reconstructor, fits: dict[str, Row]) -> dict[str, Any]:
        from ursprache.report.sections.methods import describe_trees, source_name, study_citations

        study = self.study
        ancestors = {
            each.name: {
                "title": each.title,
                "age": float(age),
                "descendants": len(each.descendants),
                "branches": {name: len(rows) for name, rows in each.branches.items()},
                "parent": each.parent,
                "support": each.support,
            }
            for each, age in zip(self.ancestors, reconstructor.ages, strict=True)
        }
        return {
            "ancestors": ancestors,
            "source": source_name(study),
            "languages": int(np.any([trait.has_value for trait in study.traits], axis=0).sum()),
            "families": len(set(study.languages.family)),
            "dated": bool(study.trees.dated),
            "trees": {"count": len(study.trees), "description": describe_trees(study)},
            "model": reconstructor.model.methods(),
            "diagnostics": {"converged": all(fit["status"] == "ok" for fit in fits.values())},
            "track_record": _track_record(),
            "notes": list(study.notes),
            "citations": [citation._asdict() for citation in study_citations(study)],
            "hashes": dict(study.hashes),
            "settings": record("reconstruct", self.options),
            "key": self.key,
            "version": __version__,
        }


def reconstruct_trait(reconstructor: Reconstructor, seed: int, draws: int | None, trait: Trait) -> Row:
    """The job for one trait."""
    probabilities, anchors, parameters, converged = reconstructor(trait, seed, draws)
    if not np.isfinite(probabilities).all():
        raise UrspracheError(f"The fit of {trait.id} broke down.")
    return {
        "status": "ok" if converged else "not converged",
        "probabilities": probabilities.tolist(),
        "anchors": anchors,
        **parameters.shares,
    }


def _track_record() -> list[Row]:
    """Return how often answers of each confidence were right on known ancestors."""
    with (files("ursprache.analysis.past") / "track_record.csv").open(encoding="utf-8") as file:
        return cast(list[Row], pd.read_csv(file).to_dict("records"))


def _plan(options: ReconstructCommand) -> Plan:
    data, dataset = options.only(DataOptions), load_dataset(options)
    study = attach_trees(select(dataset, data, every_trait=True), data, options.seed)
    ancestors = find_ancestors(options.names, study, dataset)
    rows = {trait.id: _describe(trait) for trait in study.traits}
    if not data.trait:
        # An empty column is no trait of the dataset, but may have been meant as one.
        titled = (key for key in dataset.columns if key in rows or not _is_remark(key))
        every = {key: rows.get(key) or unreadable_row(dataset, key) for key in titled}
        rows = {key: row for key, row in every.items() if key in rows or "reason" in row}
    if all("status" in row for row in rows.values()):
        reasons = [row["reason"] for row in rows.values()]
        raise UrspracheError(" ".join([f"No trait of {dataset.name} can be reconstructed.", *reasons[:3]]))
    claims: list[Claim] = []
    if options.compare is not None:
        claims, notes = read_claims(options.compare, ancestors, study.traits, dataset)
        study = replace(study, notes=(*study.notes, *notes))
    return Plan(options, study, ancestors, rows, claims)


def _is_remark(key: str) -> bool:
    return fold(key) in REMARKS or re.fullmatch(r"column \d+", key) is not None


def _describe(trait: Trait) -> Row:
    """Count a trait's languages and states. If it cannot be fitted, also give a ``status`` and its ``reason``."""
    coded, states = int(trait.has_value.sum()), len(trait.states)
    row: Row = {"trait": trait.id, "name": trait.name, "languages": coded, "states": states}
    if states == 1:
        reason = f"{trait.id} is constant: every language with a value has “{trait.labels[0]}”."
        return row | {"status": "constant", "reason": reason, "languages": trait.coded}
    if not coded:
        return row | {
            "status": "no values",
            "reason": f"No language on the trees has a value for {trait.id}.",
        }
    # Codes are small whole numbers.
    are_codes = all(state.isdecimal() and int(state) <= max(9, states) for state in trait.states)
    is_measure = all(map(_NUMBER.fullmatch, trait.labels)) and (not are_codes or states > max(9, 0.6 * coded))
    has_fractions = is_measure and any(re.search("[.,]", state) for state in trait.states)
    is_free_text = np.count_nonzero(trait.counts) == coded > 4
    if is_free_text or (is_measure and states > (2 if has_fractions else 4)):
        kind = "numbers" if is_measure else "values"
        reason = (
            f"{trait.id} has {states} different {kind} for {coded} languages, so it is not categorical. "
            "Group them into a few classes, in the table or by --recode."
        )
        return row | {"status": "not categorical", "reason": reason}
    return row
