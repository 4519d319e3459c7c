"""The posterior predictive check: is data that the fitted model simulates like the real data?"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ursprache.analysis.fitted import FittedModel
from ursprache.analysis.intervals import WIDTH, interval, share_above
from ursprache.analysis.simulation import from_posterior
from ursprache.core.arrays import Floats, Ints
from ursprache.core.numbers import percent
from ursprache.core.words import listing

REPLICATES = 400
FEWEST_LANGUAGES = 10
"""A family with fewer counts towards the diversity of all families, but has no row of its own."""

_COLUMNS = ["statistic", "subject", "observed", "mean", "low", "high", "probability", "misfit"]
_MOST_NAMED = 4


class Check(NamedTuple):
    """The real data beside data simulated from the posterior, on the languages that have exactly one state.

    Attributes:
        table: A row for the ``diversity`` of all families, which is the chance that a language differs from a
            random relative; for each ``family diversity``; and for each state's ``frequency``. Beside what is
            ``observed`` stand the mean and the interval of the simulations, the ``probability`` that one of
            them is larger, and whether that is a ``misfit``, given how many rows that statistic has.
        sentences: The same in words.
    """

    table: pd.DataFrame
    sentences: list[str]

    @property
    def passed(self) -> bool:
        """Whether nothing is a misfit."""
        return not self.table["misfit"].any()

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def check_model(result: FittedModel) -> Check:
    """Whether data simulated from the fit is like the real: ``passed``, a ``table`` and ``sentences``."""
    trait, random = result.trait, np.random.default_rng(0)
    rows = np.flatnonzero(trait.allowed.sum(axis=1) == 1)
    if not len(rows):
        sentence = "The model cannot be checked, since no language has exactly one state."
        return Check(pd.DataFrame(columns=_COLUMNS), [sentence])
    names, family = np.unique(np.array(result.study.languages.family)[rows], return_inverse=True)
    simulated = from_posterior(result.posterior, REPLICATES, random)
    data = np.array([trait.allowed.argmax(axis=1), *(replicate.shown for replicate in simulated)])[:, rows]
    diversity = np.array([_diversity(family, states, len(trait.states)) for states in data])
    frequencies = np.array([np.bincount(states, minlength=len(trait.states)) for states in data]) / len(rows)
    sizes, parts = np.bincount(family), []
    if sizes.max() > 1:
        overall = np.average(diversity, axis=1, weights=np.where(sizes > 1, sizes, 0))
        parts.append(_compare("diversity", ["all families"], overall[:, None]))
    large = np.argsort(-sizes, kind="stable")[: np.sum(sizes >= FEWEST_LANGUAGES)]
    if len(large) and np.sum(sizes > 1) > 1:
        parts.append(_compare("family diversity", names[large].tolist(), diversity[:, large]))
    parts.append(_compare("frequency", list(trait.states), frequencies))
    return Check(pd.concat(parts, ignore_index=True), [_sentence(part) for part in parts])


def _diversity(family: Ints, states: Ints, size: int) -> Floats:
    """Return the share of each family's pairs of languages that differ."""
    counts = np.bincount(family * size + states, minlength=(family.max() + 1) * size).reshape(-1, size)
    sizes = counts.sum(axis=1)
    differing = sizes**2 - (counts**2).sum(axis=1)
    return np.asarray(differing / np.maximum(sizes * (sizes - 1), 1))


def _compare(statistic: str, subjects: list[str], values: Floats) -> pd.DataFrame:
    """Compare the first row with the others.

    A misfit is farther out in its column, in standard deviations, than 95% of the simulated data sets are in
    their worst column. So a sound model has a misfit in one statistic at most one time in twenty.
    """
    observed, simulated = values[0], values[1:]
    distance = abs(values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    is_far = distance[0] > np.quantile(distance[1:].max(axis=1), WIDTH, method="higher")
    columns = {"statistic": statistic, "subject": subjects, "observed": observed, **interval(simulated)}
    table = pd.DataFrame(columns | {"probability": share_above(simulated, observed)})
    return table.assign(misfit=is_far & ~table["observed"].between(table["low"], table["high"]))


def _sentence(table: pd.DataFrame) -> str:
    rows = table.to_dict("records")
    misfits = [row for row in rows if row["misfit"]]
    if rows[0]["statistic"] == "diversity":
        row = rows[0]
        verdict = "more diverse than" if row["observed"] > row["high"] else "more uniform than"
        return (
            f"Families are {verdict if misfits else 'as diverse as'} the model expects: "
            f"two relatives differ {_figures(row, ' of the time')}."
        )
    is_frequency = rows[0]["statistic"] == "frequency"
    if not misfits:
        subject = "Each state is about as common" if is_frequency else "Each large family is about as diverse"
        return f"{subject} as the model expects."
    less, more = ("rarer", "commoner") if is_frequency else ("more uniform", "more diverse")
    named = (
        f"{row['subject']} is {more if row['observed'] > row['high'] else less} ({_figures(row)})"
        for row in misfits
    )
    return f"Against what the model expects, {listing(named, _MOST_NAMED)}."


def _figures(row: dict[object, float], unit: str = "") -> str:
    observed, low, high = (percent(row[name]) for name in ("observed", "low", "high"))
    return f"{observed}{unit}, against {low} to {high} in simulations"
