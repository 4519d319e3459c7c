"""The options of ``report``."""

from dataclasses import field
from pathlib import Path

from ursprache.commands.interface import Run
from ursprache.core.parsing import Location, Options

FIGURE_FOLDER = "figures"


class ReportCommand(Options):
    """Draw the report of a stored result again, without sampling.

    Example: ursprache report runs/word-order --figures pdf

    Attributes:
        run: A folder that any command wrote, or in Python a result.
        out: An HTML file or a folder to write to. By default, the run's own report.html is replaced.
        figures: Also write each figure of a fit as svg, pdf or png, to the folder figures beside the report.
        overwrite: Replace the file that --out names, and earlier figures.
    """

    run: Run = field(kw_only=False)
    out: Location | None = None
    figures: str | None = None
    overwrite: bool = False

    def show(self, page: Path) -> None:
        """Say where the command wrote."""
        print(f"Written to {page}" + (f" and {page.parent / FIGURE_FOLDER}" if self.figures else ""))
