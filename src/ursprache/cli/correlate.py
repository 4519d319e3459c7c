"""``ursprache correlate``."""

from typing import Any

from ursprache.cli.shared import (
    DataFlags,
    ModelFlags,
    OutputFlags,
    RunFlags,
    keywords,
    progress_bar,
    results_folder,
)


def correlate(
    *,
    data: DataFlags = None,
    model: ModelFlags = None,
    run: RunFlags = None,
    output: OutputFlags = None,
    dry_run: bool = False,
) -> None:
    """Test whether two binary traits change together.

    Here rates are common to all families and there is no contact, unless you ask otherwise. With --sharing
    hierarchical it also says whether the dependence is universal or lineage-specific.

    Example: ursprache correlate --data wals --trait 83A --trait 85A --main-states 2

    Args:
        dry_run: Say what would happen to the input, and sample nothing.
    """
    from ursprache.commands.correlate.command import correlate as run_correlate
    from ursprache.commands.correlate.terminal import describe_correlation
    from ursprache.commands.fit.terminal import describe_dry_run, show

    with results_folder(output, "correlate") as folder, progress_bar():
        options: dict[str, Any] = keywords(data, model, run, output) | {"out": folder}
        if dry_run:
            plan = run_correlate(dry_run=True, **options)
            blocks = list(describe_dry_run(plan.study, plan.model))
        else:
            blocks = list(describe_correlation(run_correlate(dry_run=False, **options)))
    show([*blocks, f"Written to {folder}"])
