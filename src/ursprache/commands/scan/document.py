"""What a scan says. It is drawn from the summary alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from ursprache.analysis.trait_profile import SHUFFLES
from ursprache.commands.scan.rows import Row, Summary, label, legend, marks, ranked, subject
from ursprache.core.numbers import (
    decimal,
    duration_unit,
    percent,
    rate_unit,
    significant,
    span,
    whole,
    with_error,
)
from ursprache.core.study import Citation
from ursprache.core.words import counted, listing
from ursprache.formats.citations import reference
from ursprache.report.blocks import (
    Block,
    Bullets,
    Cells,
    Columns,
    Document,
    Section,
    Table,
    catalogued,
    page_only,
)
from ursprache.report.phrases import aside, by_view, joined, link, shorten, strong
from ursprache.report.sections.convergence import worst_diagnostics
from ursprache.report.sections.methods import credit_blocks

if TYPE_CHECKING:
    from ursprache.commands.scan.result import Scan

_BRIEF_ROWS = 30
_FEWEST_POINTS = 8
_figure = partial(catalogued, "ursprache.commands.scan.figures")
_ADVICE = {
    "not converged": "Do not report these numbers. Raise --draws, or choose a simpler model.",
    "failed": "scan.csv gives the reasons.",
}


def describe(scan: "Scan") -> Document:
    """Rank the traits or the pairs, and list the rows that have no numbers."""
    summary, rows = scan.summary, ranked(scan.summary)
    notes = [*summary["notes"], *(f"Model: {model}." for model in _models(rows))]
    fates = aside(link("languages.csv"), " gives the fate of every row and tip.")
    sections = [Section("Input", [Bullets(notes), fates])]
    if summary["scanned"] == "pairs":
        title = f"Dependencies in {counted(len(summary['rows']), 'pair')} of traits of {summary['source']}"
        findings, results = _pair_findings, _pair_sections
    else:
        title = f"Stability of {counted(len(summary['rows']), 'trait')} of {summary['source']}"
        findings, results = _trait_findings, _trait_sections
    sections += results(summary, rows) if rows else []
    sections += [Section("Not fitted", [_unfitted(summary)]), Section("Methods", [_methods(summary, rows)])]
    cautions = [
        f"{status.capitalize()}: {listing(subjects)}. {advice}"
        for status, advice in _ADVICE.items()
        if (subjects := [subject(row) for row in summary["rows"] if row["status"] == status])
    ]
    converged = [row for row in rows if row["converged"]]
    sentences = list(findings(summary, converged)) if converged else []
    return Document(title, "", cautions, sentences, _trust(summary, rows), sections)


def _models(rows: list[Row]) -> list[str]:
    """Return the models that were fitted, the commonest first."""
    return [model for model, _ in Counter(row["model"] for row in rows).most_common()]


def _trust(summary: Summary, rows: list[Row]) -> str:
    if not rows:
        return "Nothing could be fitted."
    converged = sum(row["converged"] for row in rows)
    worst = worst_diagnostics(min(row["ess_min"] for row in rows), max(row["rhat_max"] for row in rows))
    return (
        f"Fitted {len(rows):,} of {counted(len(summary['rows']), summary['scanned'].removesuffix('s'))}, and "
        f"{'each' if converged == len(rows) else whole(converged)} converged: {worst}."
    )


def _duration(value: float | None) -> str:
    """Write a duration. JSON has no number for an endless one."""
    return "∞" if value is None else significant(value)


def _named(trait: str, name: str) -> str:
    return name if name.startswith(trait) else f"{trait} ({name})"


def _favoured(summary: Summary, pair: Row) -> str:
    """Name a pair's favoured types, with the meanings of their codes: "0+1" may be "absent+present"."""
    of_a, of_b = (summary.get("meanings", {}).get(pair[trait], {}) for trait in ("trait_a", "trait_b"))
    return re.sub(
        r"(\S+)\+(\S+)", lambda ab: f"{of_a.get(ab[1], ab[1])}+{of_b.get(ab[2], ab[2])}", pair["favoured"]
    )


def _trait_findings(summary: Summary, rows: list[Row]) -> Iterator[str]:
    per, unit = rate_unit(summary["dated"]), duration_unit(summary["dated"])
    extremes = {"most": rows[0], "least": rows[-1]} if len(rows) > 1 else {}
    for degree, row in extremes.items():
        yield (
            f"The {degree} stable is {_named(row['trait'], row['name'])}, with {significant(row['rate'])} changes "
            f"{per} ({span(row['rate_low'], row['rate_high'])}) and a half-life of {_duration(row['half_life'])} "
            f"{unit}. Its commonest state is that of {percent(row['commonest_share'])} of {row['languages']:,} "
            "languages."
        )
    longest = max(rows, key=lambda row: row["memory"] or math.inf)
    if longest is not rows[0]:
        yield (
            f"Allowing for how common its states are, {_named(longest['trait'], longest['name'])} lasts longest: "
            f"its memory is {_duration(longest['memory'])} {unit}."
        )
    with_signal = sum(row["signal_p"] <= 0.05 for row in rows)
    with_gain = sum(row["predictive_gain"] > 0 for row in rows)
    yield (
        f"Relatives are more alike than shuffled tips in {with_signal:,} of {counted(len(rows), 'trait')} "
        f"(p ≤ 0.05), and the trees predict {with_gain:,} better than family frequencies do."
    )


def _pair_findings(summary: Summary, rows: list[Row]) -> Iterator[str]:
    discoveries = [row for row in rows if row["discovery"]]
    yield (
        f"{len(discoveries):,} of {counted(len(ranked(summary)), 'tested pair')} "
        f"{'is' if len(discoveries) == 1 else 'are'} correlated, at a false discovery rate of "
        f"{summary['fdr'] * 100:g}%."
    )
    for best in discoveries[:1]:
        yield (
            f"The evidence is strongest for {_named(best['trait_a'], best['name_a'])} with "
            f"{_named(best['trait_b'], best['name_b'])}: the log Bayes factor is "
            f"{decimal(best['log_bayes_factor'], 1)}, and the favoured types are {_favoured(summary, best)}."
        )
    if doubtful := [
        row for row in rows if row["verdict"] in ("not replicated", "few origins", "lineage-specific")
    ]:
        yield (
            f"The dependent model also fits better in {counted(len(doubtful), 'pair')} whose association does "
            f"not recur widely enough to count: {listing(map(subject, doubtful))}."
        )


def _trait_sections(summary: Summary, rows: list[Row]) -> list[Section]:
    per, unit = rate_unit(summary["dated"]), duration_unit(summary["dated"])
    labels = [(label(row["trait"], row["name"]), marks(row)) for row in rows]
    columns: Cells = {
        "Trait": [by_view(brief=shorten(name, 72) + signs, page=name + signs) for name, signs in labels],
        aside("N"): [whole(row["languages"]) for row in rows],
        aside("Share"): [percent(row["commonest_share"]) for row in rows],
        "Rate": [significant(row["rate"]) for row in rows],
        "95% interval": [span(row["rate_low"], row["rate_high"]) for row in rows],
        "Half-life": [_duration(row["half_life"]) for row in rows],
        aside("Memory"): [_duration(row["memory"]) for row in rows],
        "Signal": [decimal(row["signal"]) for row in rows],
        "Gain": [decimal(row["predictive_gain"]) for row in rows],
    }
    meanings = {
        "N, Share": "the languages with a value, and the share of the commonest state among them.",
        "Rate": f"expected changes {per} along one lineage, in the long run.",
        "Half-life": f"ln 2 over the rate, in {unit}.",
        "Memory": f"the {unit} in which a lineage loses half of its likeness to its ancestor, beyond chance.",
        "Signal": "the share of changes that the real values save against shuffled ones. 0 is none.",
        "Gain": "how much better than family frequencies the trees predict a language, in mean log score.",
    }
    title = f"The most stable first: changes {per}, and half-life in {unit}"
    shown = _BRIEF_ROWS if len(rows) <= _BRIEF_ROWS else 16
    table = Table(title, columns, footnote=legend(rows), brief_rows=shown, keeps_end=True, sortable=True)
    advice = aside(
        "A trait that nearly all languages share seldom changes, even if its rare states are soon lost. So "
        "read a low rate together with the share of the commonest state, the memory and the signal."
    )
    ranking: list[Block] = [_figure("ranking", summary), advice]
    if len(rows) >= _FEWEST_POINTS:
        ranking.append(Columns([_figure("shares", summary), _figure("signals", summary)]))
    return [Section("Ranking", ranking), Section("All traits", [_glossary(meanings), table])]


def _pair_sections(summary: Summary, rows: list[Row]) -> list[Section]:
    def traits(side: str) -> list[str]:
        named = ((row[f"trait_{side}"], row[f"name_{side}"]) for row in rows)
        return [by_view(brief=trait, page=label(trait, name)) for trait, name in named]

    columns: Cells = {
        "Trait": traits("a"),
        "Other trait": traits("b"),
        "Verdict": [row["verdict"] + marks(row) for row in rows],
        aside("Favoured types"): [_favoured(summary, row) if row["discovery"] else "" for row in rows],
        "N": [whole(row["languages"]) for row in rows],
        "Log BF": [with_error(row["log_bayes_factor"], row["log_bayes_factor_error"], 1) for row in rows],
        "q": ["<0.001" if row["q_value"] < 0.001 else significant(row["q_value"]) for row in rows],
        "Discovery": [strong("yes") if row["discovery"] else "no" for row in rows],
    }
    meanings = {
        "Verdict": "that of the pair by itself. A discovery holds among all the pairs that were tested.",
        "N": "the languages with a value for both traits.",
        "Log BF": "the natural logarithm of the Bayes factor for dependence, with its standard error.",
        "q": "the lowest false discovery rate at which the pair is a discovery.",
    }
    title = "The strongest evidence first"
    table = Table(
        title, columns, text_columns=4, footnote=legend(rows), brief_rows=_BRIEF_ROWS, sortable=True
    )
    advice = aside(
        "Each pair is tested by itself. Two traits that both depend on a third are therefore linked too, and a "
        "line does not say which trait leads. Traits whose definitions overlap are correlated by definition."
    )
    network = Section("Network", [_figure("network", summary), advice])
    return [network, Section("All pairs", [_glossary(meanings), table])]


@page_only
def _glossary(meanings: dict[str, str]) -> Iterator[Block]:
    items = [joined(strong(name), f": {meaning}") for name, meaning in meanings.items()]
    yield Bullets([*items, joined(link("scan.csv"), " has every row and column.")])


def _unfitted(summary: Summary) -> Table:
    subjects: dict[tuple[str, str], list[str]] = {}
    for row in summary["rows"]:
        if row["converged"] is None:
            subjects.setdefault((row["status"], row["reason"]), []).append(subject(row))
    columns: Cells = {
        summary["scanned"].capitalize(): [listing(names, 3) for names in subjects.values()],
        "Status": [status for status, _ in subjects],
        "Reason": [reason for _, reason in subjects],
    }
    return Table("Not fitted", columns, text_columns=3)


@page_only
def _methods(summary: Summary, rows: list[Row]) -> Iterator[Block]:
    keys = ["maurits2014"]
    fitting = (
        "as a continuous-time Markov chain on trees (Maurits & Griffiths 2014), with Ursprache "
        f"{summary['version']}. {summary['trees']['description']} The model was: "
        f"{'. Or, depending on the trait: '.join(_models(rows))}. {_trust(summary, rows)}"
    )
    if rows and summary["scanned"] == "pairs":
        keys += ["pagel1994", "wang2022"]
        yield (
            f"Each pair of traits of {summary['source']} was fitted, as independent and as dependent (Pagel "
            f"1994), {fitting}"
        )
        yield (
            "A pair kept its Bayes factor if both models converged and its association recurred in independent "
            "lineages and regions. The others counted as tests without evidence. The false discovery rate was "
            f"held to {summary['fdr'] * 100:g}% by the e-BH procedure (Wang & Ramdas 2022), with the Bayes factors "
            "as e-values, which allows for any dependence between the tests."
        )
    elif rows:
        yield f"Each trait of {summary['source']} was fitted {fitting}"
        yield (
            "A trait's rate is the posterior mean of the expected number of changes at equilibrium. Its signal "
            f"compares its parsimony score with those of {SHUFFLES} shuffles of its values over the tips. Its gain "
            "is the mean log probability of each language's value given all the others, less that under the "
            "frequencies in the rest of its family."
        )
    works = [*(Citation(**citation) for citation in summary["citations"]), *map(reference, keys)]
    yield from credit_blocks(works, summary["settings"])
