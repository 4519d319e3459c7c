"""What the results of all commands have in common: they show themselves, are saved, and open again."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pandas as pd

from ursprache.core.files import NEW_FOLDER, read_csv
from ursprache.core.parsing import Location
from ursprache.core.progress import report_progress
from ursprache.core.version import __version__
from ursprache.runs.destination import Destination, claim, writing_to
from ursprache.runs.folder import REPORT, Writer, csv_writers

if TYPE_CHECKING:
    from ursprache.report.blocks import Document

KINDS: "dict[str, type[Outcome]]" = {}
"""The class of each kind of result whose command has been imported."""

TEXT_COLUMNS = r"(trait|first|second)(_\d+)?|state|source|target|value|language|name|tip|family|branch|run"
"""The columns of stored tables in which a number is a name, such as the state ``0``."""


class Shown:
    """Something that says its findings in the terminal, in a notebook and on a page.

    Attributes:
        folder: Where it was last saved, or loaded from.
    """

    folder: Path | None = None

    def document(self) -> "Document":
        """Return what ``describe`` makes of this, in the ``document.py`` beside its class."""
        describe = import_module(f"{type(self).__module__.rpartition('.')[0]}.document").describe
        return describe(self)  # type: ignore[no-any-return]

    def show(self) -> None:
        """Print the findings in brief, and where they are."""
        from ursprache.report.terminal import show

        show(self.document())
        if self.folder is not None:
            print(f"\nWritten to {self.folder}")

    def write_report(self, path: Location) -> None:
        """Write the report, as one HTML file."""
        from ursprache.report.html import write_page

        report_progress("Drawing the report", 0, 1)
        write_page(self.document(), Path(path).expanduser())

    def _repr_html_(self) -> str:
        from ursprache.report.html import fragment

        return fragment(self.document())

    def __repr__(self) -> str:
        from ursprache.report.terminal import as_text

        return as_text(self.document())


class Outcome(Shown):
    """The result of a command. A subclass gives ``kind``, ``summary``, :meth:`files` and :meth:`read`.

    Attributes:
        kind: The name of the command, which ``summary.json`` stores.
        patterns: Match the files that a result of this kind may have, so that a clash is found before the work.
        inputs: The files and folders that it was made from. Saving never replaces them.
    """

    kind: ClassVar[str]
    patterns: ClassVar[Sequence[str]] = ()
    inputs: Sequence[Path] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        raise NotImplementedError

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        """Return a writer for each file but the summary and the report. Without ``report``, nothing is drawn."""
        raise NotImplementedError

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        """Restore a result from its folder."""
        raise NotImplementedError

    def save(self, out: Location | None = None, *, overwrite: bool = False, report: bool = True) -> Path:
        """Write the result and its report to a folder, by default a new one, and return that folder."""
        with claim(NEW_FOLDER if out is None else out, self.kind, overwrite, self.inputs) as destination:
            store(self, destination, report=report)
        return destination.folder


def store(result: Outcome, destination: Destination, *, report: bool) -> None:
    """Write a result. The report comes last and by itself, so that the numbers are safe whatever happens to it."""
    report_progress("Writing the results", 0, 1)
    folder = destination.folder
    summary = {key: value for key, value in result.summary.items() if key != "files"}
    with writing_to(folder):
        destination.write(summary | {"version": __version__}, result.files(report=report))
    result.folder = folder
    if report:
        with writing_to(
            folder / REPORT, f"The result itself is safe: `ursprache report` draws it from {folder}."
        ):
            result.write_report(folder / REPORT)


class Tabular(Outcome):
    """A result that is no more than its summary, some tables, and files for other programs.

    Attributes:
        stems: For each attribute that holds a table, the stem of its CSV file.
        text_columns: Matches the columns in which a number is a name.
        exports: A writer for each other file.
    """

    stems: ClassVar[Mapping[str, str]]
    text_columns: ClassVar[str] = TEXT_COLUMNS

    def __init__(
        self, summary: dict[str, Any], exports: Mapping[str, Writer], **tables: pd.DataFrame
    ) -> None:
        self.summary, self.exports = summary, exports
        vars(self).update(tables)

    def files(self, *, report: bool = True) -> dict[str, Writer]:
        return {
            **csv_writers({stem: getattr(self, name) for name, stem in self.stems.items()}),
            **self.exports,
        }

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        tables = {
            name: read_csv(folder / f"{stem}.csv", cls.text_columns) for name, stem in cls.stems.items()
        }
        others = [name for name in summary["files"] if not name.endswith((".csv", REPORT))]
        exports = {name: partial(shutil.copyfile, folder / name) for name in others if ".." not in name}
        return cls(summary, exports, **tables)
