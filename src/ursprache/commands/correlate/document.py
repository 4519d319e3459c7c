"""What a correlation says."""

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from ursprache.analysis.findings import Findings
from ursprache.analysis.pairs.dependence import Dependence
from ursprache.analysis.pairs.origins import REGIONS
from ursprache.analysis.pairs.verdict import FEWEST_ORIGINS, LEAST_SCORE, STRONG
from ursprache.core.numbers import (
    decimal,
    percent,
    probability,
    rate_unit,
    share_span,
    whole,
    with_error,
    with_span,
)
from ursprache.formats.citations import reference
from ursprache.report.blocks import (
    Block,
    Cells,
    Columns,
    Details,
    Document,
    Section,
    Table,
    catalogued,
    page_only,
)
from ursprache.report.phrases import aside, joined, strong
from ursprache.report.sections import methods
from ursprache.report.sections.convergence import (
    convergence_blocks,
    convergence_sentence,
    criteria_table,
    estimate_columns,
    prior_footnote,
)
from ursprache.report.sections.input import input_section, placed_rows

Test: TypeAlias = Dependence[Findings]

_figure = partial(catalogued, "ursprache.commands.correlate.figures")
_CLEAR_ORDER = 0.9
"""A trait is said to change first if that has at least this probability."""


def describe(test: Test) -> Document:
    """Give the verdict, and what it rests on."""
    test = test.labelled
    findings: list[str] = [joined(strong(test.verdict.headline), *test.verdict.reasons, between=" ")]
    odds, order = _odds_sentence(test), list(_order_sentences(test))
    if test.correlated:
        findings, odds, order = [*findings, odds, *order], "", []
    convergence = [
        Details(f"The {name} model", [convergence_blocks(fit)]) for name, fit in test.models.items()
    ]
    figures = Columns([_figure("rates", test), _figure("square", test)])
    rates = Details("The eight rates as numbers", _rate_tables(test))
    sections = [
        input_section(test.study, test.dependent.model),
        Section(
            "Verdict", [_evidence_sentence(test), Columns([_conditions(test), _figure("regions", test)])]
        ),
        Section("The four types", [_type_table(test), odds, _map(test)]),
        Section("Changes", [figures, rates, *order]),
        Section("Families", _family_blocks(test)),
        Section("Convergence", convergence),
        Section("Methods", [_methods(test)]),
    ]
    trust = (
        joined(f"{name.capitalize()} model. ", convergence_sentence(fit)) for name, fit in test.models.items()
    )
    subtitle = aside(f"Pagel's test of two traits, on {_sample(test)}")
    return Document(
        test.dependent.trait.name, subtitle, test.cautions, findings, joined(*trust, between="\n"), sections
    )


def _sample(test: Test) -> str:
    return f"{methods.describe_sample(test.dependent)}, with data from {methods.source_name(test.study)}"


def _evidence_sentence(test: Test) -> str:
    independent, dependent = (with_error(*evidence) for evidence in test.evidences)
    return (
        f"Log Bayes factor {with_error(test.log_bayes_factor, test.error)} (natural logarithm, not doubled), from "
        f"log marginal likelihoods of {dependent} if dependent and {independent} if independent."
    )


def _odds_sentence(test: Test) -> str:
    odds = with_span(*(test.odds_ratio[name] for name in ("median", "low", "high")))
    return f"In the long run, the odds ratio in favour of {' and '.join(test.favoured)} is {odds}."


def _order_sentences(test: Test) -> Iterator[str]:
    """Say which trait changes first, on each way between the favoured types."""
    for row in test.order.to_dict("records"):
        way = f"From {row['source']} to {row['target']}"
        share = f"{share_span(row['mean'], row['low'], row['high'])} of cases"
        if row["probability"] >= _CLEAR_ORDER:
            yield f"{way}, {row['first']} tends to change first: the way leads through {row['via']} in {share}."
        else:
            yield f"{way}, neither trait clearly changes first: {row['first']} does in {share}."


def _conditions(test: Test) -> Table:
    conditions = [
        ("Log Bayes factor", test.log_bayes_factor, STRONG, 2),
        ("Independent origins", test.origins, FEWEST_ORIGINS, 0),
        ("Score for agreement", test.score, LEAST_SCORE, 2),
    ]
    rows = [
        (name, decimal(value, digits), f"≥ {least:g}", value >= least)
        for name, value, least, digits in conditions
    ]
    legend = (
        f"A correlation needs all three. An origin is a pair of sister lineages, or of families in one region, that "
        f"are {' and '.join(test.favoured)}. The score is high if such pairs outweigh the opposite ones everywhere."
    )
    return criteria_table(rows, legend)


def _type_table(test: Test) -> Table:
    types = test.equilibrium
    columns: Cells = {
        " + ".join(trait.id for trait in test.study.traits): types["type"],
        "Today": map(percent, types["today"]),
        "Long run": map(share_span, types["mean"], types["low"], types["high"]),
        "If independent": map(percent, types["independent"]),
    }
    caption = (
        "Today counts the languages with both values. The long run is the dependent model's equilibrium."
    )
    return Table("The share of each type", columns, caption=caption)


def _map(test: Test) -> Block:
    """Map the languages that have both values."""
    languages, trait = test.study.languages, test.dependent.trait
    complete = trait.without(trait.allowed.sum(axis=1) > 1)
    return _figure("map", languages, complete) if len(placed_rows(languages, complete)) else ""


def _rate_tables(test: Test) -> list[Table]:
    tables = []
    for trait, other in zip(test.study.traits, test.study.traits[::-1], strict=True):
        rates = test.rates[test.rates["trait"] == trait.id]
        columns: Cells = {
            "Change": rates["source"] + " → " + rates["target"],
            f"If {other.id} is": rates["context"],
            **estimate_columns(rates),
            "Faster": map(probability, rates["faster"]),
        }
        tables.append(
            Table(f"How {trait.id} changes, {rate_unit(test.study.trees.dated)}", columns, text_columns=2)
        )
    legend = "Faster: the probability that the change is faster than beside the other trait's other state."
    tables[-1].footnote = f"{legend} {prior_footnote(test.rates)}".strip()
    return tables


def _family_blocks(test: Test) -> list[Block]:
    if len(test.families) < 2 and not len(test.family_odds):
        return []
    families = test.families.sort_values("gain", key=abs, ascending=False, kind="stable")
    tenths = partial(decimal, decimals=1)
    columns: Cells = {
        "Family": families["family"],
        "Languages": map(whole, families["languages"]),
        "Gain": map(tenths, families["gain"]),
        "Share": map(percent, families["share"]),
        "For": map(tenths, families["origins"]),
        "Against": map(tenths, families["exceptions"]),
    }
    if "odds_ratio" in families:
        odds = families[["odds_ratio", "low", "high"]].to_numpy()
        columns["Odds ratio"] = (with_span(*row) if row[0] > 0 else "–" for row in odds)
    footnote = (
        "Gain: how much higher the mean log-likelihood is under dependence. For: forks at which sisters are of the "
        "two favoured types. Against: forks at which they are of the two others."
    )
    table = Table(
        "Where the evidence comes from",
        columns,
        footnote=footnote,
        order="weightiest families",
        sortable=True,
    )
    figures = [_figure("gains", test), _figure("odds", test) if len(test.family_odds) else ""]
    return [Columns(figures), Details("The families as numbers", [table])]


@page_only
def _methods(test: Test) -> Iterator[Block]:
    fit, names = test.dependent, " and ".join(f"“{trait.name}”" for trait in test.study.traits)
    yield f"We analysed the traits {names} for {_sample(test)}. {methods.describe_trees(fit.study)}"
    yield (
        "We compared the independent and the dependent model of Pagel (1994) by their marginal likelihoods, which "
        "we estimated by bridge sampling. We called the traits correlated if the natural logarithm of the Bayes "
        f"factor was at least {STRONG:g}, if at least {FEWEST_ORIGINS} pairs of sister lineages or neighbouring "
        "families differed in both traits in the favoured direction, and if the covariance between sisters agreed "
        f"across {REGIONS} regions (or across lineages, without coordinates) with a score of at least {LEAST_SCORE}."
    )
    yield f"{fit.model.methods(fit.study)} {methods.describe_sampling(fit)}"
    yield from methods.credit_blocks([reference("pagel1994"), *methods.fit_citations(fit)], fit.settings)
