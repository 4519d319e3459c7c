"""Fitting every trait of a dataset, or testing many pairs."""

import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ursprache.analysis.findings import fate_table
from ursprache.analysis.pairs.discoveries import q_values
from ursprache.commands.scan.jobs import (
    EVIDENCE_COLUMNS,
    PAIR_COLUMNS,
    TRAIT_COLUMNS,
    Row,
    describe_pair,
    describe_trait,
    run_job,
)
from ursprache.commands.scan.result import TABLES, Scan
from ursprache.commands.settings import Settings
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.files import RESULTS
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.core.words import counted
from ursprache.formats.dataset import Dataset
from ursprache.formats.tables.pair_lists import Pairs, read_pairs
from ursprache.runs.folder import REPORT, check_folder, read_summary
from ursprache.runs.journal import Journal, digest, fingerprint
from ursprache.runs.workers import Workers
from ursprache.study.prepare import attach_trees, load_dataset, select

DEFAULT_FDR = 0.05


def scan(
    *, pairs: Pairs | None = None, all_pairs: bool = False, fdr: float | None = None, **options: Any
) -> Scan:
    """Fit every trait or those in ``trait``. With ``pairs`` or ``all_pairs``, test pairs of traits instead.

    The keywords are the options of ``ursprache scan``, and ``executor``, any ``concurrent.futures.Executor``.
    ``pairs`` is a file or a list of pairs. Files are written, and a run can be resumed, only if ``out`` is given.
    """
    plan = plan_scan(pairs, all_pairs, fdr, options)
    return plan.run(plan.settings.output.out)


@dataclass(frozen=True, eq=False)
class Plan:
    """A scan whose data and trees are ready.

    Attributes:
        record: The command and its options.
        rows: What is known of each trait or pair before it is fitted. One with a ``status`` will not be.
        fdr: The false discovery rate, if the rows are pairs.
    """

    settings: Settings
    record: Mapping[str, Any]
    study: Study
    rows: list[Row]
    fdr: float | None

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that the results depend on. The data counts by its content, wherever its files lie."""
        of_data = [field.name for field in fields(DataOptions)]
        options = self.settings.record("scan", fdr=self.fdr)["options"]
        flags = {
            f"--{name.replace('_', '-')}": value for name, value in options.items() if name not in of_data
        }
        return flags | fingerprint(self.study) | {"the jobs": digest([_traits_of(row) for row in self.rows])}

    @property
    def key(self) -> str:
        """A digest that only a scan with the same results has."""
        return digest([__version__, self.identity])

    @property
    def default_folder(self) -> Path:
        """A folder that the same command finds again."""
        return RESULTS / f"scan-{self.key[:10]}"

    def run(self, out: Path | None) -> Scan:
        """Run the jobs that ``out`` does not hold yet, and write the results there."""
        output = self.settings.output
        if out is not None and not output.overwrite and read_summary(out).get("key") == self.key:
            result, journal = Scan.load(out), Journal.open(out, self.identity)
            if output.report and not (out / REPORT).exists():
                result.write_report(out / REPORT)
        else:
            check_folder(out, output.overwrite, TABLES)
            with self.settings.workers() as workers:
                journal = Journal.open(out, self.identity, output.overwrite)
                rows = self._fill_rows(journal, workers)
            result = Scan(self._summarise(rows), fate_table(self.study))
            if out is not None:
                result.save(out, overwrite=True, report=output.report)
        journal.remove()
        return result

    def _fill_rows(self, journal: Journal, workers: Workers) -> list[Row]:
        number = {trait.id: k for k, trait in enumerate(self.study.traits)}
        model = self.settings.model.plain_unless_asked()
        jobs = {
            str(place): tuple(number[trait] for trait in _traits_of(row))
            for place, row in enumerate(self.rows)
            if "status" not in row
        }
        task = f"Fitting {counted(len(jobs), 'trait' if self.fdr is None else 'pair')}"
        job = partial(run_job, replace(self.study, fates=()), model, self.settings.run)
        outcomes = journal.run(workers, task, job, jobs)
        rows = [row | outcomes.get(str(place), {}) for place, row in enumerate(self.rows)]
        faults = [outcome["reason"] for outcome in outcomes.values() if outcome["status"] == "failed"]
        if faults and len(faults) == len(jobs):
            # What stops every job is a fault of the options, and the mended command must find the folder free.
            journal.remove()
            raise UrspracheError(faults[0])
        return rows if self.fdr is None else _mark_discoveries(rows, self.fdr)

    def _summarise(self, rows: list[Row]) -> dict[str, Any]:
        from ursprache.commands.fit.sections.methods import describe_trees, source_name, study_citations

        study, evidence = self.study, EVIDENCE_COLUMNS * self.settings.run.evidence
        columns = (*TRAIT_COLUMNS, *evidence) if self.fdr is None else PAIR_COLUMNS
        return {
            "scanned": "traits" if self.fdr is None else "pairs",
            "source": source_name(study),
            "fdr": self.fdr,
            "dated": bool(study.trees.dated),
            "trees": {"count": len(study.trees), "description": describe_trees(study)},
            "notes": list(study.notes),
            "rows": [{column: _plain(row.get(column)) for column in columns} for row in rows],
            "citations": [citation._asdict() for citation in study_citations(study)],
            "hashes": dict(study.hashes),
            "settings": self.record,
            "key": self.key,
            "version": __version__,
        }


def plan_scan(pairs: Pairs | None, all_pairs: bool, fdr: float | None, options: Mapping[str, Any]) -> Plan:
    """Check the options, prepare the data and the trees once, and list the rows."""
    settings, is_paired = Settings.parse(options), all_pairs or pairs is not None
    _check_options(settings, pairs is not None, all_pairs, fdr)
    data, dataset = settings.data, load_dataset(settings.data)
    listed, notes = ([], []) if pairs is None else read_pairs(pairs, dataset)
    if listed:
        named = {trait for pair in listed for trait in pair}
        data = replace(data, trait=tuple(trait for trait in dataset.columns if trait in named))
    study = attach_trees(select(dataset, data, every_trait=True), data, settings.run.seed)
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
            f"There is {counted(len(described), 'trait')} to scan, and {1 + is_paired} or more are needed."
        )
    source = os.fspath(pairs) if isinstance(pairs, str | os.PathLike) else "<DataFrame>"
    given = {"pairs": source if listed else None, "all_pairs": all_pairs or None, "fdr": fdr}
    record = settings.record("scan", **{name: value for name, value in given.items() if value is not None})
    return Plan(settings, record, study, rows, (fdr or DEFAULT_FDR) if is_paired else None)


def _check_options(settings: Settings, has_list: bool, all_pairs: bool, fdr: float | None) -> None:
    if has_list and (all_pairs or settings.data.trait):
        raise UrspracheError("--pairs names the traits itself, so it takes no --trait or --all-pairs.")
    if fdr is not None and not (has_list or all_pairs):
        raise UrspracheError("--fdr is for pairs. Add --pairs FILE or --all-pairs.")
    if fdr is not None and not 0 < fdr < 1:
        raise UrspracheError(f"--fdr must be a share between 0 and 1, such as 0.05, not {fdr}.")
    if settings.model.rates is not None:
        raise UrspracheError("scan infers each trait's rates, so it takes no --rates.")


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
