"""Drawing the report of a stored result again."""

import os
from pathlib import Path
from typing import Protocol

from ursprache.commands.fit.result import Result
from ursprache.commands.load import load
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.files import check_free
from ursprache.runs.folder import REPORT, Location

FIGURE_FOLDER = "figures"


class Reportable(Protocol):
    """The result of any command that has a report."""

    folder: Path | None

    def write_report(self, path: Path) -> None:
        """Write the report."""


def report(
    run: Location | Reportable,
    *,
    out: Location | None = None,
    figures: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Draw a result's report without sampling again, and return its path.

    Args:
        run: A result, or the folder that holds one.
        out: An HTML file, or a folder for ``report.html``. By default the run's own report is replaced.
        figures: Also write each figure of a fit as ``svg``, ``pdf`` or ``png``, to ``figures`` beside the report.
        overwrite: Replace the file that ``out`` names, and earlier figures.
    """
    from ursprache.report.drawing import FORMATS, save_figure

    kind = None if figures is None else choose(figures, FORMATS, "format for --figures")
    result: Reportable = load(run) if isinstance(run, str | os.PathLike) else run
    place = result.folder if out is None else Path(out).expanduser()
    if place is None:
        raise UrspracheError("This result has not been saved, so say where its report goes with out=.")
    is_file = place.suffix.lower() in (".html", ".htm") and not place.is_dir()
    if place.suffix.lower().lstrip(".") in FORMATS and not place.is_dir():
        raise UrspracheError("The report is an HTML page. Print it from a browser, or use --figures.")
    page = place if is_file else place / REPORT
    check_free(page.parent, overwrite or out is None, (page.name,))

    if kind is not None:
        if not isinstance(result, Result):
            raise UrspracheError("--figures takes the result of fit.")
        files = {name: f"{name}.{kind}" for name in result.figure_names}
        check_free(page.parent / FIGURE_FOLDER, overwrite, tuple(files.values()))
        for name, file in files.items():
            save_figure(result.figure(name), page.parent / FIGURE_FOLDER / file)
    result.write_report(page)
    return page
