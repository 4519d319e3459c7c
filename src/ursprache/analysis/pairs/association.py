"""What the dependent model says of two binary traits.

The four types are numbered so that bit 1 is the state of the first trait, and bit 0 that of the second. So
``type ^ 2`` differs in the first trait, ``type ^ 1`` in the second, and ``3 - type`` in both.
"""

import numpy as np
import pandas as pd

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import interval, pooled, share_above
from ursprache.analysis.messages import messages, thinned
from ursprache.core.arrays import Floats
from ursprache.models.groups import OTHERS
from ursprache.models.parts.sharing import Sharing

_TINY = 1e-12


def odds_ratios(rates: Floats) -> Floats:
    """Return the odds ratio of each matrix's equilibrium: above 1 if the traits' first states go together."""
    shares = long_run(rates, np.full(4, 0.25)) + _TINY
    return np.asarray(shares[..., 0] * shares[..., 3] / (shares[..., 1] * shares[..., 2]))


def family_odds_table(result: Findings, sign: int) -> pd.DataFrame:
    """Return the odds ratio, to the power ``sign``, of each family whose rates differ in more than their speed."""
    sharing, draws = result.model[Sharing], thinned(result.posterior, 1000)
    rates = pooled(sharing.matrices(result.posterior.values))
    rows = {
        name: list(interval(odds_ratios(rates[draws, group].astype(float)) ** sign, "median").values())
        for group, name in enumerate(sharing.groups[: sharing.distinct])
        if name != OTHERS
    }
    return pd.DataFrame.from_dict(rows, "index", float, ["odds_ratio", "low", "high"]).rename_axis("family")


def rate_pair_table(result: Findings) -> pd.DataFrame:
    """Rearrange the table of rates by ``trait``, change, and the ``context`` that the ``other`` trait gives.

    ``type`` joins the source and the context. ``faster`` is the probability that the change is faster in that
    context than in the other one.
    """
    rates, types, traits, rows = result.rate_draws(), result.states, result.study.traits, []
    summaries = result.rates.set_index(["source", "target"]).drop(columns="exit_share").to_dict("index")
    for trait, other, bit, other_bit in ((traits[0], traits[1], 2, 1), (traits[1], traits[0], 1, 2)):
        for source, context in np.ndindex(2, 2):
            start = source * bit + context * other_bit
            rival = start ^ other_bit
            names = {"trait": trait.id, "source": trait.states[source], "target": trait.states[1 - source]}
            names |= {"other": other.id, "context": other.states[context], "type": types[start]}
            faster = float(share_above(rates[:, start, start ^ bit], rates[:, rival, rival ^ bit]))
            rows.append(names | summaries[types[start], types[start ^ bit]] | {"faster": faster})
    return pd.DataFrame(rows)


def first_trait_leads(rates: Floats, start: int) -> Floats:
    """Return the share of passages from a type to its opposite in which the first trait changes first.

    A passage goes through one of the two mixed types, and is completed unless the change is undone before.
    """
    flows = []
    for via in (start ^ 2, start ^ 1):
        completed = rates[..., via, 3 - start] / (rates[..., via, :].sum(axis=-1) + 1e-300)
        flows.append(rates[..., start, via] * completed + 1e-300)
    return np.asarray(flows[0] / (flows[0] + flows[1]))


def order_table(result: Findings, favoured: tuple[int, int]) -> pd.DataFrame:
    """For each way between the favoured types, name the trait that tends to change ``first``.

    ``mean``, ``low`` and ``high`` are its share of the passages, and ``probability`` that it has most of them.
    """
    states, rows = result.states, []
    for start in favoured:
        leads = first_trait_leads(result.rate_draws(), start)
        leader = 0
        if np.median(leads) < 0.5:
            leader, leads = 1, 1 - leads
        names = {"source": states[start], "target": states[3 - start], "via": states[start ^ (2 - leader)]}
        numbers = interval(leads) | {"probability": float(share_above(leads, 1 - leads))}
        rows.append({**names, "first": result.study.traits[leader].id, **numbers})
    return pd.DataFrame(rows)


def tree_log_likelihoods(result: Findings) -> Floats:
    """Return the posterior mean of each tree's log-likelihood."""
    chunks = messages(result.posterior, thinned(result.posterior, 1000))
    return np.asarray(np.concatenate([chunk.log_likelihood for chunk in chunks]).mean(axis=0))
