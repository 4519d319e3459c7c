"""Opening stored results."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ursprache.analysis.findings import Findings
from ursprache.commands import COMMANDS
from ursprache.commands.fit.result import Result
from ursprache.commands.interface import Run
from ursprache.commands.outcome import KINDS
from ursprache.core.errors import UrspracheError
from ursprache.core.parsing import Location
from ursprache.core.words import listing
from ursprache.runs.folder import POSTERIOR, SUMMARY, infer_summary, read_summary


def load(run: Location) -> Any:
    """Open the folder that any command wrote, and return the kind of result that the command returns.

    Args:
        run: The folder. One fitted model also opens from its ``posterior.nc``, or from a folder that holds it.
    """
    path = Path(run).expanduser()
    summary = read_summary(path)
    if not summary and (path.is_file() or (path / POSTERIOR).is_file()):
        return Result.from_file(path if path.is_file() else path / POSTERIOR)
    summary = summary or infer_summary(path)
    if not summary:
        inside = sorted(
            {str(file.parent) for name in (SUMMARY, POSTERIOR) for file in path.glob(f"*/{name}")}
        )
        hint = f" These folders hold one: {listing(inside)}." if inside else ""
        raise UrspracheError(f"There is no fitted model or other finished result in {path}.{hint}")
    if summary["kind"] not in COMMANDS:
        raise UrspracheError(f"{path} was written by a later Ursprache. Upgrade to open it.")
    # Importing a command enters its result in KINDS.
    resolve_name(f"ursprache.{COMMANDS[summary['kind']]}")
    try:
        result = KINDS[summary["kind"]].read(path, summary)
    except (OSError, ValueError, KeyError) as error:
        raise UrspracheError(f"The result in {path} is incomplete or damaged: {error}") from error
    result.folder = path
    return result


def open_result(run: Run) -> Any:
    """Return a result as it is, or load it from its folder."""
    return load(run) if isinstance(run, str | os.PathLike) else run


def open_fit(run: Run) -> Findings:
    """Like :func:`open_result`, for commands that take one fitted model."""
    result = open_result(run)
    if isinstance(result, Findings):
        return result
    if names := {"correlate": ["independent", "dependent"], "paper": ["main"]}.get(result.kind):
        places = [f"result.{name}" if result.folder is None else str(result.folder / name) for name in names]
        raise UrspracheError(
            f"The result of {result.kind} holds several models. Choose {' or '.join(places)}."
        )
    raise UrspracheError(f"The result of {result.kind} holds no fitted model. Give one that fit wrote.")
