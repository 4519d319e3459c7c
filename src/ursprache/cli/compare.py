"""``ursprache compare``."""

from pathlib import Path

from ursprache.cli.shared import progress_bar


def compare(*runs: Path, out: Path | None = None, overwrite: bool = False) -> None:
    """Rank fitted models by evidence and by leave-one-out score.

    Example: ursprache compare runs/common runs/hierarchical

    Args:
        runs: Folders that fit or correlate wrote, all on the same languages and values.
        out: Also write the ranking, and each language's scores, to this folder.
        overwrite: Replace results that the folder already holds.
    """
    from ursprache.commands.compare.command import compare as run_compare
    from ursprache.commands.compare.document import describe_ranking
    from ursprache.commands.fit.terminal import show

    with progress_bar():
        blocks = list(describe_ranking(run_compare(*runs, out=out, overwrite=overwrite)))
    show(blocks if out is None else [*blocks, f"Written to {out}"])
