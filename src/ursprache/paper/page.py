"""The study's report: each analysis with its figures, and under it the claims that it bears on."""

import math
from typing import TYPE_CHECKING, Any

from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.paper.figures import DYNAMICS, SWEEPS
from ursprache.paper.measures import measure
from ursprache.paper.recipe import FAMILIES, MAIN, METHODS, MILLENNIA
from ursprache.paper.stages import rows_of
from ursprache.paper.terminal import (
    TITLE,
    cell,
    describe_replication,
    describe_setting,
    describe_tally,
    headlines,
    tally,
)
from ursprache.paper.verdicts import HOLDS, RIVALS, RULE
from ursprache.report.blocks import Document
from ursprache.report.credit import MODEL_PAPER, SAMPLER_PAPER, methods_section
from ursprache.report.numbers import probability, significant, span
from ursprache.report.page import (
    Block,
    Bullets,
    Columns,
    Details,
    Heading,
    Page,
    Picker,
    Picture,
    Section,
    Table,
    joined,
    link,
    strong,
)

if TYPE_CHECKING:
    from ursprache.paper.replication import Replication

_ORDERS = list(WORD_ORDERS)


def replication_page(found: "Replication") -> Page:
    """Lay out the whole study."""
    models, main = found.tables["models"], found.main
    trust = (
        f"{int(models['converged'].sum())} of {len(models)} models converged. The least effective sample size is "
        f"{int(models['ess'].min()):,}, and the largest R-hat is {models['rhat'].max():.3f}."
    )
    parts = (_verdicts, _data, _models, _dynamics, _ancestors, _deep_time, _reliability, _ancient)
    citations = [MODEL_PAPER, *main.study.citations, SAMPLER_PAPER]
    sections = [*(part(found) for part in parts), methods_section(_methods(found), citations, main.settings)]
    return Page(TITLE, describe_setting(found), _lead(found), found.cautions, trust, sections)


def _lead(found: "Replication") -> list[str]:
    """Give the tally, and our range for the paper's chief results over the three kinds of trees that count."""
    by_trees = [measure(found.tables, trees) for trees in (MAIN, *RIVALS)]

    def spread(name: str) -> str:
        values = [float(measures[name].value) for measures in by_trees]
        return f"{probability(min(values))} to {probability(max(values))}"

    return [
        describe_tally(found),
        f"Over three kinds of trees, the probability that SOV prefers SVO to VSO as its successor is "
        f"{spread('SOV>SVO above SOV>VSO')}, and that VSO prefers SVO to SOV, {spread('VSO>SVO above VSO>SOV')}.",
        f"The probability that SOV is the most stable order is {spread('most stable SOV')}.",
        f"The probability that all families had an SOV ancestor peaks at {spread('ancestor most SOV')}.",
    ]


def _picture(found: "Replication", name: str, caption: str) -> Picture:
    number = name.partition("-")[0]
    title = [strong(f"Fig. {number}. ")] if any(map(str.isdigit, number)) else []
    return Picture(found.figures[name], joined(*title, caption))


def _claims(found: "Replication", topic: str) -> Details:
    claims = found.details[found.details["topic"] == topic]
    rivals = [trees for trees in RIVALS if claims[trees].notna().any()]
    rows = [
        [
            row["claim"],
            row["source"],
            _marked(row["verdict"]),
            cell(row["paper"]),
            cell(row["ours"]),
            "" if math.isnan(row["low"]) else f"{cell(row['low'])} to {cell(row['high'])}",
            *(cell(row[trees]) for trees in rivals),
        ]
        for row in claims.to_dict("records")
    ]
    header = ["Claim", "Source", "Verdict", "Paper", "Ours", "Low to high", *map(str.capitalize, rivals)]
    held = int((claims["verdict"] == HOLDS).sum())
    return Details(f"{topic}: {held} of {len(claims)} claims hold", [Table(header, rows, texts=3)])


def _marked(verdict: str) -> str:
    return verdict if verdict == HOLDS else strong(verdict)


def _verdicts(found: "Replication") -> Section:
    header, rows = headlines(found)
    rows = [[claim, _marked(verdict), *values] for claim, verdict, *values in rows]
    caption = (
        "The paper's main findings. Ours are on combination trees, with the two rival kinds beside them."
    )
    return Section(
        "Verdicts",
        [
            Table(header, rows, caption, texts=2),
            Table(*tally(found), "All claims. Many restate each other, so the counts are no score."),
            Heading("The rule"),
            Bullets(RULE),
            joined(
                "Each section ends with its claims, and ",
                link("claims.csv", "claims.csv"),
                " has them all. Figures carry the paper's numbers.",
            ),
        ],
    )


def _data(found: "Replication") -> Section:
    counts = found.tables["sample"].set_index("family").loc[list(FAMILIES)]
    counts.loc["Total"] = counts.sum()
    rows = [[str(family), *map(cell, [*row, row.sum()])] for family, row in counts.iterrows()]
    blocks: list[Block] = [
        Table(["Family", *_ORDERS, "All"], rows, joined(strong("Table S1. "), found.main.study.notes[0])),
        _claims(found, "Sample"),
        Heading("Trees"),
    ]
    if "correlations" in found.tables:
        table: Any = found.tables["correlations"]
        header = [
            f"{name} ({rows['languages'].iloc[0]} languages)" for name, rows in table.groupby("reference")
        ]
        rows = [[name, *map(cell, part["correlation"])] for name, part in table.groupby("method", sort=False)]
        caption = (
            "Correlation of each distance with the path lengths in the trees that it was calibrated on, those of "
            "Gray, Drummond and Greenhill (2009) and Bouckaert et al. (2012)."
        )
        blocks.append(Table(["Distance", *header], rows, caption))
    else:
        blocks.append(found.not_run[0])
    caption = "Combination trees of Indo-European. A branch's length includes its rate multiplier."
    return Section(
        "Sample", [*blocks, _picture(found, "S1-example-trees", caption), _claims(found, "Distances")]
    )


def _models(found: "Replication") -> Section:
    rows = [
        [
            row["trees"],
            row["model"],
            *(cell(row[name]) for name in ("parameters", "log_likelihood", "bic", "draws")),
        ]
        for row in found.tables["models"].query("model != 'shuffled'").to_dict("records")
    ]
    caption = (
        "The log-likelihood is the largest met among all trees and draws, of which the paper has 100,000. "
        "BIC uses the true numbers of languages and of free rates, where the paper has 615, and 36 or 216."
    )
    header = ["Trees", "Rates", "Parameters", "Log-likelihood", "BIC", "Draws"]
    table = Table(header, rows, joined(strong("Table S2. "), caption), texts=2)
    return Section("Models", [table, _claims(found, "Choice of model")])


def _dynamics(found: "Replication") -> Section:
    panels = {trees: _dynamics_on(found, trees) for trees in METHODS}
    caption = "The probability that each order is the most stable, under each family's own rates."
    return Section(
        "Change",
        [
            Picker("Trees", panels),
            _claims(found, "Stability"),
            _claims(found, "Directions of change"),
            Heading("Separate rates for each family"),
            _picture(found, "most-stable-by-family", caption),
            _picture(found, "S11-ancestors", "Each root against t, under the family's own rates."),
            _claims(found, "Separate rates"),
        ],
    )


def _dynamics_on(found: "Replication", trees: str) -> list[Block]:
    lifetimes = [
        [
            row.state,
            significant(row.median),
            span(row.low, row.high),
            significant(row.exit_rate_mean * MILLENNIA),
            probability(row.most_stable),
        ]
        for row in rows_of(found.tables, "lifetimes", trees).itertuples()
    ]
    directions = [
        [
            *(change.replace(">", " → ") for change in (row.change, row.rival)),
            probability(row.probability),
            significant(row.ratio),
            span(row.low, row.high),
        ]
        for row in rows_of(found.tables, "directions", trees).itertuples()
    ]
    pictures = [
        _picture(
            found, f"{DYNAMICS[trees]}-transitions", f"Where an order goes when it changes, on {trees} trees."
        ),
        _picture(found, f"{DYNAMICS[trees]}-lifetimes", "The posterior of each order's mean lifetime."),
    ]
    return [
        Columns(pictures),
        Table(
            ["Order", "Median lifetime, years", "95% interval", "λ per 10,000 years", "Most stable"],
            lifetimes,
        ),
        Table(
            ["Change", "Is faster than", "Probability", "Median ratio", "95% interval"], directions, texts=2
        ),
    ]


def _ancestors(found: "Replication") -> Section:
    panels = {
        trees: [
            _picture(found, f"{SWEEPS[trees]}-ancestors", f"Each family's root against t, on {trees} trees.")
        ]
        for trees in METHODS
    }
    priors = [
        _picture(found, "S3-ancestors", "The roots with the stationary distribution as their prior."),
        _picture(found, "S4-ancestors", "The roots with today's distribution as their prior."),
    ]
    text = (
        "Under a uniform prior a short-lived order can look ancestral, since it may have turned into anything. "
        "The prior P_t weighs each order by the chance that it lasts t years. At t = 0 it is uniform."
    )
    return Section("Ancestors", [text, Picker("Trees", panels), Columns(priors), _claims(found, "Ancestors")])


def _deep_time(found: "Replication") -> Section:
    youngest = rows_of(found.tables, "common_ancestor").iloc[0]
    ancestor = (
        "The order of a common ancestor of the seven families. A draw in which a family is older than the ancestor "
        f"is left out at that age: {1 - youngest['share_of_draws']:.1%} of them at {youngest['age']:,.0f} years."
    )
    pictures = [
        _picture(found, "3A-common-ancestor", ancestor),
        _picture(found, "3B-forecast", "Each order's expected share of languages, with its 95% interval."),
    ]
    rows = []
    for trees in METHODS:
        crossing = rows_of(found.tables, "overtaking", trees).iloc[0]
        shares = rows_of(found.tables, "long_run", trees).set_index("state").loc[["SOV", "SVO"]]
        times = "{} ({} to {})".format(*crossing[["mean_curves", "low", "high"]].map(significant)).replace(
            "∞", "never"
        )
        ends = [f"{row.mean:.2f} ({row.low:.2f} to {row.high:.2f})" for row in shares.itertuples()]
        rows.append([trees, probability(crossing["probability"]), times, *ends])
    header = ["Trees", "SVO overtakes SOV", "After years", "Stationary SOV", "Stationary SVO"]
    caption = "The time is that at which the mean curves cross. “Never” means not within 100,000 years."
    return Section(
        "Past and future",
        [
            Columns(pictures),
            Table(header, rows, caption),
            _picture(found, "roots-given-SOV", "Each family's root, given that the common ancestor was SOV."),
            _claims(found, "Past and future"),
        ],
    )


def _reliability(found: "Replication") -> Section:
    tables = found.tables
    trials = len(tables["recovery"]) // tables["recovery"]["exit_rate"].nunique()
    recovery = (
        f"How often the likeliest root of a simulated family is the true one, in {trials} trials a point."
    )
    halves = (
        f"Agreement in {len(tables['split_half'])} pairs of halves, each half on its own trees. The paper's figure "
        "is taken to be that of whole matrices, which their diagonals raise."
    )
    rows = [
        [
            name,
            *map(significant, rows_of(tables, "lifetimes", model=model)["median"]),
            cell(rows_of(tables, "models", model=model)["log_likelihood"].item()),
        ]
        for name, model in (("True", "common"), ("Shuffled", "shuffled"))
    ]
    caption = "Median lifetimes in years, with the orders as they are and shuffled within each family."
    return Section(
        "Reliability",
        [
            Columns([_picture(found, "S2-recovery", recovery), _picture(found, "split-half", halves)]),
            Table(["Tips", *_ORDERS, "Log-likelihood"], rows, caption),
            _picture(found, "shuffled-ancestors", "Each family's root against t, after shuffling."),
            _claims(found, "Reliability"),
        ],
    )


def _ancient(found: "Replication") -> Section:
    block: Block
    if "ancient" in found.tables:
        table = found.tables["ancient"]
        names = {"modern": "Modern languages", "ancient": "With Hittite and Tocharian A and B as SOV"}
        rows = [
            [names[row["tips"]], str(row["languages"]), *(probability(row[state]) for state in _ORDERS)]
            for row in table.to_dict("records")
        ]
        caption = (
            "The root of Indo-European on the posterior trees of Bouckaert et al. (2012), under the main model's "
            f"mean rates and a uniform prior. It is the same node in both rows, {cell(table['age'].iloc[0])} years old."
        )
        block = Table(["Tips", "Languages", *_ORDERS], rows, caption)
    else:
        block = found.not_run[-1]
    return Section("Ancient languages", [block, _claims(found, "Ancient languages")])


def _methods(found: "Replication") -> list[str]:
    sampler = str(found.main.settings["options"].get("sampler")).casefold()
    main = (
        "the paper's Metropolis sampler, and the others with NUTS"
        if sampler == "metropolis"
        else "NUTS, as were the others"
    )
    return [
        "Trees were built by neighbour joining, as in the paper and with its ages, but from Glottolog's "
        "classification in place of Ethnologue's. Each of the 30 rates had an exponential prior with a mean of 1/3 "
        "per 10,000 years, and each root a uniform prior. Every tree gave equally many draws. Other root priors were "
        "applied to each draw afterwards.",
        f"The main model has {MAIN} trees and rates common to all families. It was sampled with {main}.",
    ]


def describe(result: "Replication") -> Document:
    return Document(lambda: describe_replication(result), lambda: replication_page(result))
