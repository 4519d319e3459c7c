"""The draws of a fitted model, with all that later questions need."""

from dataclasses import dataclass, replace
from functools import cached_property

from ursprache.core.arrays import Floats, Ints
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.model import Model
from ursprache.models.problem import Problem
from ursprache.models.traits import modelled_trait
from ursprache.models.workspace import Values, name_values
from ursprache.sampling.diagnostics import Diagnostics
from ursprache.sampling.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Posterior:
    """A model, its data and its draws. Every array of draws starts with the axes (chains, draws).

    Attributes:
        flat: The model's parameters, one after the other. Sampled ones have single precision.
        choices: The forest from which each tree was taken. Under equal weights chain ``c`` keeps to forest
            ``c`` modulo their number.
        statistics: ``log_likelihood``, and the sampler's own.
    """

    model: Model
    study: Study
    flat: Floats
    choices: Ints
    statistics: dict[str, Floats]
    diagnostics: Diagnostics
    evidence: Evidence | None = None

    @cached_property
    def trait(self) -> Trait:
        """The trait, or the pair of traits as one."""
        return modelled_trait(self.study)

    @cached_property
    def values(self) -> Values:
        """The parameters by name."""
        return name_values(self.flat, self.model.parameters(self.study))

    @cached_property
    def rates(self) -> Floats:
        """The overall rates of a Markov chain, with shape (chains, draws, states, states)."""
        return self.values["rate"].astype(float)

    @cached_property
    def problem(self) -> Problem:
        """The model on the whole trees, for the messages at every node."""
        return Problem(self.model, self.study, for_questions=True)

    @property
    def log_likelihood(self) -> float:
        """The posterior mean of the log-likelihood."""
        return float(self.statistics["log_likelihood"].mean())

    @property
    def targets(self) -> int:
        """The number of distributions that the chains pool: one per forest under equal weights, else one."""
        return len(self.study.trees) if self.model.tree_weights == "equal" else 1

    def labelled(self) -> "Posterior":
        """Return the same with the states as people read them: codes by their meanings."""
        study = self.study.labelled()
        model = replace(self.model, states=self.trait.labels)
        renamed = dict(zip(*(model.monitored(self.values, s) for s in (self.study, study)), strict=True))
        diagnostics = replace(
            self.diagnostics, quantities=[renamed[name] for name in self.diagnostics.quantities]
        )
        return replace(self, model=model, study=study, diagnostics=diagnostics)
