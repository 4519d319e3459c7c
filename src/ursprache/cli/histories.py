"""``ursprache histories``."""

from pathlib import Path

from ursprache.cli.shared import progress_bar, results_folder
from ursprache.core.options import OutputOptions


def histories(
    run: Path,
    /,
    *,
    count: int = 1000,
    export: int = 100,
    seed: int = 1,
    out: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Draw whole histories of a fitted trait: which changes happened, where and when.

    Example: ursprache histories results/word-order --count 500

    Args:
        run: The folder of a fitted run.
        count: How many histories (stochastic character maps) to draw.
        export: How many of them to write as trees for FigTree and phytools.
        seed: The same seed gives the same histories.
        out: The folder for the results. By default, a new one under ursprache-results.
        overwrite: Replace results that the folder already holds.
    """
    from ursprache.commands.fit.terminal import describe_cautions, show
    from ursprache.commands.histories.command import histories as run_histories
    from ursprache.commands.histories.document import describe_histories
    from ursprache.commands.stored import open_run

    with results_folder(OutputOptions(out=out), "histories") as folder, progress_bar():
        result = open_run(run)
        found = run_histories(result, count=count, seed=seed, export=export, out=folder, overwrite=overwrite)
    show([*describe_cautions(result), *describe_histories(found), f"Written to {folder}"])
