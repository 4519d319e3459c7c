"""The words and tables of a correlation, which the terminal and the page share."""

from collections.abc import Iterator
from typing import NamedTuple

from ursprache.analysis.findings import Findings
from ursprache.analysis.pairs.dependence import Dependence
from ursprache.report.numbers import probability, rate_unit, share_span, significant, span

_CLEAR_ORDER = 0.9
"""A trait is said to change first if that has at least this probability."""


class Rows(NamedTuple):
    """A table of text, whose first ``texts`` columns are names."""

    title: str
    header: list[str]
    rows: list[list[str]]
    texts: int = 1


def evidence_sentence(found: Dependence[Findings]) -> str:
    """Give the Bayes factor and the evidences that it comes from."""
    dependent, independent = ("{:.2f} ± {:.2f}".format(*evidence) for evidence in found.evidences[::-1])
    return (
        f"Log Bayes factor {found.log_bayes_factor:.2f} ± {found.error:.2f} (natural logarithm, not doubled), from "
        f"log marginal likelihoods of {dependent} if dependent and {independent} if independent."
    )


def odds_sentence(found: Dependence[Findings]) -> str:
    """Say how strongly the equilibrium pairs the states."""
    odds = found.odds_ratio
    return (
        f"In the long run, the odds ratio in favour of {' and '.join(found.favoured)} is "
        f"{significant(odds['median'])} ({span(odds['low'], odds['high'])})."
    )


def order_sentences(found: Dependence[Findings]) -> list[str]:
    """Say which trait changes first, on each way between the favoured types."""
    sentences = []
    for row in found.order.to_dict("records"):
        way = f"From {row['source']} to {row['target']}"
        share = f"{share_span(row['mean'], row['low'], row['high'])} of cases"
        sentences.append(
            f"{way}, {row['first']} tends to change first: the way leads through {row['via']} in {share}."
            if row["probability"] >= _CLEAR_ORDER
            else f"{way}, neither trait clearly changes first: {row['first']} does in {share}."
        )
    return sentences


def rate_rows(found: Dependence[Findings]) -> Iterator[Rows]:
    """Lay out the eight rates, in a table for each trait."""
    unit = rate_unit(found.study.trees.dated)
    first, second = found.study.traits
    for trait, other in ((first, second), (second, first)):
        rows = [
            [
                f"{row['source']} → {row['target']}",
                row["context"],
                significant(row["mean"]) + "*" * row["prior_only"],
                span(row["low"], row["high"]),
                probability(row["faster"]),
            ]
            for row in found.rates[found.rates["trait"] == trait.id].to_dict("records")
        ]
        header = ["Change", f"If {other.id} is", "Mean", "95% interval", "Faster"]
        yield Rows(f"How {trait.id} changes, {unit}", header, rows, 2)


def rate_legend(found: Dependence[Findings]) -> list[str]:
    """Explain the tables of rates."""
    legend = ["Faster: the probability that the change is faster than beside the other trait's other state."]
    return legend + ["* The data says little about this rate: it rests on the prior."] * bool(
        found.rates["prior_only"].any()
    )


def equilibrium_rows(found: Dependence[Findings]) -> Rows:
    """Lay out each type's share, today and in the long run."""
    rows = [
        [
            row["type"],
            f"{row['today']:.0%}",
            share_span(row["mean"], row["low"], row["high"]),
            f"{row['independent']:.0%}",
        ]
        for row in found.equilibrium.to_dict("records")
    ]
    header = [" + ".join(trait.id for trait in found.study.traits), "Today", "Long run", "If independent"]
    return Rows("The share of each type", header, rows)


def family_rows(found: Dependence[Findings], most: int) -> Rows:
    """Lay out the families that weigh most, for or against dependence."""
    families, shown = found.families, found.weightiest(most)
    has_odds, rows = "odds_ratio" in families, []
    for row in shown.to_dict("records"):
        forks = [f"{row[name]:.1f}" for name in ("origins", "exceptions")]
        rows.append(
            [row["family"], f"{row['languages']:,}", f"{row['gain']:.1f}", f"{row['share']:.0%}", *forks]
        )
        if has_odds:
            own = f"{significant(row['odds_ratio'])} ({span(row['low'], row['high'])})"
            rows[-1].append(own if row["odds_ratio"] > 0 else "–")
    part = f": {len(shown)} of {len(families)} families" if len(shown) < len(families) else ""
    header = ["Family", "Languages", "Gain", "Share", "For", "Against", *["Odds ratio"] * has_odds]
    return Rows(f"Where the evidence comes from{part}", header, rows)


FAMILY_LEGEND = (
    "Gain: how much higher the mean log-likelihood is under dependence. For: forks at which sisters are of the "
    "two favoured types. Against: forks at which they are of the two others."
)
