"""A folder of results: its tables, its summary, and whatever else a command stores."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ursprache.core.files import atomic_file, atomic_folder, check_free, write_csv

SUMMARY, REPORT, POSTERIOR = "summary.json", "report.html", "posterior.nc"

Writer = Callable[[Path], object]
Location = str | os.PathLike[str]


def check_folder(folder: Path | None, overwrite: bool, more: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, a folder that holds a result."""
    if folder is not None:
        check_free(folder, overwrite, (SUMMARY, POSTERIOR, REPORT, *more))


def csv_writers(tables: Mapping[str, pd.DataFrame], prefix: str = "") -> dict[str, Writer]:
    """Return a writer for each table, by the name of its file."""
    return {f"{prefix}{stem}.csv": _csv_writer(table) for stem, table in tables.items()}


def write_folder(
    folder: Path,
    summary: Mapping[str, Any],
    files: Mapping[str, Writer],
    report: Writer | None,
    overwrite: bool,
) -> None:
    """Write all files or none, and remove what is left of the result that they replace.

    The report comes last and by itself, so that the numbers are safe whatever happens to it.
    """
    check_folder(folder, overwrite, files)
    outdated = _listed_files(folder) - files.keys()
    text = json.dumps(_finite({**summary, "files": [*files, REPORT]}), indent=1, ensure_ascii=False)
    with atomic_folder(folder, last=SUMMARY) as scratch:
        for name, write in files.items():
            (scratch / name).parent.mkdir(exist_ok=True)
            write(scratch / name)
        (scratch / SUMMARY).write_text(text + "\n", encoding="utf-8")
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    if report is not None:
        with atomic_file(folder / REPORT) as scratch:
            report(scratch)


def read_summary(folder: Path) -> dict[str, Any]:
    """Return a folder's summary, or nothing if it has none that can be read."""
    return read_record(folder / SUMMARY)


def read_record(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or nothing if the file is missing or damaged."""
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}


def _listed_files(folder: Path) -> set[str]:
    names = map(str, read_summary(folder).get("files", ()))
    return {name for name in names if folder.resolve() in (folder / name).resolve().parents}


def _csv_writer(table: pd.DataFrame) -> Writer:
    return lambda path: write_csv(table, path)


def _finite(value: Any) -> Any:
    """Replace what JSON has no number for by null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
