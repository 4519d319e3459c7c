"""A store of finished jobs, from which an interrupted command resumes.

Each job is one file, which appears whole or not at all. It holds JSON, and nothing that could run.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ursprache.core.errors import UrspracheError
from ursprache.core.files import atomic_file
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.runs.destination import writing_to
from ursprache.runs.folder import json_writer, read_record
from ursprache.runs.workers import Workers

Item = TypeVar("Item")

JOURNAL = "finished-jobs"
_PREFIX = "ursprache-"
"""Of every file of a journal. Whatever else lies in its folder is left alone."""
_IDENTITY = f"{_PREFIX}settings.json"


@dataclass(frozen=True)
class Journal:
    """The outcomes of jobs, by name. Without a folder, nothing is kept.

    An outcome is a dict that JSON can hold, and is not empty. Tuples come back as lists, and keys as texts.
    """

    folder: Path | None = None

    @staticmethod
    def open(out: Path, identity: Mapping[str, Any], overwrite: bool = False) -> "Journal":
        """Start or resume the journal in the results folder ``out``.

        Args:
            out: The folder of the command's results.
            identity: All that the outcomes depend on, as plain values. A refusal names the keys that differ.
            overwrite: Start afresh, instead of refusing, if the jobs there have another identity.
        """
        journal = Journal(folder := out / JOURNAL)
        wanted = json.loads(json.dumps({"version of Ursprache": __version__, **identity}))
        stored = read_record(folder / _IDENTITY)
        if stored != wanted:
            if journal.has_jobs and not overwrite:
                differing = [key for key in wanted | stored if wanted.get(key) != stored.get(key)]
                raise UrspracheError(
                    f"{out} holds the jobs of a run that differs in: {', '.join(differing)}. To resume it, "
                    "repeat its command. Else give another --out, or --overwrite to start afresh."
                )
            journal.remove()
            with writing_to(folder), atomic_file(folder / _IDENTITY) as scratch:
                json_writer(wanted)(scratch)
        return journal

    @property
    def has_jobs(self) -> bool:
        """Whether any job is stored."""
        return self.folder is not None and any(self.folder.glob(f"{_PREFIX}job-*"))

    def file(self, name: str, suffix: str = ".json") -> Path | None:
        """Return the file for a job's outcome."""
        return self.folder and self.folder / f"{_PREFIX}job-{digest(name)[:24]}{suffix}"

    def put(self, name: str, outcome: Mapping[str, Any]) -> dict[str, Any]:
        """Store a job's outcome, and return it just as a resumed run would read it."""
        text = json.dumps(dict(outcome), default=lambda number: number.item())
        if (path := self.file(name)) is not None:
            consolation = "The earlier jobs are safe, and the same command resumes from them."
            with writing_to(path.parent, consolation), atomic_file(path) as scratch:
                scratch.write_text(text, encoding="utf-8")
        return dict(json.loads(text))

    def run(
        self, workers: Workers, task: str, job: Callable[[Item], Mapping[str, Any]], items: Mapping[str, Item]
    ) -> dict[str, dict[str, Any]]:
        """Return ``job(item)`` for each named item. Run those not yet stored, and store each as it ends."""
        files = {name: self.file(name) for name in items}
        outcomes = {name: stored for name, file in files.items() if file and (stored := read_record(file))}
        names = [name for name in items if name not in outcomes]
        if outcomes:
            logging.getLogger("ursprache").warning(
                f"Resuming: {len(outcomes):,} of {len(items):,} jobs are done."
            )
        for number, outcome in workers.each(task, job, [items[name] for name in names], done=len(outcomes)):
            outcomes[names[number]] = self.put(names[number], outcome)
        return {name: outcomes[name] for name in items}

    def remove(self) -> None:
        """Delete the journal, once the results that it led to are written."""
        if self.folder is not None:
            for path in [*self.folder.glob(f"{_PREFIX}*"), *self.folder.glob(f".partial-*-{_PREFIX}*")]:
                path.unlink()
            with suppress(OSError):
                self.folder.rmdir()


def fingerprint(study: Study) -> dict[str, str]:
    """Return a digest of a study's values, of its languages and of its trees, as part of an identity."""
    languages, trees = study.languages, study.trees
    places = [languages.latitude, languages.longitude, languages.years_ago]
    nodes = [(forest.parent, forest.time, forest.rate, forest.language) for forest in trees.forests]
    return {
        "the values": digest(
            [
                [(t.id, t.name, t.states, t.allowed) for t in study.traits],
                dict(study.present),
                [(t.weights, t.are_probabilities) for t in study.traits],
                [(c.values, c.levels) for c in study.covariates.values()],
            ]
        ),
        "the languages": digest([languages.label, languages.family, languages.lineage, places]),
        "the trees": digest([trees.names, trees.dated, nodes]),
    }


def digest(value: object) -> str:
    """Return the SHA-256 of plain values and arrays."""
    text = json.dumps(value, default=lambda array: hashlib.sha256(array.tobytes()).hexdigest())
    return hashlib.sha256(text.encode()).hexdigest()
