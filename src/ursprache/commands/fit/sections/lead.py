"""A fit's findings in a few plain sentences, each with its uncertainty."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.checks.sensitivity import Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.core.words import listing
from ursprache.report.numbers import probability, significant
from ursprache.report.page import joined, literal, state_label, strong

CLEAR, LIKELY = 0.9, 0.7
"""A finding is stated plainly from the first probability on, and called probable from the second."""
_LEAST_FACTOR, _LEAST_SHARE = 1.1, 0.01
"""Families differ in speed, and languages borrow, only if the 95% interval lies above these."""
_NAMED_FAMILIES = 3


def lead_sentences(found: Findings, sensitivity: Sensitivity | None = None) -> list[str]:
    """Say which state lasts, where changes lead, what the ancestors had, and how well the model predicts."""
    topics = {
        "Stability": _stability(found),
        "Direction": _direction(found),
        "Ancestors": _ancestors(found, sensitivity),
        "Families": family_sentence(found),
        "Contact": contact_sentence(found),
        "Prediction": prediction_sentence(found),
    }
    return [joined(strong(f"{topic}."), " ", text) for topic, text in topics.items() if text]


def trust_sentence(found: Findings, sensitivity: Sensitivity | None = None) -> str:
    """Say whether the run converged, whether the model fits, and whether the findings were put to the test."""
    sentences = [
        "The rates are fixed, so nothing was sampled."
        if not found.posterior.diagnostics.quantities
        else "The sampler converged."
        if found.converged
        else "The sampler has not converged."
    ]
    if not found.check.passed:
        sentences.append(
            "Data simulated from the model differs from the real data in some respects: see Checks."
        )
    elif len(found.check.table):
        sentences.append("Data simulated from the model resembles the real data.")
    if sensitivity is None:
        sentences.append(
            joined(
                "The findings may depend on the trees and the model. ",
                literal("--sensitivity"),
                " tests that.",
            )
        )
    else:
        robust = sensitivity.table["robust"]
        sentences.append(
            f"Of {len(robust)} conclusions, {robust.sum()} held under other assumptions: see Robustness."
        )
    return joined(strong("Can this run be trusted?"), *(joined(" ", sentence) for sentence in sentences))


def _estimate(middle: float, low: float, high: float, unit: str = "") -> str:
    """Give a number with its unit and, unless it is exact, its interval."""
    bounds = f" (95% interval {significant(low)} to {significant(high)})" if low < high else ""
    return f"{significant(middle)} {unit}".rstrip() + bounds


def _stability(found: Findings) -> str:
    ranked = found.lifetimes.sort_values(["most_stable", "median"], ascending=False, kind="stable")
    first, second = ranked[:2].to_dict("records")
    name, chance = state_label(found.states, first["state"]), first["most_stable"]
    lasts = _estimate(first["median"], first["low"], first["high"], time_unit(found.posterior)[0])
    lasting = f"lasts on average {lasts}." if np.isfinite(first["median"]) else "is never lost."
    if found.families["age"].max() < first["median"] < np.inf and first["low"] < first["high"]:
        lasting += " That is longer than any family here is old, so it is an extrapolation."
    if ranked["median"].nunique() == 1:
        return f"In this model all states are equally stable. Each {lasting}"
    if chance >= LIKELY:
        sure = f" (probability {probability(chance)})" * (first["low"] < first["high"])
        degree = "more" if len(found.states) == 2 else "most"
        return joined(
            name, f" is {'probably ' * (chance < CLEAR)}the {degree} stable state{sure}. It {lasting}"
        )
    return joined(
        "The data does not settle which state is the most stable: perhaps ",
        name,
        f" (probability {probability(chance)}) or ",
        state_label(found.states, second["state"]),
        f" ({probability(second['most_stable'])}). The former {lasting}",
    )


def _direction(found: Findings) -> str:
    """Give the two clear preferences that concern the most changes."""
    rates = found.rates.set_index(["source", "target"])
    if not len(found.directions) or (rates["low"] == rates["high"]).all():
        return ""
    today = found.long_run.set_index("state")["today"]
    own = found.directions.join(rates[["mean", "prior_only"]], on=["source", "target"])
    own = own.assign(flow=own["mean"] * own["source"].map(today))
    clear = own[(own["probability"] >= CLEAR) & ~own["prior_only"]].sort_values(
        "flow", ascending=False, kind="stable"
    )
    sentences = []
    for row in clear.drop_duplicates("source")[:2].to_dict("records"):
        source, target, other = (
            state_label(found.states, row[end]) for end in ("source", "target", "rival_target")
        )
        rival = joined("into ", other) if row["rival_source"] == row["source"] else "the reverse"
        chance = f" (probability {probability(row['probability'])}). "
        sentences.append(joined(source, " turns into ", target, " faster than ", rival, chance))
    return (
        joined(*sentences)
        or f"No direction of change is clearly preferred: none reaches probability {CLEAR}."
    )


def _ancestors(found: Findings, sensitivity: Sensitivity | None) -> str:
    sizes = found.families["languages"][:_NAMED_FAMILIES]
    families = [str(name) for name in sizes.index[sizes >= min(2, sizes.max())]]
    parts = [joined(*_ancestor(found, family), " ") for family in families]
    if fickle := [family for family in families if turns_on_prior(found, family)]:
        parts.append(joined(f"For {listing(fickle)}, another root prior favours another state. "))
    if sensitivity and (
        weak := [name for name in families if sensitivity.ancestor_status(name) == "sensitive"]
    ):
        parts.append(joined(f"For {listing(weak)}, this does not hold in every refit."))
    return joined(*parts)


def _ancestor(found: Findings, family: str) -> Iterator[str]:
    shares = pd.Series(found.roots.loc[family]).sort_values(ascending=False, kind="stable")
    first, second = (
        joined(state_label(found.states, str(state)), f" ({probability(share)})")
        for state, share in shares[:2].items()
    )
    yield f"The ancestor of {family} "
    if shares.iloc[0] >= LIKELY:
        yield joined("very " * int(shares.iloc[0] >= CLEAR), "probably had ", first, ".")
    else:
        yield joined("is uncertain: perhaps ", first, " or ", second, ".")


def turns_on_prior(found: Findings, root: str) -> bool:
    """Tell whether the three root priors disagree on the likeliest state of a tree's root."""
    return (
        len({str(table.loc[root].idxmax()) for table in found.roots_by_prior.values() if root in table.index})
        > 1
    )


def family_sentence(found: Findings) -> str:
    """Say how much the families' rates differ, if the model estimates that."""
    if found.model.sharing != "hierarchical":
        return ""
    spread = found.parameters.set_index("quantity").loc["spread of family speeds", ["mean", "low", "high"]]
    middle, low, high = np.exp(spread.to_numpy(float))
    unusual = (
        found.family_rates.loc[found.family_rates["stands_out"].astype(bool), "family"].unique().tolist()
    )
    speeds = (
        f"A family typically changes faster or slower than the rest by a factor of {_estimate(middle, low, high)}."
        if low >= _LEAST_FACTOR
        else "There is no clear sign that families change at different speeds, though they may typically differ by a "
        f"factor of up to {significant(high)}."
    )
    if not unusual:
        return speeds
    return f"{speeds} {listing(unusual, 4)} stand{'s' * (len(unusual) == 1)} out in some rates."


def shows_contact(found: Findings) -> bool:
    """Tell whether the data clearly asks for some contact."""
    return bool(_contact_shares(found)["low"].min() >= _LEAST_SHARE)


def _contact_shares(found: Findings) -> pd.DataFrame:
    return found.parameters.loc[found.parameters["quantity"] == "share of contact", ["mean", "low", "high"]]


def contact_sentence(found: Findings) -> str:
    """Say what share of the languages borrow, if the model lets them."""
    if not len(shares := _contact_shares(found)):
        return ""
    middle, low, high = shares.to_numpy()[0]
    where = "take their state from their area rather than from their ancestors."
    if not shows_contact(found):
        return f"There is no clear sign of contact, though up to {high:.0%} of languages may {where}"
    return f"About {middle:.0%} of languages (95% interval {low:.0%} to {high:.0%}) {where}"


def prediction_sentence(found: Findings) -> str:
    """Set the model's accuracy beside that of always guessing the commonest state."""
    allowed = found.trait.allowed[found.trait.has_value]
    return (
        f"With each language left out in turn, the model predicts {found.prediction.accuracy:.0%} of them right. "
        f"Always guessing the commonest state would get {allowed.mean(axis=0).max():.0%}."
    )
