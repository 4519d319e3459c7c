"""A model as the Metropolis sampler of Maurits & Griffiths (2014) moves it: the coordinates are the rates."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.kernels.steps import Step, step
from ursprache.models.model import Model, Unknowns
from ursprache.models.parts.rates import Rates
from ursprache.models.priors import EXP, EXPONENTIAL_QUANTILE, IDENTITY, Link
from ursprache.models.workspace import Variable
from ursprache.sampling.metropolis import Proposals


@dataclass(frozen=True, eq=False)
class PlainRates(Rates):
    """The same prior, as a density of the rates themselves. It has no gradient, and lacks its constant."""

    @property
    def link(self) -> Link:
        return Link(IDENTITY, 1.0)

    def prior(self, unknowns: Unknowns, log_prior: Floats) -> list[Step]:
        rates = unknowns.correlated.value
        x = Variable(np.zeros(len(rates)), np.zeros(len(rates)))
        return [
            _undo_link(self.rate_prior.link, rates, x.value, log_prior),
            self.rate_prior.density(x, log_prior),
        ]


def with_plain_rates(model: Model) -> Model:
    """Return the model for that sampler, or refuse one that has other unknowns than its rates."""
    rates = model[Rates]
    extras = [
        words
        for part in model.parts
        if part is not rates and any(part.counts())
        for words in part.phrases(())
    ]
    if model.tree_weights == "posterior":
        extras.append("--tree-weights posterior")
    if extras:
        raise UrspracheError(f"--sampler metropolis moves rates only, so it cannot fit: {'; '.join(extras)}.")
    return replace(
        model, parts=tuple(PlainRates(**vars(rates)) if part is rates else part for part in model.parts)
    )


def proposals_for(rates: Rates) -> Proposals:
    """Return steps around the prior's median and, if all rates differ, swaps of two rows or two columns.

    A swap of the states ``a`` and ``b`` exchanges their rates to (or from) each third state, and to each other.
    """
    size, swaps = len(rates.index), []
    if rates.free == size * (size - 1):
        for index, (a, b) in itertools.product(
            (rates.index, rates.index.T), itertools.combinations(range(size), 2)
        ):
            swaps.append([(index[a, c], index[b, a if c == b else c]) for c in range(size) if c != a])
    median = np.median(rates.draw_rates(100, np.random.default_rng(0)))
    return Proposals(float(median), rates.free, np.array(swaps, np.int64).reshape(-1, size - 1, 2))


@step
def _undo_link(link: Link, rates: Floats, x: Floats, log_prior: Floats) -> None:
    """Under a log link, fill the usual coordinates and add the Jacobian. Under the others, add the density itself."""
    for k in range(len(rates)):
        standard = (rates[k] - link.offset) / link.scale
        if standard <= 0:
            log_prior[0] = -math.inf
        elif link.function == EXP:
            x[k] = math.log(standard) / link.stretch
            log_prior[0] -= math.log(standard)
        elif link.function == EXPONENTIAL_QUANTILE:
            log_prior[0] -= standard
        elif standard >= 1:
            log_prior[0] = -math.inf
