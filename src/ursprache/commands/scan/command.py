"""Fitting every trait of a dataset, or testing many pairs."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ursprache.analysis.pairs.discoveries import q_values
from ursprache.commands.interface import command, record
from ursprache.commands.load import load
from ursprache.commands.scan.jobs import (
    EVIDENCE_COLUMNS,
    PAIR_COLUMNS,
    TRAIT_COLUMNS,
    Row,
    describe_pair,
    describe_trait,
    run_job,
)
from ursprache.commands.scan.options import DEFAULT_FDR, ScanCommand
from ursprache.commands.scan.result import Scan
from ursprache.commands.session import open_session
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.files import NEW_FOLDER, RESULTS
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.parsing import flag
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.core.words import counted
from ursprache.formats.dataset import Dataset
from ursprache.formats.tables.pair_lists import read_pairs
from ursprache.runs.folder import REPORT, read_summary
from ursprache.runs.journal import JOURNAL, Journal, digest, fingerprint
from ursprache.runs.workers import Workers
from ursprache.study.prepare import attach_trees, load_dataset, select


@command(ScanCommand)
def scan(options: ScanCommand) -> Scan:
    plan = _plan(options)
    if options.out == str(NEW_FOLDER):
        # The same command finds this folder again.
        options = replace(options, out=RESULTS / f"scan-{plan.key[:10]}")
    out = None if options.out is None else Path(options.out).expanduser()
    if out and not options.overwrite and read_summary(out).get("key") == plan.key:
        finished: Scan = load(out)
        if options.report and not (out / REPORT).exists():
            finished.write_report(out / REPORT)
        Journal(out / JOURNAL).remove()
        return finished
    with open_session(Scan, options) as session:
        rows = plan.fill_rows(session.resume(plan.identity), session.workers)
        return session.keep(Scan(plan.summarise(rows), plan.study.fate_table()))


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
        """All that the results depend on. The data counts by its content, wherever its files lie."""
        of_data = {*vars(self.options.only(DataOptions)), "pairs", "all_pairs"}
        given = record("scan", self.options)["options"] | {"fdr": self.fdr}
        flags = {flag(name): value for name, value in given.items() if name not in of_data}
        return flags | fingerprint(self.study) | {"the jobs": digest([_traits_of(row) for row in self.rows])}

    @property
    def key(self) -> str:
        """A digest that only a scan with the same results has."""
        return digest([__version__, sorted(self.identity.items())])

    def fill_rows(self, journal: Journal, workers: Workers) -> list[Row]:
        """Run the jobs that the journal does not hold yet."""
        number = {trait.id: k for k, trait in enumerate(self.study.traits)}
        model = self.options.only(ModelOptions).plain_unless_asked()
        jobs = {
            str(place): tuple(number[trait] for trait in _traits_of(row))
            for place, row in enumerate(self.rows)
            if "status" not in row
        }
        task = f"Fitting {counted(len(jobs), 'trait' if self.fdr is None else 'pair')}"
        job = partial(run_job, replace(self.study, fates=()), model, self.options.only(RunOptions))
        outcomes = journal.run(workers, task, job, jobs)
        rows = [row | outcomes.get(str(place), {}) for place, row in enumerate(self.rows)]
        faults = [outcome["reason"] for outcome in outcomes.values() if outcome["status"] == "failed"]
        if faults and len(faults) == len(jobs):
            # What stops every job is a fault of the options, and the mended command must find the folder free.
            journal.remove()
            raise UrspracheError(faults[0])
        return rows if self.fdr is None else _mark_discoveries(rows, self.fdr)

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
            "key": self.key,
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
    study = replace(study, notes=(*study.notes, *notes))

    described = {trait.id: describe_trait(trait) for trait in study.traits}
    if not data.trait:
        described = {key: described.get(key) or _unreadable(dataset, key) for key in dataset.trait_ids}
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


def _unreadable(dataset: Dataset, key: str) -> Row:
    """Return the row of a trait that the selection passed over."""
    row = {"trait": key, "name": dataset.columns[key].name, "status": "failed"}
    try:
        dataset.trait(key)
    except UrspracheError as error:
        row["reason"] = str(error)
    return row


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
