"""The options of ``simulate``."""

from dataclasses import field
from typing import Annotated

from ursprache.commands.interface import Run
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import FolderOptions, SeedOptions
from ursprache.core.parsing import UNSET, Shares, Table, flag, number

MOST_TRAITS = 10_000


class SimulateCommand(FolderOptions, SeedOptions, DataOptions):
    """Let synthetic traits evolve along trees, and write them with their true roots.

    Example: ursprache simulate --rates rates.csv --families Uralic,Turkic --count 10

    Attributes:
        run: The folder of a fitted run, or in Python its result. Each trait comes from another draw of its
            model, on its trees.
        rates: Instead of a run, a CSV file of rates, with a row for each source state and a column for each
            target. The options for data and trees then choose the languages.
        root: With --rates, the distribution of the roots: stationary, uniform, or shares such as
            SOV=0.7,SVO=0.3. By default stationary.
        count: How many traits.
    """

    run: Run | None = field(default=None, kw_only=False)
    rates: Table | None = None
    root: Shares = UNSET
    count: Annotated[int, number(1, MOST_TRAITS)] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.run is None) == (self.rates is None):
            raise UrspracheError(
                "Give either a stored run or --rates, a CSV file of rates, to simulate from."
            )
        given = "root" if self.root else next(iter(self.only(DataOptions).recorded()), None)
        if self.run is not None and given:
            raise UrspracheError(
                f"A run has its own model and trees, so it takes no {flag(given)}. To use its mean rates "
                "elsewhere, give its rate_matrix.csv as --rates."
            )
