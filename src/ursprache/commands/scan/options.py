"""The options of ``scan``."""

from typing import TYPE_CHECKING

from ursprache.commands.interface import SamplingOptions
from ursprache.core.errors import UrspracheError

if TYPE_CHECKING:
    from ursprache.formats.tables.pair_lists import Pairs
else:
    from pathlib import Path as Pairs

DEFAULT_FDR = 0.05


class ScanCommand(SamplingOptions):
    """Rank all traits by stability, or test many pairs of traits.

    Unlike fit, it defaults to common rates and no contact. If it is interrupted, the same command resumes.

    Example: ursprache scan --data grambank

    Attributes:
        trait: The traits to scan, by ID, name or column. By default all.
        pairs: A file with two traits on each line, or in Python a list of pairs. Each is tested as by correlate.
        all_pairs: Test every pair of the traits.
        fdr: The false discovery rate to allow among the pairs. By default 0.05.
    """

    pairs: Pairs | None = None
    all_pairs: bool = False
    fdr: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pairs is not None and (self.all_pairs or self.trait):
            raise UrspracheError("--pairs names the traits itself, so it takes no --trait or --all-pairs.")
        if self.fdr is not None and not self.is_paired:
            raise UrspracheError("--fdr is for pairs. Add --pairs FILE or --all-pairs.")
        if self.fdr is not None and not 0 < self.fdr < 1:
            raise UrspracheError(f"--fdr must be a share between 0 and 1, such as 0.05, not {self.fdr}.")
        if self.rates is not None:
            raise UrspracheError("scan infers each trait's rates, so it takes no --rates.")

    @property
    def is_paired(self) -> bool:
        """Whether the rows are pairs of traits."""
        return self.all_pairs or self.pairs is not None
