"""A fitted model as the analyses see it: its parts, and the arrays from which most answers start."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ursprache.analysis.intervals import pooled
from ursprache.analysis.messages import thinned
from ursprache.core.arrays import Bools, Floats
from ursprache.core.study import Study
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.parts.rates import Rates
from ursprache.models.posterior import Posterior
from ursprache.models.traits import present_shares


class FittedModel:
    """A posterior, with its parts at hand.

    Attributes:
        posterior: The model, its data and its draws.
        model: The model, with every default settled.
        study: The languages, traits and trees.
        trait: The trait, or the pair of traits as one.
        states: The names of the states.
        converged: Whether the run meets every criterion of convergence.
        log_likelihood: Its posterior mean. It is exact under fixed rates.
        evidence: The log marginal likelihood and its standard error, if they were asked for.
    """

    def __init__(self, posterior: Posterior) -> None:
        self.posterior, self.model, self.study = posterior, posterior.model, posterior.study
        self.trait, self.states = posterior.trait, posterior.model.states
        self.converged = posterior.diagnostics.converged
        self.log_likelihood, self.evidence = posterior.log_likelihood, posterior.evidence

    @cached_property
    def today(self) -> Floats:
        """The share of each state among the languages analysed: the living ones, if any has a value.

        Only ``fit`` counts so. The 2014 paper and earlier results, whose models do not say how ancestors are found,
        count all coded languages of the source.
        """
        if not self.model.part(Ancestors):
            return present_shares(self.study)
        is_coded = np.all([trait.has_value for trait in self.study.traits], axis=0)
        is_living = is_coded & ~self.study.languages.is_proto & ~(self.study.languages.years_ago > 0)
        rows = next(rows for rows in (is_living, is_coded, self.trait.has_value) if rows.any())
        counts = self.trait.shares[rows].sum(axis=0)
        return np.asarray(counts / counts.sum())

    @cached_property
    def is_attested(self) -> Bools:
        """For each state, whether some language has it, alone or as one of several."""
        return np.asarray(self.trait.counts > 0)

    @cached_property
    def is_compared(self) -> Bools:
        """The states that rankings and directions are about: those attested, since others have only their prior."""
        return np.asarray(self.is_attested | self.model[Rates].is_fixed | (self.is_attested.sum() < 2))

    def rate_draws(self, most: int | None = None) -> Floats:
        """Return the overall rate matrix of every draw, or of about ``most`` evenly spaced ones."""
        rates = pooled(self.posterior.rates)
        return rates if most is None else rates[thinned(self.posterior, most)]

    def state_numbers(self, names: Sequence[str]) -> list[int]:
        """Return the position of each state that a user has named."""
        return [self.states.index(self.trait.state(name)) for name in names]

    def by_state(self, values: Floats, title: str, rows: Sequence[str]) -> pd.DataFrame:
        """Return a table with a column for each state, and an index of ``rows`` that is called ``title``."""
        return pd.DataFrame(values, pd.Index(list(rows), name=title), list(self.states))


def time_scale(study: Study) -> float:
    """Return the factor from the trees' unit to that of reported durations: years, if the trees are dated."""
    return 1000.0 if study.trees.dated else 1.0
