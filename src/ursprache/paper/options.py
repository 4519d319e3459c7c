"""The options of ``paper``."""

from typing import Annotated

from ursprache.commands.interface import ExecutorOptions
from ursprache.core.limits import MAX_TREES
from ursprache.core.options import SAMPLERS, OutputOptions, SeedOptions
from ursprache.core.parsing import Data, number, one_of


class PaperCommand(OutputOptions, ExecutorOptions, SeedOptions):
    """Rerun the study of Maurits & Griffiths (2014), and say which of its claims hold.

    The study sets its own trait, trees and model. If it is interrupted, it resumes when it is given the same
    options and its folder as --out.

    Example: ursprache paper --data wals-2011 --out study

    Attributes:
        data: uriel, which is embedded; wals-2011, the paper's own edition; wals; or a CLDF folder of WALS.
        quick: A preview, with few trees, draws and trials.
        num_trees: Trees for each model. By default 100, or 10 with --quick.
        draws: Kept draws of each model. By default, enough to converge.
        sampler: For the main model: nuts, or metropolis, which follows the paper's protocol.
    """

    data: Data = "uriel"
    quick: bool = False
    num_trees: Annotated[int | None, number(1, MAX_TREES)] = None
    draws: Annotated[int | None, number(1)] = None
    sampler: Annotated[str, one_of("sampler", *SAMPLERS)] = "nuts"
