"""The options of ``histories``."""

from dataclasses import field
from typing import Annotated

from ursprache.commands.interface import Run
from ursprache.core.options import FolderOptions, SeedOptions
from ursprache.core.parsing import number


class HistoriesCommand(FolderOptions, SeedOptions):
    """Draw whole histories of a fitted trait: which changes happened, where and when.

    Example: ursprache histories results/word-order --count 500

    Attributes:
        run: The folder of a fitted run, or in Python its result.
        count: How many histories (stochastic character maps) to draw.
        export: How many of them to write as trees for FigTree and phytools.
    """

    run: Run = field(kw_only=False)
    count: int = 1000
    export: Annotated[int, number(0)] = 100
