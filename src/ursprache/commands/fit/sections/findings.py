"""A fit's findings in a few plain sentences, each with its uncertainty."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.checks.sensitivity import STABLE, Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.core.arrays import Floats
from ursprache.core.numbers import decimal, duration_unit, percent, probability, significant
from ursprache.core.words import listing
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.report.blocks import Lazy, page_only
from ursprache.report.phrases import aside, joined, likeliest, literal, state_label, strong
from ursprache.report.sections.convergence import convergence_sentence

CLEAR, LIKELY = 0.9, 0.7
"""A finding is stated plainly from the first probability on, and called probable from the second."""
CLEAR_DIRECTION = 0.975
"""Either direction could be claimed, so this is what keeps false claims to 5% when the rates are equal."""
SPEEDS, CONTACT = "spread of family speeds", "share of contact"
_LEAST_FACTOR, _LEAST_SHARE = 1.1, 0.01
"""Families differ in speed, and languages borrow, only if the 95% interval lies above these."""
_WEAK = ", but not in every refit"
_NAMED_FAMILIES, _FEW_FAMILIES, _FEWEST_LANGUAGES = 3, 10, 3


def findings(fit: Findings, sensitivity: Sensitivity | None, area: str) -> list[str | Lazy]:
    """Say which state lasts, where changes lead, what the ancestors had, and how well the model predicts."""
    topics = _topics(Families=_families(fit), Contact=_contact(fit), Prediction=_prediction(fit))
    return [_findings_from_tables(fit, sensitivity), *filter(None, [area]), *topics]


@page_only
def _findings_from_tables(fit: Findings, sensitivity: Sensitivity | None) -> Iterator[str]:
    """Put into words what the brief view shows as tables."""
    ancestors = _ancestors(fit, sensitivity)
    return _topics(
        Stability=_stability(fit, sensitivity),
        Direction=_direction(fit, sensitivity),
        Roots=_roots(fit),
        Ancestors=ancestors,
    )


def _topics(**texts: str) -> Iterator[str]:
    return (joined(strong(f"{topic}. "), text) for topic, text in texts.items() if text)


def trust(fit: Findings, sensitivity: Sensitivity | None) -> str:
    """Say whether the run converged, whether the model fits, and whether the findings were put to the test."""
    check = ""
    if not fit.check.passed:
        check = " Data simulated from the model differs from the real data in some respects: see Checks."
    elif len(fit.check.table):
        check = " Data simulated from the model resembles the real data."
    if sensitivity is None:
        doubt = " The findings may depend on the trees and the model. "
        refits: str = joined(doubt, literal("--sensitivity"), " tests that.")
    else:
        held, total = sensitivity.table["robust"].sum(), len(sensitivity.table)
        refits = f" Of {total} conclusions, {held} held under other assumptions: see Robustness."
    return joined(aside("Can this run be trusted? "), convergence_sentence(fit), aside(check, refits))


def _estimate(middle: float, low: float, high: float, unit: str = "") -> str:
    """Give a number with its unit and, unless it is exact, its interval."""
    bounds = f" (95% interval {significant(low)} to {significant(high)})" if low < high else ""
    return f"{significant(middle)} {unit}".rstrip() + bounds


def _stability(fit: Findings, sensitivity: Sensitivity | None) -> str:
    if is_saturated(fit) and not fit.model[Rates].is_fixed:
        return "States change too fast for these trees to show how long they last, or which way they change."
    ranked = fit.lifetimes[fit.is_compared].sort_values(
        ["most_stable", "median"], ascending=False, kind="stable"
    )
    best, runner_up = ranked[:2].to_dict("records")
    name, chance = state_label(fit.states, best["state"]), round(best["most_stable"], 2)
    is_exact = best["low"] == best["high"]
    lifetime = _estimate(best["median"], best["low"], best["high"], duration_unit(fit.study.trees.dated))
    lasts = f"lasts on average {lifetime}." if np.isfinite(best["median"]) else "is never lost."
    if fit.families["age"].max() < best["median"] < np.inf and not is_exact:
        lasts += " That is longer than any family here is old, so it is an extrapolation."
    if ranked["median"].nunique() == 1:
        return f"In this model all states are equally stable. Each {lasts}"
    if chance >= LIKELY:
        verb = "is" if chance >= CLEAR else "is probably"
        degree = "more" if len(ranked) == 2 else "most"
        doubt = _WEAK if sensitivity and sensitivity.status(STABLE) == "sensitive" else ""
        how_sure = "" if is_exact else f" (probability {probability(chance)}{doubt})"
        return joined(name, f" {verb} the {degree} stable state{how_sure}. It {lasts}")
    return joined(
        "The data does not settle which state is the most stable: perhaps ",
        name,
        f" (probability {probability(chance)}) or ",
        state_label(fit.states, runner_up["state"]),
        f" ({probability(runner_up['most_stable'])}). The former {lasts}",
    )


def informed_directions(fit: Findings) -> pd.DataFrame:
    """Return the rows of ``directions`` whose faster change does not rest on the prior."""
    rests = fit.rates.set_index(["source", "target"])["prior_only"]
    changes = zip(fit.directions["source"], fit.directions["target"], strict=True)
    return fit.directions.loc[[not rests[change] for change in changes]]


def _direction(fit: Findings, sensitivity: Sensitivity | None) -> str:
    """Give the two clear preferences that concern the most changes, among states that several languages have."""
    rates = fit.rates.set_index(["source", "target"])
    if not len(fit.directions) or (rates["low"] == rates["high"]).all() or is_saturated(fit):
        return ""
    changes = informed_directions(fit).join(rates["mean"], on=["source", "target"])
    changes["flow"] = changes["mean"] * changes["source"].map(fit.long_run.set_index("state")["today"])
    clear = changes[changes["probability"] >= CLEAR_DIRECTION]
    clear = clear[fit.trait.counts[list(map(fit.states.index, clear["source"]))] >= _FEWEST_LANGUAGES]
    clear = clear.sort_values("flow", ascending=False, kind="stable")
    parts, label = [], partial(state_label, fit.states)
    for row in clear[:2].to_dict("records"):
        is_same_source = row["rival_source"] == row["source"]
        rival = joined("into ", label(row["rival_target"])) if is_same_source else "the reverse"
        parts += [label(row["source"]), " turns into ", label(row["target"]), " faster than ", rival]
        numbers = [fit.states.index(row[end]) for end in ("source", "target", "rival_source", "rival_target")]
        is_weak = sensitivity and sensitivity.direction_status(numbers) == "sensitive"
        parts.append(f" (probability {probability(row['probability'])}{_WEAK if is_weak else ''}). ")
    net = "Net of area, " if fit.area_share else ""
    if parts:
        return joined(net, *parts)
    which = "" if (changes["probability"] < CLEAR_DIRECTION).all() else " from a common state"
    verdict = f"direction of change{which} is clear: none reaches probability {CLEAR_DIRECTION}."
    return f"{net}no {verdict}" if net else f"No {verdict}"


def _roots(fit: Findings) -> str:
    """Say which state's share among the roots is farthest from today's, of those where that gap is clear."""
    if not len(shares := fit.root_shares) or rests_on_few_families(fit) or is_saturated(fit):
        return ""
    is_clear = (shares["today"] < shares["low"]) | (shares["today"] > shares["high"])
    gaps = (shares["mean"] - shares["today"]).abs()[is_clear & fit.is_attested]
    if not len(gaps):
        return "No state was clearly commoner or rarer among the families' roots than it is among languages today."
    row = shares.to_dict("index")[gaps.idxmax()]
    middle, low, high, today = (percent(row[name]) for name in ("mean", "low", "high", "today"))
    return joined(
        f"By the chain's estimate{', net of area' if fit.area_share else ''}, {middle} of the families began with ",
        state_label(fit.states, row["state"]),
        f" (95% interval {low} to {high}), against {today} of the languages today. That alone shows no direction of "
        "change, since some families have grown more than others.",
    )


def _ancestors(fit: Findings, sensitivity: Sensitivity | None) -> str:
    """Give the ancestors of the largest families, and those that were asked about."""
    if is_saturated(fit):
        return "Relatives are too unlike to tell of their ancestors. The probabilities below owe little to descent."
    sizes = fit.families["languages"][:_NAMED_FAMILIES]
    families = [str(name) for name in sizes.index[sizes >= min(2, sizes.max())]]
    ancestors = dict(zip(families, fit.roots.loc[families].to_numpy(), strict=True))
    ancestors |= zip(fit.subgroups.index, fit.subgroups.to_numpy()[:, : len(fit.states)], strict=True)
    parts = [
        joined(f"The ancestor of {name} ", _had(fit, shares), ". ") for name, shares in ancestors.items()
    ]
    unsettled = [name for name in families if fit.ancestor_model == "chain" and depends_on_prior(fit, name)]
    weak = [name for name in ancestors if sensitivity and sensitivity.ancestor_status(name) == "sensitive"]
    doubts = {
        f"For {listing(unsettled)}, another root prior favours another state. ": unsettled,
        f"For {listing(weak)}, this does not hold in every refit. ": weak,
        "This is the chain's answer, which tends to be too sure: see Ancestors. ": fit.ancestor_model
        == "chain",
        "This rests on few families: see Ancestors.": rests_on_few_families(fit),
    }
    return joined(*parts, *(doubt for doubt, applies in doubts.items() if applies))


def _had(fit: Findings, shares: Floats) -> str:
    """Word an ancestor's probabilities. A state that no language has is named only if it is the likeliest."""
    best, chance = likeliest(fit.states, shares), round(shares.max(), 2)
    if chance >= LIKELY:
        return joined("very probably had " if chance >= CLEAR else "probably had ", best)
    others = np.where(np.arange(len(shares)) == shares.argmax(), 0, shares * fit.is_attested)
    return joined("is uncertain: perhaps ", joined(best, likeliest(fit.states, others), between=" or "))


def rests_on_few_families(fit: Findings) -> bool:
    """Tell whether there are too few families to learn what is usual in the world."""
    return len(fit.families) < _FEW_FAMILIES


def depends_on_prior(fit: Findings, root: str) -> bool:
    """Tell whether the root priors disagree on the likeliest state of a tree's root."""
    tables = [table for table in fit.roots_by_prior.values() if root in table.index]
    return len({str(table.loc[root].idxmax()) for table in tables}) > 1


def _estimates(fit: Findings, quantity: str) -> list[float]:
    """Return a parameter's mean and interval, or nothing if the model lacks it."""
    rows = fit.parameters.loc[fit.parameters["quantity"] == quantity, ["mean", "low", "high"]]
    return rows.iloc[0].tolist() if len(rows) else []


def unusual_rates(fit: Findings) -> pd.DataFrame:
    """Return the family rates that stand out. Of mere speeds that is one a family, and none unless speeds differ."""
    unusual = fit.family_rates[fit.family_rates["stands_out"]]
    if fit.model[Sharing].kind != "speeds" or not len(unusual):
        return unusual
    speeds_differ = np.exp(_estimates(fit, SPEEDS)[1]) >= _LEAST_FACTOR
    return unusual.loc[(unusual["source"] == unusual["target"]) & bool(speeds_differ)]


def _families(fit: Findings) -> str:
    sentences = []
    if spread := _estimates(fit, SPEEDS):
        middle, low, high = np.exp(spread)
        sentences.append(
            f"A family typically changes faster or slower than the rest by a factor of {_estimate(middle, low, high)}."
            if low >= _LEAST_FACTOR
            else "There is no clear sign that families change at different speeds, though they may typically differ "
            f"by a factor of up to {significant(high)}."
        )
    unusual = unusual_rates(fit)
    if fit.model[Sharing].kind == "speeds":
        sides = {"Faster": unusual[unusual["above"] > 0.5], "Slower": unusual[unusual["above"] < 0.5]}
        sentences += [
            f"{side} than the rest: {listing(rows['family'], 4)}."
            for side, rows in sides.items()
            if len(rows)
        ]
    elif names := unusual["family"].unique().tolist():
        sentences.append(f"{listing(names, 4)} {'stands' if len(names) == 1 else 'stand'} out in some rates.")
    return " ".join(sentences)


def shows_contact(fit: Findings) -> bool:
    """Tell whether the data clearly asks for some contact."""
    return _estimates(fit, CONTACT)[1] >= _LEAST_SHARE


def _contact(fit: Findings) -> str:
    if not (share := _estimates(fit, CONTACT)):
        return ""
    middle, low, high = map(percent, share)
    borrow = "take their state from their area rather than from their ancestors."
    if not shows_contact(fit):
        return f"There is no clear sign of contact, though up to {high} of languages may {borrow}"
    likely = fit.borrowers.loc[fit.borrowers["borrowed"] > 0.5, "name"]
    names = f" Most likely to have borrowed: {listing(likely)}." if len(likely) else ""
    return f"About {middle} of languages (95% interval {low} to {high}) {borrow}{names}"


def _prediction(fit: Findings) -> str:
    commonest = fit.trait.allowed[fit.trait.has_value].mean(axis=0).max()
    verdict = " So the model predicts no better than that." if fit.prediction.accuracy <= commonest else ""
    return (
        f"With each language left out in turn, the model predicts {percent(fit.prediction.accuracy, 1)} right "
        f"(mean log score {decimal(fit.prediction.log_score, 3)}). Always guessing the commonest state would get "
        f"{percent(commonest, 1)}.{verdict}"
    )
