"""``ursprache paper``."""

import shlex
import sys

from ursprache.cli.shared import OutputFlags, keywords, progress_bar, results_folder


def paper(
    *,
    data: str = "uriel",
    quick: bool = False,
    num_trees: int | None = None,
    draws: int | None = None,
    sampler: str = "nuts",
    seed: int = 1,
    workers: int | None = None,
    scheduler: str | None = None,
    output: OutputFlags = None,
) -> None:
    """Rerun the study of Maurits & Griffiths (2014), and say which of its claims hold.

    An interrupted study resumes when it is given the same options and its folder as --out.

    Example: ursprache paper --data wals-2011 --out study

    Args:
        data: uriel, which is embedded; wals-2011, the paper's own edition; wals; or a CLDF folder of WALS.
        quick: A preview, with few trees, draws and trials.
        num_trees: Trees for each model. By default 100, or 10 with --quick.
        draws: Kept draws of each model. By default, enough to converge.
        sampler: For the main model: nuts, or metropolis, which follows the paper's protocol.
        seed: The same seed gives the same study, on any number of workers.
        workers: How many cores to use. By default, all.
        scheduler: The address of a Dask scheduler to send the work to.
    """
    from ursprache.commands.fit.terminal import show
    from ursprache.paper.study import paper as run_study
    from ursprache.paper.terminal import describe_replication

    with results_folder(output, "paper") as folder:
        try:
            with progress_bar():
                replication = run_study(
                    data=data,
                    quick=quick,
                    num_trees=num_trees,
                    draws=draws,
                    sampler=sampler,
                    seed=seed,
                    workers=workers,
                    scheduler=scheduler,
                    **keywords(output) | {"out": folder},
                )
        except KeyboardInterrupt:
            print(f"To resume, repeat the command with --out {shlex.quote(str(folder))}.", file=sys.stderr)
            raise
        show([*describe_replication(replication), f"Written to {folder}"])
