"""The options of ``fit``."""

from typing import Annotated

from ursprache.commands.interface import SamplingOptions
from ursprache.core.parsing import EMPTY, Texts, one_of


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
        ancestors: Which model reconstructs ancestors: tendency, as in reconstruct, or chain, the model of the
            rates. By default tendency, unless an option of the chain's model is set.
        subgroup: A further ancestor to report and to follow in --sensitivity: a clade, or languages joined by
            commas. Repeatable.
        sensitivity: Refit with other trees, root priors, rate sharing and area, and say which conclusions hold.
    """

    ancestors: Annotated[str | None, one_of("model for --ancestors", "tendency", "chain")] = None
    subgroup: Texts = EMPTY
    sensitivity: bool = False
