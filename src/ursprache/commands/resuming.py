"""Commands that are made of many independent jobs, and that resume when they are repeated."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ursprache.commands.interface import record
from ursprache.commands.load import load
from ursprache.commands.session import Kept, Session, open_session
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.files import NEW_FOLDER, RESULTS
from ursprache.core.parsing import Options, flag
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.formats.dataset import Dataset
from ursprache.runs.folder import REPORT, read_summary
from ursprache.runs.journal import JOURNAL, Journal, digest, fingerprint

Item = TypeVar("Item")
Row = dict[str, Any]


def identity_of(options: Options, study: Study, ignored: Collection[str]) -> dict[str, Any]:
    """Return all that the jobs depend on. The data counts by its content, wherever its files lie."""
    left_out = {*vars(options.only(DataOptions)), *ignored}
    given = record("", options)["options"]
    return {flag(name): value for name, value in given.items() if name not in left_out} | fingerprint(study)


def key_of(identity: Mapping[str, Any]) -> str:
    """Return a digest that only a run with the same results has."""
    return digest([__version__, sorted(identity.items())])


def run_once(kind: type[Kept], options: Any, key: str, work: Callable[[Session], Kept]) -> Kept:
    """Do the work and save its result, unless the folder already holds a result whose summary has this ``key``."""
    if options.out == str(NEW_FOLDER):
        # The same command finds this folder again.
        options = replace(options, out=RESULTS / f"{kind.kind}-{key[:10]}")
    out = None if options.out is None else Path(options.out).expanduser()
    if out and not options.overwrite and read_summary(out).get("key") == key:
        finished: Kept = load(out)
        if options.report and not (out / REPORT).exists():
            finished.write_report(out / REPORT)
        Journal(out / JOURNAL).remove()
        return finished
    with open_session(kind, options) as session:
        return session.keep(work(session))


def run_jobs(
    session: Session,
    identity: Mapping[str, Any],
    task: str,
    job: Callable[[Item], Row],
    items: Mapping[str, Item],
) -> dict[str, Row]:
    """Run the jobs that the folder does not hold yet. Each gives a ``status``, and one that fails a ``reason``."""
    journal = session.resume(identity)
    outcomes = journal.run(session.workers, task, partial(_attempt, job), items)
    faults = [outcome["reason"] for outcome in outcomes.values() if outcome["status"] == "failed"]
    if faults and len(faults) == len(items):
        # What stops every job is a fault of the options, and the mended command must find the folder free.
        journal.remove()
        raise UrspracheError(faults[0])
    return outcomes


def unreadable_row(dataset: Dataset, key: str) -> Row:
    """Return the row of a trait that the selection passed over."""
    row = {"trait": key, "name": dataset.columns[key].name, "status": "failed"}
    try:
        dataset.trait(key)
    except UrspracheError as error:
        row["reason"] = str(error)
    return row


def _attempt(job: Callable[[Item], Row], item: Item) -> Row:
    try:
        return job(item)
    except (OSError, CancelledError):
        # These are no fault of the traits, and the job must run again.
        raise
    except UrspracheError as error:
        return {"status": "failed", "reason": str(error)}
    except Exception as error:
        return {"status": "failed", "reason": f"{type(error).__name__}: {error}"}
