"""One run of a command: its folder, its workers, and the jobs from which it resumes."""

import logging
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ursprache.commands.outcome import Outcome, store
from ursprache.core.errors import UrspracheError
from ursprache.core.parsing import INPUT_OPTIONS
from ursprache.runs.destination import SAMPLED, Destination, claim
from ursprache.runs.journal import Journal
from ursprache.runs.workers import Workers, open_workers

Kept = TypeVar("Kept", bound=Outcome)

_FILE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".nex", ".nwk", ".html")


@dataclass
class Session:
    """What a running command holds. Without ``out`` it has no destination, and writes nothing."""

    options: Any
    destination: Destination | None
    resources: ExitStack
    journal: Journal = Journal()  # noqa: RUF009

    @cached_property
    def workers(self) -> Workers:
        """The workers that the options ask for, opened at first use."""
        options = self.options
        return self.resources.enter_context(
            open_workers(options.workers, options.scheduler, options.executor)
        )

    def resume(self, identity: Mapping[str, Any]) -> Journal:
        """Open the journal of finished jobs. ``identity`` is all that their outcomes depend on."""
        if self.destination is not None:
            self.journal = Journal.open(self.destination.folder, identity, self.destination.overwrite)
        return self.journal

    def keep(self, result: Kept) -> Kept:
        """Save the result if there is a folder for it. If that fails, try to save it elsewhere."""
        result.inputs = inputs_of(self.options)
        if self.destination is not None:
            try:
                store(result, self.destination, report=getattr(self.options, "report", False))
            except UrspracheError as error:
                if result.folder is None and result.kind in SAMPLED:
                    raise UrspracheError(f"{error} {_rescue(result)}") from error
                raise
            self.journal.remove()
        return result


@contextmanager
def open_session(kind: type[Outcome], options: Any) -> Iterator[Session]:
    """Claim the folder that the options name, and refuse now whatever would stop the result from being saved."""
    with ExitStack() as resources:
        destination = None
        if options.out is not None:
            out = Path(options.out).expanduser()
            if out.suffix.lower() in _FILE_SUFFIXES and not out.is_dir():
                raise UrspracheError(f"--out names a folder for several files, so leave off {out.suffix}.")
            destination = resources.enter_context(
                claim(out, kind.kind, options.overwrite, inputs_of(options))
            )
            destination.check(kind.patterns)
        session = Session(options, destination, resources)
        try:
            yield session
        finally:
            if destination is not None and session.journal.has_jobs:
                logging.getLogger("ursprache").warning(
                    "The finished jobs are kept. To resume, repeat the command with --out %s",
                    shlex.quote(str(destination.folder)),
                )


def inputs_of(options: object) -> list[Path]:
    """Return the files and folders that the options name to be read."""
    values = [getattr(options, name, None) for name in INPUT_OPTIONS]
    items = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
    return [Path(item).expanduser().absolute() for item in items if isinstance(item, str)]


def _rescue(result: Outcome) -> str:
    """Save to a new folder beside the other results, or else to a temporary one, and say what came of it."""
    with suppress(UrspracheError):
        return f"The result is kept in {result.save(report=False)} instead."
    with suppress(UrspracheError, OSError):
        folder = Path(tempfile.mkdtemp(prefix=f"ursprache-{result.kind}-"))
        try:
            return f"The result is kept in {result.save(folder, report=False)} instead."
        except UrspracheError:
            folder.rmdir()
    return "It could not be kept anywhere else."
