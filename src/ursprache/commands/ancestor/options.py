"""The options of ``ancestor``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ursprache.commands.interface import Run

if TYPE_CHECKING:
    Name: TypeAlias = str | Sequence[str]
else:
    Name = str


class AncestorCommand:
    """Reconstruct ancestors by name, and test each of their states against the others.

    Example: ursprache ancestor results/word-order Germanic Oceanic Irish,Welsh

    Attributes:
        run: The folder of a fitted run, or in Python its result.
        names: Families, Glottolog clades, or languages joined by commas for their latest common ancestor.
    """

    def __init__(self, run: Run, *names: Name) -> None:
        self.run, self.names = run, names

    def show(self, table: Any) -> None:
        """Print what the command returned."""
        from ursprache.commands.ancestor.document import describe
        from ursprache.commands.load import open_fit
        from ursprache.report.terminal import show

        show(describe(table, open_fit(self.run)))
