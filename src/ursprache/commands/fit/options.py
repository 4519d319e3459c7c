"""The options of ``fit``."""

from ursprache.commands.interface import SamplingOptions


class DryRunOptions(SamplingOptions):
    """The options of a command that can be rehearsed.

    Attributes:
        dry_run: Say what would happen to the input, and sample nothing.
    """

    dry_run: bool = False


class FitCommand(DryRunOptions):
    """Infer how one trait changes, and what each family's ancestor had.

    Example: ursprache fit --data grambank --trait GB020 --trees phlorest:gray_et_al2009

    Attributes:
        sensitivity: Refit with other trees, root priors and rate sharing, and say which conclusions hold.
    """

    sensitivity: bool = False
