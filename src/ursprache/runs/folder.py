"""What a folder of results holds, and which of its files Ursprache wrote. docs/format.md describes it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from ursprache.core.files import write_csv

SUMMARY, REPORT, POSTERIOR, LANGUAGES = "summary.json", "report.html", "posterior.nc", "languages.csv"
ADDED = ".ursprache-files.json"
"""The SHA-256, by name, of the files that a dry run or ``report`` wrote. No summary lists those."""

Writer = Callable[[Path], object]

# Format 1 stored no kind. The first of these keys that a summary has tells it.
_FORMAT_1_KEYS = {
    "verdicts": "paper",
    "scanned": "scan",
    "log_bayes_factor": "correlate",
    "conclusions": "compare",
    "histories": "histories",
    "rates": "fit",
    "settings": "simulate",
}
# Nor did it list the figures that `report` added to a fit.
_FORMAT_1_FIGURES = "overview map flows lifetimes rates forecast families contact ancestors tree"


def read_summary(folder: Path) -> dict[str, Any]:
    """Return the summary of the result in a folder, with its ``kind`` and ``files``, or nothing if there is none."""
    summary = read_record(folder / SUMMARY)
    if not isinstance(summary.get("files"), list) or "version" not in summary:
        return {}
    if "kind" in summary:
        return summary
    kind = next((kind for key, kind in _FORMAT_1_KEYS.items() if key in summary), None)
    if kind == "fit":
        names = _FORMAT_1_FIGURES.split()
        summary["files"] += [f"figures/{name}.{suffix}" for name in names for suffix in ("svg", "pdf", "png")]
    return summary | {"kind": kind} if kind else {}


def infer_summary(folder: Path) -> dict[str, Any]:
    """Make up the summary that ``calibrate`` and ``trees`` did not write in format 1.

    It goes by the names of files. That is enough to open them, but no proof that Ursprache wrote them.
    """
    if (folder / "constants.json").is_file() and (folder / "correlations.csv").is_file():
        return {"kind": "calibrate", "files": ["constants.json"]}
    trees = sorted([*folder.glob("*.nwk"), *folder.glob("*.nex")])
    if trees and (folder / LANGUAGES).is_file():
        families = {file.stem: file.name for file in trees}
        return {"kind": "trees", "families": families, "notes": [], "files": list(families.values())}
    return {}


def read_record(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or nothing if the file is missing or damaged."""
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}


def result_files(folder: Path) -> set[str]:
    """Return the names of the files of the result in a folder."""
    summary = read_summary(folder)
    return _inside(folder, [SUMMARY, *summary["files"]]) if summary else set()


def added_files(folder: Path) -> set[str]:
    """Return the names of the files that a dry run or ``report`` wrote, and that nobody has changed since."""
    digests = read_record(folder / ADDED)
    return {name for name in _inside(folder, digests) if file_digest(folder / name) == digests[name]}


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def csv_writers(tables: Mapping[str, pd.DataFrame], prefix: str = "") -> dict[str, Writer]:
    """Return a writer for each table, by the name of its file."""
    return {f"{prefix}{stem}.csv": partial(write_csv, table) for stem, table in tables.items()}


def text_writer(lines: Callable[[], Iterable[str]]) -> Writer:
    """Return a writer of the lines that a function makes."""

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines())

    return write


def json_writer(record: Mapping[str, Any]) -> Writer:
    """Return a writer of JSON. A number that is infinite or undefined becomes null."""
    text = msgspec.json.encode(record, enc_hook=lambda number: number.item())
    return lambda path: path.write_bytes(msgspec.json.format(text, indent=1) + b"\n")


def _inside(folder: Path, names: Iterable[object]) -> set[str]:
    """Keep the names of files that exist and, with links followed, lie in the folder."""
    paths = {str(name): folder / str(name) for name in names}
    root = folder.resolve()
    return {name for name, path in paths.items() if path.is_file() and root in path.resolve().parents}
