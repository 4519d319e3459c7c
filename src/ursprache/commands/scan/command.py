"""Fitting every trait of a dataset, or testing many pairs."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ursprache.analysis.pairs.discoveries import q_values
from ursprache.commands.interface import command, record
from ursprache.commands.resuming import Row, identity_of, key_of, run_jobs, run_once, unreadable_row
from ursprache.commands.scan.jobs import (
    EVIDENCE_COLUMNS,
    PAIR_COLUMNS,
    TRAIT_COLUMNS,
    describe_pair,
    describe_trait,
    run_job,
)
from ursprache.commands.scan.options import DEFAULT_FDR, ScanCommand
from ursprache.commands.scan.result import Scan
from ursprache.commands.session import Session
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.core.words import counted
from ursprache.formats.tables.pair_lists import read_pairs
from ursprache.runs.journal import digest
from ursprache.study.covariates import with_covariates
from ursprache.study.prepare import attach_trees, load_dataset, select


@command(ScanCommand)
def scan(options: ScanCommand) -> Scan:
    plan = _plan(options)
    return run_once(Scan, options, key_of(plan.identity), plan.run)


@dataclass(frozen=True, eq=False)
class Plan:
    """A scan whose data and trees are ready.

    Attributes:
        rows: What is known of each trait or pair before it is fitted. One with a ``status`` will not be.
        fdr: The false discovery rate, if the rows are pairs.
    """

    options: ScanCommand
    study: Study
    rows: list[Row]
    fdr: float | None

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that the results depend on."""
        jobs = {"--fdr": self.fdr, "the jobs": digest([_traits_of(row) for row in self.rows])}
        return identity_of(self.options, self.study, ("pairs", "all_pairs")) | jobs

    def run(self, session: Session) -> Scan:
        """Fit the rows that have no status yet."""
        number = {trait.id: k for k, trait in enumerate(self.study.traits)}
        model = self.options.only(ModelOptions).plain_unless_asked()
        jobs = {
            str(place): tuple(number[trait] for trait in _traits_of(row))
            for place, row in enumerate(self.rows)
            if "status" not in row
        }
        task = f"Fitting {counted(len(jobs), 'trait' if self.fdr is None else 'pair')}"
        job = partial(run_job, replace(self.study, fates=()), model, self.options.only(RunOptions))
        outcomes = run_jobs(session, self.identity, task, job, jobs)
        rows = [row | outcomes.get(str(place), {}) for place, row in enumerate(self.rows)]
        rows = rows if self.fdr is None else _mark_discoveries(rows, self.fdr)
        return Scan(self.summarise(rows), self.study.fate_table())

    def summarise(self, rows: list[Row]) -> dict[str, Any]:
        """Return what ``summary.json`` holds."""
        from ursprache.report.sections.methods import describe_trees, source_name, study_citations

        study, evidence = self.study, EVIDENCE_COLUMNS if self.options.evidence else ()
        columns = (*TRAIT_COLUMNS, *evidence) if self.fdr is None else PAIR_COLUMNS
        return {
            "scanned": "traits" if self.fdr is None else "pairs",
            "source": source_name(study),
            "fdr": self.fdr,
            "dated": bool(study.trees.dated),
            "trees": {"count": len(study.trees), "description": describe_trees(study)},
            "meanings": {trait.id: dict(trait.meanings) for trait in study.traits if trait.meanings},
            "notes": list(study.notes),
            "rows": [{column: _plain(row.get(column)) for column in columns} for row in rows],
            "citations": [citation._asdict() for citation in study_citations(study)],
            "hashes": dict(study.hashes),
            "settings": record("scan", self.options),
            "key": key_of(self.identity),
            "version": __version__,
        }


def _plan(options: ScanCommand) -> Plan:
    """Prepare the data and the trees once, and list the rows."""
    data, dataset, is_paired = options.only(DataOptions), load_dataset(options), options.is_paired
    listed, notes = ([], []) if options.pairs is None else read_pairs(options.pairs, dataset)
    if listed:
        named = {trait for pair in listed for trait in pair}
        data = replace(data, trait=tuple(trait for trait in dataset.columns if trait in named))
    study = attach_trees(select(dataset, data, every_trait=True), data, options.seed)
    study = with_covariates(replace(study, notes=(*study.notes, *notes)), dataset, options.covariates)

    described = {trait.id: describe_trait(trait) for trait in study.traits}
    if not data.trait:
        described = {key: described.get(key) or unreadable_row(dataset, key) for key in dataset.trait_ids}
    rows = list(described.values())
    if is_paired:
        coded = {trait.id: trait.has_value for trait in study.traits}
        rows = [
            describe_pair(described[a], described[b], int(np.sum(coded.get(a, False) & coded.get(b, False))))
            for a, b in listed or itertools.combinations(described, 2)
        ]
    if not rows:
        raise UrspracheError(
            f"There is {counted(len(described), 'trait')} to scan, and {2 if is_paired else 1} or more are needed."
        )
    return Plan(options, study, rows, (options.fdr or DEFAULT_FDR) if is_paired else None)


def _mark_discoveries(rows: list[Row], fdr: float) -> list[Row]:
    """Count every pair that was fitted as a test, but credit only sound ones with their Bayes factor."""
    tested = [row for row in rows if "verdict" in row]
    is_sound = [row["status"] == "ok" and row["verdict"] == "correlated" for row in tested]
    factors = np.where(is_sound, [row["log_bayes_factor"] for row in tested], -np.inf)
    for row, q_value in zip(tested, q_values(factors).tolist(), strict=True):
        row |= {"q_value": q_value, "discovery": q_value <= fdr}
    return rows


def _traits_of(row: Row) -> list[str]:
    return [row[column] for column in ("trait", "trait_a", "trait_b") if column in row]


def _plain(value: Any) -> Any:
    """Return a cell as JSON holds it, so that a scan is the same before it is saved and after."""
    return (float(value) if math.isfinite(value) else None) if isinstance(value, float) else value
