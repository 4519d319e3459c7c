"""The HTML report of a correlation."""

from dataclasses import replace

from ursprache.analysis.findings import Findings
from ursprache.analysis.pairs.dependence import Dependence
from ursprache.analysis.pairs.origins import REGIONS
from ursprache.analysis.pairs.verdict import FEWEST_ORIGINS, LEAST_SCORE, STRONG
from ursprache.commands.correlate import figures, words
from ursprache.commands.fit.figures.maps import language_map, placed_rows
from ursprache.commands.fit.sections.checks import convergence_blocks
from ursprache.commands.fit.sections.methods import (
    describe_model,
    describe_sample,
    describe_sampling,
    describe_trees,
    fit_citations,
    source_name,
)
from ursprache.report.credit import article, methods_section
from ursprache.report.input_section import input_section
from ursprache.report.page import Block, Columns, Details, Page, Picture, Section, Table, joined, strong

PAGEL = article(
    "pagel1994",
    "Pagel, M.",
    "Pagel, Mark",
    "Detecting correlated evolution on phylogenies: a general method for the comparative analysis of discrete "
    "characters",
    "Proceedings of the Royal Society of London B",
    "255: 37–45",
    "10.1098/rspb.1994.0006",
)
_MOST_LISTED = 300


def correlation_page(found: Dependence[Findings]) -> Page:
    """Put the verdict first, and then what it rests on."""
    study, verdict = found.study, found.verdict
    lead: list[str] = [joined(strong(verdict.headline), " ", " ".join(verdict.reasons))]
    if found.correlated:
        lead += [words.odds_sentence(found), *words.order_sentences(found)]
    sections = [_verdict(found), _types(found), _changes(found), *_families(found), input_section(study)]
    return Page(
        title=found.dependent.trait.name,
        subtitle=f"Pagel's test of two traits, on {_sample(found)}",
        lead=lead,
        cautions=found.cautions,
        trust="Both models converged." * found.converged,
        sections=[*sections, _convergence(found), _methods(found)],
    )


def _sample(found: Dependence[Findings]) -> str:
    used = int(found.dependent.trait.has_value.sum())
    return f"{describe_sample(found.study, used)}, with data from {source_name(found.study)}"


def _table(rows: words.Rows, legend: str = "", sortable: bool = False) -> Table:
    return Table(rows.header, rows.rows, f"{rows.title}. {legend}".strip(), rows.texts, sortable)


def _verdict(found: Dependence[Findings]) -> Section:
    conditions = [
        ("Log Bayes factor", found.log_bayes_factor, STRONG, 1),
        ("Independent origins", found.origins, FEWEST_ORIGINS, 0),
        ("Score for agreement", found.score, LEAST_SCORE, 2),
    ]
    rows = [
        [name, f"{value:,.{decimals}f}", f"{least:g}", "yes" if value >= least else "no"]
        for name, value, least, decimals in conditions
    ]
    legend = (
        f"A correlation needs all three. An origin is a pair of sister lineages, or of families in one region, that "
        f"are {' and '.join(found.favoured)}. The score is high if such pairs outweigh the opposite ones everywhere."
    )
    caption = (
        "Bars to the right favour those types. Each region is named for its largest family and a central "
        "language. Languages without coordinates are grouped by lineage."
    )
    both: list[Block] = [
        Table(["Condition", "Found", "Needed", "Met"], rows, legend),
        Picture(figures.group_figure(found), caption),
    ]
    return Section("Verdict", [words.evidence_sentence(found), Columns(both)])


def _types(found: Dependence[Findings]) -> Section:
    languages, trait = found.study.languages, found.dependent.trait
    legend = "Today counts the languages with both values. The long run is the dependent model's equilibrium."
    blocks: list[Block] = [words.odds_sentence(found), _table(words.equilibrium_rows(found), legend)]
    complete = replace(trait, allowed=trait.allowed | (trait.allowed.sum(axis=1) > 1)[:, None])
    if len(placed_rows(languages, complete)):
        blocks.append(
            Picture(language_map(languages, complete), "The languages with both values.", shrinks=True)
        )
    return Section("The four types", blocks)


def _changes(found: Dependence[Findings]) -> Section:
    pictures = [
        Picture(
            figures.paired_rate_figure(found),
            "Means and 95% intervals. If the traits were independent, the two rates of each change would be equal.",
        ),
        Picture(
            figures.square_figure(found), "The mean rates. A circle's area is its type's long-run share."
        ),
    ]
    tables = [_table(rows) for rows in words.rate_rows(found)]
    details = Details("The eight rates as numbers", [*tables, *words.rate_legend(found)])
    return Section("Changes", [*words.order_sentences(found), Columns(pictures), details])


def _families(found: Dependence[Findings]) -> list[Section]:
    if len(found.families) < 2 and not len(found.family_odds):
        return []
    caption = "How much better the dependent model fits each of the families that weigh most."
    pictures = [Picture(figures.gain_figure(found), caption)]
    if len(found.family_odds):
        caption = f"The largest families' odds ratios for {' and '.join(found.favoured)}, with 95% intervals."
        pictures.append(Picture(figures.odds_figure(found), caption))
    table = _table(words.family_rows(found, _MOST_LISTED), words.FAMILY_LEGEND, sortable=True)
    return [Section("Families", [Columns(pictures), Details("The families as numbers", [table])])]


def _convergence(found: Dependence[Findings]) -> Section:
    return Section(
        "Convergence",
        [Details(f"The {name} model", list(convergence_blocks(run))) for name, run in found.models.items()],
    )


def _methods(found: Dependence[Findings]) -> Section:
    run = found.dependent
    test = (
        "We compared the independent and the dependent model of Pagel (1994) by their marginal likelihoods, which "
        "we estimated by bridge sampling. We called the traits correlated if the natural logarithm of the Bayes "
        f"factor was at least {STRONG:g}, if at least {FEWEST_ORIGINS} pairs of sister lineages or neighbouring "
        "families differed in both traits in the favoured direction, and if the covariance between sisters agreed "
        f"across {REGIONS} regions (or across lineages, without coordinates) with a score of at least {LEAST_SCORE}."
    )
    first, second = (trait.name for trait in run.study.traits)
    data = (
        f"We analysed the traits “{first}” and “{second}” for {_sample(found)}. {describe_trees(run.study)}"
    )
    paragraphs = [data, test, f"{describe_model(run)} {describe_sampling(run)}"]
    works = [PAGEL, *(work for work in fit_citations(run) if work.key != "vehtari2017")]
    return methods_section(paragraphs, works, run.settings)
