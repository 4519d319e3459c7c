"""``ursprache scan``."""

import sys
from contextlib import suppress
from pathlib import Path

from ursprache.cli.shared import DataFlags, ModelFlags, OutputFlags, RunFlags, keywords, progress_bar


def scan(
    *,
    pairs: Path | None = None,
    all_pairs: bool = False,
    fdr: float | None = None,
    data: DataFlags = None,
    model: ModelFlags = None,
    run: RunFlags = None,
    output: OutputFlags = None,
) -> None:
    """Rank all traits by stability, or test many pairs of traits.

    It takes every trait unless you name some with --trait. Unlike fit, it defaults to common rates and no
    contact. If it is interrupted, the same command resumes.

    Example: ursprache scan --data grambank

    Args:
        pairs: A file with two traits on each line. Each pair is tested as by correlate.
        all_pairs: Test every pair of the traits.
        fdr: The false discovery rate to allow among the pairs. By default 0.05.
    """
    from ursprache.commands.fit.terminal import show
    from ursprache.commands.scan.command import plan_scan
    from ursprache.commands.scan.terminal import describe_scan
    from ursprache.runs.journal import JOURNAL

    with progress_bar():
        plan = plan_scan(pairs, all_pairs, fdr, keywords(data, model, run, output))
        folder = plan.settings.output.out or plan.default_folder
        try:
            result = plan.run(folder)
        except (KeyboardInterrupt, OSError):
            if (folder / JOURNAL).exists():
                print(f"The finished jobs are kept in {folder}. The same command resumes.", file=sys.stderr)
            raise
        finally:
            if plan.settings.output.out is None:
                with suppress(OSError):
                    folder.rmdir()
                    folder.parent.rmdir()
    show([*describe_scan(result.summary), f"The results are in {folder}"])
