"""The page of a scan, drawn from its summary alone."""

from ursprache.analysis.trait_profile import SHUFFLES
from ursprache.commands.correlate.old_page import PAGEL
from ursprache.commands.scan import words
from ursprache.commands.scan.figures import MOST_EDGES, network_figure, ranking_figure, scatter_figure
from ursprache.commands.scan.words import Row, Summary
from ursprache.core.study import Citation
from ursprache.report.credit import MODEL_PAPER, article, methods_section
from ursprache.report.numbers import significant, span
from ursprache.report.page import Block, Bullets, Columns, Page, Picture, Section, Table, joined, link, strong

_MOST_ROWS = 1000
_FEWEST_POINTS = 8
_E_VALUES = article(
    "wang2022",
    "Wang, R. & Ramdas, A.",
    "Wang, Ruodu and Ramdas, Aaditya",
    "False discovery rate control with e-values",
    "Journal of the Royal Statistical Society B",
    "84: 822–852",
    "10.1111/rssb.12489",
)


def scan_page(summary: Summary) -> Page:
    """Rank the traits or draw the network of the pairs, and list the rows that have no numbers."""
    rows, is_paired = words.ranked(summary), summary["scanned"] == "pairs"
    sections = (_pair_sections if is_paired else _trait_sections)(summary, rows) if rows else []
    if others := words.unfitted(summary):
        header = [summary["scanned"].capitalize(), "Status", "Reason"]
        sections.append(
            Section("Not fitted", [Table(header, others[:_MOST_ROWS], _rest(len(others)), texts=3)])
        )
    fates = joined(link("languages.csv", "languages.csv"), " gives the fate of every row and tip.")
    sections.append(Section("Input", [Bullets(summary["notes"]), fates]))
    works = [*(Citation(**citation) for citation in summary["citations"]), MODEL_PAPER]
    works += [PAGEL, _E_VALUES] * is_paired
    sections.append(methods_section(_methods(summary) if rows else [], works, summary["settings"]))
    models = words.models(summary)
    subtitle = f"{models[0][0].upper()}{models[0][1:]}." if models else ""
    lead, cautions = words.findings(summary), words.cautions(summary)
    return Page(words.title(summary), subtitle, lead, cautions, words.trust(summary), sections)


def _trait_sections(summary: Summary, rows: list[Row]) -> list[Section]:
    per, unit = words.units(summary)
    caption = f"Expected changes {per}, with 95% intervals. The most stable trait is at the top."
    ranking: list[Block] = [
        Picture(ranking_figure(summary), f"{caption} {words.legend(summary)}"),
        "A trait that nearly all languages share seldom changes, even if its rare states are soon lost. So "
        "read a low rate together with the share of the commonest state, the memory and the signal.",
    ]
    if len(rows) >= _FEWEST_POINTS:
        panels = (
            ("commonest_share", "Share of the commonest state", "Lopsided traits lie high."),
            ("signal", "Signal", "Traits that descent explains well lie high."),
        )
        ranking.append(Columns([Picture(scatter_figure(summary, *axis), text) for *axis, text in panels]))
    cells = [
        [
            words.label(row["trait"], row["name"]) + words.marks(row),
            f"{row['languages']:,}",
            f"{row['commonest_share']:.0%}",
            significant(row["rate"]),
            span(row["rate_low"], row["rate_high"]),
            words.duration(row["half_life"]),
            words.duration(row["memory"]),
            f"{row['signal']:z.2f}",
            f"{row['predictive_gain']:+z.2f}",
        ]
        for row in rows[:_MOST_ROWS]
    ]
    header = [
        "Trait",
        "N",
        "Share",
        "Rate",
        "95% interval",
        "Half-life",
        "Memory",
        "Signal",
        "Gain",
    ]
    meanings = {
        "N, Share": "the languages with a value, and the share of the commonest state among them.",
        "Rate": f"expected changes {per} along one lineage, in the long run.",
        "Half-life": f"ln 2 over the rate, in {unit}.",
        "Memory": f"the {unit} in which a lineage loses half of its likeness to its ancestor, beyond chance.",
        "Signal": "the share of changes that the real values save against shuffled ones. 0 is none.",
        "Gain": "how much better than family frequencies the trees predict a language, in mean log score.",
    }
    table = Table(header, cells, f"{_rest(len(rows))} {words.legend(summary)}".strip(), sortable=True)
    return [Section("Ranking", ranking), Section("All traits", [_glossary(meanings), table])]


def _pair_sections(summary: Summary, rows: list[Row]) -> list[Section]:
    count = sum(row["discovery"] for row in rows)
    caption = "A line joins two correlated traits. The thicker it is, the larger the Bayes factor."
    caption += f" Only the strongest {MOST_EDGES} of {count:,} are drawn." * (count > MOST_EDGES)
    network: list[Block] = [
        Picture(network_figure(summary), caption if count else "No pair is a discovery."),
        "Each pair is tested by itself. Two traits that both depend on a third are therefore linked too, and a "
        "line does not say which trait leads. Traits whose definitions overlap are correlated by definition.",
    ]
    cells = [
        [
            words.label(row["trait_a"], row["name_a"]),
            words.label(row["trait_b"], row["name_b"]),
            (strong if row["discovery"] else str)(row["verdict"] + words.marks(row)),
            row["favoured"] if row["discovery"] else "",
            f"{row['languages']:,}",
            f"{row['log_bayes_factor']:z.1f} ± {row['log_bayes_factor_error']:.1f}",
            words.q_text(row["q_value"]),
        ]
        for row in rows[:_MOST_ROWS]
    ]
    header = ["Trait", "Other trait", "Verdict", "Favoured types", "N", "Log BF", "q"]
    meanings = {
        "Verdict": "that of the pair by itself. It is in bold if the pair is a discovery among all pairs.",
        "N": "the languages with a value for both traits.",
        "Log BF": "the natural logarithm of the Bayes factor for dependence, with its standard error.",
        "q": "the lowest false discovery rate at which the pair is a discovery.",
    }
    table = Table(
        header, cells, f"{_rest(len(rows))} {words.legend(summary)}".strip(), texts=4, sortable=True
    )
    return [Section("Network", network), Section("All pairs", [_glossary(meanings), table])]


def _glossary(meanings: dict[str, str]) -> Bullets:
    items = [joined(strong(name), f": {meaning}") for name, meaning in meanings.items()]
    return Bullets([*items, joined(link("scan.csv", "scan.csv"), " has every row and column.")])


def _rest(count: int) -> str:
    return f"The first {_MOST_ROWS:,} of {count:,}." if count > _MOST_ROWS else ""


def _methods(summary: Summary) -> list[str]:
    fitting = (
        "as a continuous-time Markov chain on trees (Maurits & Griffiths 2014), with Ursprache "
        f"{summary['version']}. {summary['trees']['description']} The model was: "
        f"{'. Or, depending on the trait: '.join(words.models(summary))}. {words.trust(summary)}"
    )
    if summary["scanned"] == "pairs":
        return [
            f"Each pair of traits of {summary['source']} was fitted, as independent and as dependent (Pagel "
            f"1994), {fitting}",
            "A pair kept its Bayes factor if both models converged and its association recurred in independent "
            "lineages and regions. The others counted as tests without evidence. The false discovery rate was "
            f"held to {summary['fdr'] * 100:g}% by the e-BH procedure (Wang & Ramdas 2022), with the Bayes factors "
            "as e-values, which allows for any dependence between the tests.",
        ]
    return [
        f"Each trait of {summary['source']} was fitted {fitting}",
        "A trait's rate is the posterior mean of the expected number of changes at equilibrium. Its signal "
        f"compares its parsimony score with those of {SHUFFLES} shuffles of its values over the tips. Its gain is "
        "the mean log probability of each language's value given all the others, less that under the "
        "frequencies in the rest of its family.",
    ]
