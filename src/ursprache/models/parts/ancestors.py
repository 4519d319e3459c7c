"""Which model answers questions about ancestors. It has no unknowns, and does not touch the likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ursprache.core.study import Study
from ursprache.models.model import Model, Part
from ursprache.models.tendency.model import Tendency

_NO_AREA = 1e-3
"""A strength of the area at which it has no effect."""


@dataclass(frozen=True, eq=False)
class Ancestors(Part):
    """Only ``fit`` adds this part. In a model without it, ancestors come from the chain.

    Attributes:
        kind: ``tendency`` or ``chain``.
        seed: For the tendency model.
        chain_options: The options that were set and that only the chain can honour, as flags.
        subgroups: The ancestors that were asked about, besides those of the families.
        area: Whether the tendency model has its field.
    """

    stage = 90

    kind: str
    seed: int = 1
    chain_options: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    area: bool = True

    @staticmethod
    def of(model: Model) -> "Ancestors":
        """Return a model's part, or what holds without one."""
        return model.part(Ancestors) or Ancestors("chain")

    def added_to(self, model: Model) -> Model:
        """Return the model with this part, just before the likelihood."""
        *parts, likelihood = (part for part in model.parts if not isinstance(part, Ancestors))
        return replace(model, parts=(*parts, self, likelihood))

    @property
    def tendency(self) -> Tendency | None:
        """The tendency model, if that is the one to ask."""
        if self.kind != "tendency":
            return None
        return Tendency() if self.area else Tendency(medians=Tendency().medians._replace(area=_NO_AREA))

    def phrases(self, states: Sequence[str]) -> list[str]:
        return [f"ancestors from the {'tendency model' if self.tendency else 'chain'}"]

    def sentence(self, study: Study) -> str:
        if not (tendency := self.tendency):
            return "Ancestral states were inferred under the same Markov chain."
        field = "" if self.area else " The geographic field was switched off."
        return f"Ancestral states came from a second model, on the same trees. {tendency.methods()}{field}"
