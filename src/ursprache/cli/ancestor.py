"""``ursprache ancestor``."""

from pathlib import Path


def ancestor(run: Path, /, *names: str) -> None:
    """Reconstruct ancestors by name, and test each of their states against the others.

    Example: ursprache ancestor results/word-order Germanic Oceanic Irish,Welsh

    Args:
        run: The folder of a fitted run.
        names: Families, Glottolog clades, or languages joined by commas for their latest common ancestor.
    """
    from ursprache.commands.ancestor.command import ancestor as run_ancestor
    from ursprache.commands.fit.terminal import describe_cautions, show
    from ursprache.commands.histories.document import describe_ancestors
    from ursprache.commands.stored import open_run

    result = open_run(run)
    show([*describe_cautions(result), *describe_ancestors(result, run_ancestor(result, *names))])
