"""The states of ancestors, from whichever model a fit has chosen for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ursprache.analysis.past.ancestors import ancestor_states
from ursprache.analysis.past.reconstruction import Reconstructor
from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade, locate_clades
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.posterior import Posterior


@dataclass(eq=False)
class Ancestry:
    """Answers once for each node. The tendency model is fitted anew for any others, so ask for many at a time.

    An ancestor's probabilities depend on which others are asked for only within the tolerance of the fit.

    Attributes:
        converged: Whether every fit of the tendency model so far has.
    """

    posterior: Posterior
    converged: bool = True
    _by_nodes: dict[bytes, Floats] = field(default_factory=dict)

    @cached_property
    def part(self) -> Ancestors:
        """The choice of model."""
        return Ancestors.of(self.posterior.model)

    def __call__(self, clades: Sequence[Clade]) -> Floats:
        """Return the probabilities by clade and state."""
        keys = [nodes.tobytes() for nodes in locate_clades(clades, self.posterior.study.trees).T]
        if new := {key: clade for key, clade in zip(keys, clades, strict=True) if key not in self._by_nodes}:
            self._by_nodes.update(zip(new, self._reconstruct(list(new.values())), strict=True))
        return np.array([self._by_nodes[key] for key in keys])

    def _reconstruct(self, clades: Sequence[Clade]) -> Floats:
        if not (tendency := self.part.tendency):
            return ancestor_states(self.posterior, clades).to_numpy()
        fit = Reconstructor(self.posterior.study, clades, tendency)(self.posterior.trait, self.part.seed)
        self.converged &= fit.converged
        return fit.probabilities
