"""A model is a list of parts. Layout, storage, simulation, prediction and the methods text follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.steps import Step
from ursprache.models.priors import standard_normal
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

Kind = TypeVar("Kind", bound="Part")


class Counts(NamedTuple):
    """How many of each kind of :class:`Unknowns` a part has."""

    correlated: int = 0
    independent: int = 0
    switches: int = 0


class Unknowns(NamedTuple):
    """A part's share of what the sampler moves.

    Attributes:
        correlated: A few coordinates, whose correlations the sampler learns.
        independent: Coordinates that may be many, and are scaled one by one.
        switches: Each is 0 or 1.
    """

    correlated: Variable
    independent: Variable
    switches: Floats


@dataclass(frozen=True, eq=False)
class Part:
    """One assumption of a model. Its fields are what a stored result records of it.

    Attributes:
        stage: Parts connect in the order of this number. The likelihood is last.
        needs_short_steps: Whether it leads the sampler to regions of high curvature.
        steers: Whether it adds to the leanings or the speeds of single branches.
        kinds: Every kind of part, by the name under which it is stored.
    """

    stage: ClassVar[int]
    needs_short_steps: ClassVar[bool] = False
    steers: ClassVar[bool] = False
    kinds: ClassVar[dict[str, type["Part"]]] = {}

    def __init_subclass__(cls) -> None:
        Part.kinds[cls.__name__] = cls

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: "Model") -> "Part | None":
        """Return the part that the options ask for or the defaults give, if any. Refuse options that do not fit."""
        return None

    def counts(self) -> Counts:
        """Return the number of unknowns."""
        return Counts()

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        """Return the parameters that are stored, by name."""
        return {}

    def prior(self, unknowns: Unknowns, log_prior: Floats) -> list[Step]:
        """Return steps that add the coordinates' log prior density, and set its gradient."""
        return [standard_normal(part, log_prior) for part in unknowns[:2] if len(part.value)]

    def draw(self, unknowns: Unknowns, random: np.random.Generator) -> None:
        """Fill the unknowns with a draw from that prior."""
        for part in unknowns[:2]:
            random.standard_normal(out=part.value)
        unknowns.switches[:] = random.integers(2, size=len(unknowns.switches))

    def connect(self, space: Workspace, unknowns: Unknowns, model: "Model") -> None:
        """Add the maps from the unknowns to the parameters, and from those to the inputs of the likelihood."""

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        """From draws of the parameters, return the quantities by which convergence is judged."""
        return {}

    def phrases(self, states: Sequence[str]) -> list[str]:
        """Describe the part in a few words."""
        return []

    def sentence(self, study: Study) -> str:
        """Describe the part for the methods of a paper."""
        return ""


@dataclass(frozen=True, eq=False)
class Model:
    """How a trait changes, with every default filled in.

    Attributes:
        states: The states that languages show. Those of a pair of traits are joined with ``+``.
        tree_weights: ``equal`` or ``posterior``.
    """

    states: tuple[str, ...]
    parts: tuple[Part, ...]
    tree_weights: str = "equal"

    def part(self, kind: type[Kind]) -> Kind | None:
        """Return the part of a kind, if the model has one."""
        return next((part for part in self.parts if isinstance(part, kind)), None)

    def __getitem__(self, kind: type[Kind]) -> Kind:
        """Return the part of a kind that the model must have."""
        part = self.part(kind)
        if part is None:
            raise KeyError(kind.__name__)
        return part

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        """Return all parameters, in the order in which draws hold them."""
        return {name: axes for part in self.parts for name, axes in part.parameters(study).items()}

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        """Return all quantities by which convergence is judged."""
        return {name: draws for part in self.parts for name, draws in part.monitored(values, study).items()}

    @property
    def phrases(self) -> list[str]:
        """Each assumption in a few words."""
        phrases = [phrase for part in self.parts for phrase in part.phrases(self.states)]
        return (
            [*phrases, "trees weighted by their posterior"] if self.tree_weights == "posterior" else phrases
        )

    def methods(self, study: Study) -> str:
        """Describe the model for a paper."""
        return " ".join(filter(None, (part.sentence(study) for part in self.parts)))

    def __str__(self) -> str:
        return "; ".join(self.phrases)
