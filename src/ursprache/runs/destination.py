"""Writing to a folder without harm to inputs, to the user's own files or to another run."""

import itertools
import os
import sys
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ursprache.core.errors import UrspracheError
from ursprache.core.files import NEW_FOLDER, RESULTS, atomic_folder
from ursprache.core.parsing import Location
from ursprache.runs.folder import (
    ADDED,
    LANGUAGES,
    POSTERIOR,
    REPORT,
    SUMMARY,
    Writer,
    added_files,
    file_digest,
    json_writer,
    read_summary,
    result_files,
)

SAMPLED = ("reconstruct", "fit", "correlate", "scan", "paper")
"""The kinds of result that take long to make. Only they may replace a result of another kind."""


@dataclass(frozen=True)
class Destination:
    """A folder that this run has claimed.

    Attributes:
        kind: Of the result that goes there.
        inputs: The files and folders that the run reads.
        earlier: The summary that the folder held when it was claimed. Only that result may be overwritten.
    """

    folder: Path
    kind: str
    overwrite: bool
    inputs: Sequence[Path]
    earlier: Mapping[str, Any]

    def check(self, patterns: Iterable[str]) -> set[str]:
        """Refuse a result whose files match these patterns if it would do harm. Return the files that it replaces."""
        folder = self.folder
        # The models within a correlation or a study have no summary of their own.
        stored = self.earlier.get("kind", "fit" if (folder / POSTERIOR).exists() else None)
        if read_summary(folder) != self.earlier:
            raise UrspracheError(f"Another run has written to {folder} in the meantime.")
        if stored not in (None, self.kind) and self.kind not in SAMPLED:
            raise UrspracheError(
                f"{folder} holds the result of {stored}. Give another --out, such as {folder / self.kind}."
            )
        replaced = result_files(folder) | added_files(folder)
        self._check_names([SUMMARY, REPORT, *patterns], replaced, replaced)
        # What a dry run wrote does not hold up the real one.
        if replaced - {LANGUAGES} and not self.overwrite:
            raise UrspracheError(
                f"{folder} already holds a result. Give another --out, or --overwrite to replace it."
            )
        return replaced

    def write(self, summary: Mapping[str, Any], files: Mapping[str, Writer]) -> None:
        """Write all files of a result or none, and remove what is left of the one that they replace."""
        files = {**files, SUMMARY: json_writer({"kind": self.kind, **summary, "files": [*files, REPORT]})}
        with atomic_folder(self.folder, last=SUMMARY) as scratch:
            _write_all(files, scratch)
            outdated = self.check(files) - files.keys()
        for name in {ADDED, *outdated}:
            (self.folder / name).unlink(missing_ok=True)
        for subfolder in {(self.folder / name).parent for name in outdated}:
            _remove_if_empty(subfolder)

    def add(self, files: Mapping[str, Writer]) -> None:
        """Write files that belong to no result of their own, and record that Ursprache wrote them."""
        added = added_files(self.folder)
        self._check_names(files, added | result_files(self.folder), ())
        with atomic_folder(self.folder, last=ADDED) as scratch:
            _write_all(files, scratch)
            digests = {name: file_digest(self.folder / name) for name in added}
            json_writer(digests | {name: file_digest(scratch / name) for name in files})(scratch / ADDED)

    def _check_names(
        self, patterns: Iterable[str], written: Collection[str], replaced: Iterable[str]
    ) -> None:
        taken = []
        for pattern in patterns:
            _check_parents(self.folder / pattern)
            taken += [path.relative_to(self.folder).as_posix() for path in self.folder.glob(pattern)]
        for name in [*taken, *replaced]:
            _check_not_input(self.folder / name, self.inputs, with_folders=name in written)
        if foreign := [name for name in taken if name not in written]:
            raise UrspracheError(
                f"{self.folder} already holds {foreign[0]}, which is no part of a result of Ursprache. Not even "
                "--overwrite replaces it. Move it, or give another --out."
            )


@contextmanager
def claim(out: Location, kind: str, overwrite: bool, inputs: Sequence[Path] = ()) -> Iterator[Destination]:
    """Make a folder, check that it can be written, and keep other runs out. If it stays empty, it goes again."""
    folder = Path(out).expanduser()
    _check_parents(folder / SUMMARY)
    with ExitStack() as cleanup:
        for path in reversed([folder, *folder.parents]):
            if not path.exists():
                cleanup.callback(_remove_if_empty, path)
        with writing_to(RESULTS if folder == NEW_FOLDER else folder):
            if folder == NEW_FOLDER:
                folder = _new_folder(kind)
                cleanup.callback(_remove_if_empty, folder)
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            _lock(folder, cleanup)
        yield Destination(folder, kind, overwrite, inputs, read_summary(folder))


def check_file(path: Path, overwrite: bool, inputs: Sequence[Path] = ()) -> None:
    """Refuse a single file that is an input or part of a result, or that exists unless ``overwrite``."""
    _check_parents(path)
    _check_not_input(path, inputs, with_folders=False)
    for folder in path.resolve().parents[:2]:
        if path.resolve().relative_to(folder).as_posix() in read_summary(folder).get("files", ()):
            raise UrspracheError(f"{path} is part of a finished result. Give another --out.")
    if path.is_dir():
        raise UrspracheError(f"{path} is a folder, but is named like a file. Give another --out.")
    if path.exists() and not overwrite:
        raise UrspracheError(f"{path} already exists. Give another --out, or --overwrite to replace it.")


@contextmanager
def writing_to(place: Path, consolation: str = "") -> Iterator[None]:
    """Turn a failure to write, as on a full disk, into a message."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write to {place}: {error.strerror or error}. {consolation}"
        raise UrspracheError(message.strip()) from error


def _check_parents(path: Path) -> None:
    if blocking := [parent for parent in path.parents if parent.exists() and not parent.is_dir()]:
        raise UrspracheError(f"Cannot write to {blocking[0]}: a file is in the way. Give another --out.")


def _check_not_input(path: Path, inputs: Sequence[Path], *, with_folders: bool) -> None:
    """Compare by the files' identity, which sees through links and other spellings of a path."""
    places = [path, path.parent] if with_folders else [path]
    if path.exists() and any(place.samefile(given) for place in places for given in inputs if given.exists()):
        raise UrspracheError(f"{path} is an input of this run, and is never replaced. Give another --out.")


def _write_all(files: Mapping[str, Writer], folder: Path) -> None:
    for name, write in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write(folder / name)


def _new_folder(kind: str) -> Path:
    """Make a folder that no other run has, named for the kind and the time."""
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in itertools.count(1):
        folder = RESULTS / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
            break
    return folder


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _lock(folder: Path, cleanup: ExitStack) -> None:
    """Hold a lock that ends with the process. Where there are no locks, ``write`` still checks again at the end."""
    if sys.platform == "win32":
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    cleanup.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UrspracheError(
            f"Another run is writing to {folder}. Wait for it, or give another --out."
        ) from None
    except OSError:
        return
    # Closing would not release it while a forked worker lives.
    cleanup.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
