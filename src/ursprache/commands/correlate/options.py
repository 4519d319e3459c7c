"""The options of ``correlate``."""

from ursprache.commands.fit.options import DryRunOptions


class CorrelateCommand(DryRunOptions):
    """Test whether two binary traits change together.

    Here rates are common to all families and there is no contact, unless you ask otherwise. With --sharing
    hierarchical it also says whether the dependence is universal or lineage-specific.

    Example: ursprache correlate --data wals --trait 83A --trait 85A --main-states 2

    Attributes:
        trait: The two traits, each by its ID, name or column.
    """
