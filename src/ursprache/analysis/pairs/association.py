"""What the dependent model says of two binary traits.

The four types are numbered so that bit 1 is the state of the first trait, and bit 0 that of the second.
"""

import numpy as np
import pandas as pd

from ursprache.analysis.change.dynamics import long_run
from ursprache.analysis.intervals import interval, pooled, share_above
from ursprache.analysis.messages import messages, thinned
from ursprache.core.arrays import Floats
from ursprache.models.groups import OTHERS
from ursprache.models.parts.sharing import Sharing
from ursprache.models.posterior import Posterior

_TINY = 1e-12


def odds_ratios(rates: Floats) -> Floats:
    """Return the odds ratio of each matrix's equilibrium: above 1 if the traits' first states go together."""
    shares = long_run(rates, np.full(4, 0.25)) + _TINY
    return np.asarray(shares[..., 0] * shares[..., 3] / (shares[..., 1] * shares[..., 2]))


def family_odds_table(posterior: Posterior, sign: int) -> pd.DataFrame:
    """Return the odds ratio, to the power ``sign``, of each family whose rates differ in more than their speed."""
    sharing, draws = posterior.model[Sharing], thinned(posterior, 1000)
    rates = pooled(sharing.matrices(posterior.values))
    groups = {
        name: number for number, name in enumerate(sharing.groups[: sharing.distinct]) if name != OTHERS
    }
    names = list(groups)
    ratios = np.reshape(
        [odds_ratios(rates[draws, groups[name]].astype(float)) for name in names], (-1, len(draws))
    )
    table = pd.DataFrame(interval(ratios.T**sign, "median"), pd.Index(names, name="family"))
    return table.rename(columns={"median": "odds_ratio"})


def rate_pair_table(posterior: Posterior, table: pd.DataFrame) -> pd.DataFrame:
    """Rearrange a table of rates by ``trait``, change, and the ``context`` that the ``other`` trait gives.

    ``type`` joins the source and the context. ``faster`` is the probability that the change is faster in that
    context than in the other one.
    """
    rates, types, rows = pooled(posterior.rates), posterior.model.states, []
    first, second = posterior.study.traits
    known = table.set_index(["source", "target"]).drop(columns="exit_share").to_dict("index")
    for trait, other, bit in ((first, second, 2), (second, first, 1)):
        for source, context in np.ndindex(2, 2):
            own, rival = (source * bit + side * (3 - bit) for side in (context, 1 - context))
            names = {"trait": trait.id, "source": trait.states[source], "target": trait.states[1 - source]}
            names |= {"other": other.id, "context": other.states[context], "type": types[own]}
            faster = float(share_above(rates[:, own, own ^ bit], rates[:, rival, rival ^ bit]))
            numbers = {str(name): value for name, value in known[types[own], types[own ^ bit]].items()}
            rows.append({**names, **numbers, "faster": faster})
    return pd.DataFrame(rows)


def first_trait_leads(rates: Floats, start: int) -> Floats:
    """Return the share of passages from a type to its opposite in which the first trait changes first.

    A passage goes through one of the two mixed types, and is completed unless the change is undone before.
    """
    flows = [
        rates[..., start, via] * rates[..., via, 3 - start] / (rates[..., via, :].sum(axis=-1) + 1e-300)
        + 1e-300
        for via in (start ^ 2, start ^ 1)
    ]
    return np.asarray(flows[0] / (flows[0] + flows[1]))


def order_table(posterior: Posterior, favoured: tuple[int, int]) -> pd.DataFrame:
    """For each way between the favoured types, name the trait that tends to change ``first``.

    ``mean``, ``low`` and ``high`` are its share of the passages, and ``probability`` that it has most of them.
    """
    states, rows = posterior.model.states, []
    for start in favoured:
        leads = first_trait_leads(pooled(posterior.rates), start)
        leader = int(np.median(leads) < 0.5)
        leads = 1 - leads if leader else leads
        names = {"source": states[start], "target": states[3 - start], "via": states[start ^ (2 - leader)]}
        numbers = interval(leads) | {"probability": share_above(leads, 1 - leads)}
        rows.append(
            names | {"first": posterior.study.traits[leader].id} | {k: float(v) for k, v in numbers.items()}
        )
    return pd.DataFrame(rows)


def tree_log_likelihoods(posterior: Posterior) -> Floats:
    """Return the posterior mean of each tree's log-likelihood."""
    chunks = messages(posterior, thinned(posterior, 1000))
    return np.asarray(np.concatenate([chunk.log_likelihood for chunk in chunks]).mean(axis=0))
