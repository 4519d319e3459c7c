"""``ursprache fit``."""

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


def fit(
    *,
    data: DataFlags = None,
    model: ModelFlags = None,
    run: RunFlags = None,
    output: OutputFlags = None,
    sensitivity: bool = False,
    dry_run: bool = False,
) -> None:
    """Infer how one trait changes, and what each family's ancestor had.

    Example: ursprache fit --data grambank --trait GB020 --trees phlorest:gray_et_al2009

    Args:
        sensitivity: Refit with other trees, root priors and rate sharing, and say which conclusions hold.
        dry_run: Say what would happen to the input, and sample nothing.
    """
    from ursprache.commands.compare.document import describe_reviewed
    from ursprache.commands.fit.command import fit as run_fit
    from ursprache.commands.fit.terminal import describe_dry_run, show

    with results_folder(output, "fit") as folder, progress_bar():
        options: dict[str, Any] = keywords(data, model, run, output) | {"out": folder}
        if dry_run:
            plan = run_fit(dry_run=True, **options)
            blocks = list(describe_dry_run(plan.study, plan.model))
        else:
            result = run_fit(dry_run=False, sensitivity=sensitivity, **options)
            blocks = list(describe_reviewed(result, result.sensitivity))
    show([*blocks, f"Written to {folder}"])
