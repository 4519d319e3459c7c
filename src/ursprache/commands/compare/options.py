"""The options of ``compare``."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from ursprache.commands.interface import Run
from ursprache.core.parsing import Location

if TYPE_CHECKING:
    Runs: TypeAlias = Run | Sequence[Run] | Mapping[str, Run]
else:
    Runs = Run


class CompareCommand:
    """Rank fitted models by evidence and by leave-one-out score.

    Example: ursprache compare runs/common runs/hierarchical

    Attributes:
        runs: Folders that fit or correlate wrote, all on the same languages and values. Python also takes
            results, a list, or a dict by name.
        out: Also write the ranking, and each language's scores, to this folder.
        overwrite: Replace the ranking that the folder already holds.
    """

    def __init__(self, *runs: Runs, out: Location | None = None, overwrite: bool = False) -> None:
        self.runs, self.out, self.overwrite = runs, out, overwrite
