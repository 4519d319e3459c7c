"""``ursprache report``."""

from pathlib import Path

from ursprache.cli.shared import progress_bar


def report(
    run: Path, /, *, out: Path | None = None, figures: str | None = None, overwrite: bool = False
) -> None:
    """Draw the report of a stored result again, without sampling.

    Example: ursprache report runs/word-order --figures pdf

    Args:
        run: A folder that fit, correlate, scan or paper wrote.
        out: An HTML file or a folder to write to. By default, the run's own report.html is replaced.
        figures: Also write each figure of a fit as svg, pdf or png, to the folder figures beside the report.
        overwrite: Replace the file that --out names, and earlier figures.
    """
    from ursprache.commands.report.command import FIGURE_FOLDER
    from ursprache.commands.report.command import report as draw
    from ursprache.paper.replication import Replication
    from ursprache.runs.folder import read_summary

    with progress_bar():
        is_paper = read_summary(run.expanduser()).get("command") == "paper"
        page = draw(Replication.load(run) if is_paper else run, out=out, figures=figures, overwrite=overwrite)
    print(f"Written to {page}" + (f" and {page.parent / FIGURE_FOLDER}" if figures else ""))
