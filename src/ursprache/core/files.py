"""Writing results so that no interruption and no other run destroys earlier ones."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

RESULTS = Path("ursprache-results")
NEW_FOLDER = RESULTS / "(new)"
"""As ``out``, it stands for a folder under ``RESULTS`` that the command names."""


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")
    try:
        yield scratch
        _flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path, last: str) -> Iterator[Path]:
    """Yield a scratch folder whose files all move into ``folder`` if the block ends well.

    Nothing in ``folder`` changes until every file is written. The file named ``last`` moves last, so that it
    marks a whole result.
    """
    folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / f".partial-{secrets.token_hex(4)}"
    scratch.mkdir()
    try:
        yield scratch
        files = sorted((path for path in scratch.rglob("*") if path.is_file()), key=lambda p: p.name == last)
        for path in files:
            _flush(path)
        for path in files:
            target = folder / path.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    """Write a table for spreadsheets. Text that they would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for position, kind in enumerate(safe.dtypes):
        if kind.kind not in "biuf":
            safe.isetitem(position, safe.iloc[:, position].map(_as_text).to_numpy())
    safe.to_csv(path, index=False, lineterminator="\n")


def read_csv(path: Path, text_columns: str = "") -> "pd.DataFrame":
    """Read what :func:`write_csv` wrote. The columns whose titles match ``text_columns`` stay text."""
    import pandas as pd

    kinds = {title: str for title in pd.read_csv(path, nrows=0) if re.fullmatch(text_columns, str(title))}
    table = pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
    return table.replace(r"^'(?=[-=+@\t\r])", "", regex=True)


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    # Signs alone, such as the states + and -, are no formula.
    return f"'{cell}" if is_formula and str(cell).strip("+-|") else cell


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
