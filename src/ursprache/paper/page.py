"""What the study says: the verdicts, and each analysis with its figures and the claims that it bears on."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from ursprache.core.numbers import decimal, percent, probability, significant, span, whole
from ursprache.core.words import counted
from ursprache.formats.citations import reference
from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.paper.measures import measure
from ursprache.paper.recipe import DYNAMICS_FIGURES, FAMILIES, MAIN, METHODS, MILLENNIA, SWEEP_FIGURES
from ursprache.paper.stages import rows_of
from ursprache.paper.verdicts import HOLDS, NOT_RUN, RIVALS, RULE
from ursprache.report.blocks import (
    Block,
    Bullets,
    Cells,
    Columns,
    Details,
    Document,
    Figure,
    Heading,
    Picker,
    Section,
    Table,
    page_only,
)
from ursprache.report.phrases import aside, joined, link, strong
from ursprache.report.sections.convergence import worst_diagnostics
from ursprache.report.sections.methods import credit_blocks

if TYPE_CHECKING:
    from ursprache.paper.replication import Replication

_ORDERS = list(WORD_ORDERS)


def describe(paper: "Replication") -> Document:
    """Lay out the whole study."""
    study, models = paper.main.study, paper.tables["models"]
    languages, trees = f"{len(study.languages):,} languages", counted(len(study.trees), "tree")
    setting = f"{languages} of {study.source} in seven families; {trees} for each model."
    holds, depends, differs, not_run = paper.verdicts.sum()
    total = len(paper.claims)
    tally = f"Of {total} claims, {holds} hold, {depends} depend on the trees and {differs} differ."
    if not_run:
        tally += f" {not_run} were {NOT_RUN}."
    worst = worst_diagnostics(models["ess"].min(), models["rhat"].max())
    trust = f"{int(models['converged'].sum())} of {len(models)} models converged: {worst}."
    analyses = {
        "Sample": _sample,
        "Models": _models,
        "Change": _dynamics,
        "Ancestors": _ancestors,
        "Past and future": _deep_time,
        "Reliability": _reliability,
        "Ancient languages": _ancient,
        "Methods": _methods,
    }
    sections = [
        Section("Input", [Bullets(study.notes)]),
        _verdicts(paper),
        *(Section(title, [page_only(make)(paper)]) for title, make in analyses.items()),
    ]
    title = "Maurits & Griffiths (2014), claim by claim"
    return Document(title, setting, paper.cautions, [tally, _main_results(paper)], trust, sections)


@page_only
def _main_results(paper: "Replication") -> Iterator[str]:
    """Give our range for the paper's chief results over the three kinds of trees that count."""
    by_trees = [measure(paper.tables, trees) for trees in (MAIN, *RIVALS)]

    def spread(name: str) -> str:
        values = [float(measures[name].value) for measures in by_trees]
        return f"{probability(min(values))} to {probability(max(values))}"

    yield (
        f"Over three kinds of trees, the probability that SOV prefers SVO to VSO as its successor is "
        f"{spread('SOV>SVO above SOV>VSO')}, and that VSO prefers SVO to SOV, {spread('VSO>SVO above VSO>SOV')}."
    )
    yield f"The probability that SOV is the most stable order is {spread('most stable SOV')}."
    yield f"The probability that all families had an SOV ancestor peaks at {spread('ancestor most SOV')}."


def _value(value: Any) -> str:
    """Write one of a claim's values, which may be a word, a count, a time or a probability."""
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return "" if math.isnan(value) else "never"
    if 0 < value < 1:
        return probability(value)
    if abs(value) >= 5000:
        return significant(value, 3)
    return whole(value) if abs(value) >= 20 or value % 1 == 0 else decimal(value)


def _number_columns(table: pd.DataFrame, write: Callable[[float], str]) -> Cells:
    return {header: map(write, table[header]) for header in table.columns}


def _range(low: float, high: float) -> str:
    return "" if math.isnan(low) else f"{_value(low)} to {_value(high)}"


def _figure(paper: "Replication", name: str, caption: str) -> Figure:
    number = name.partition("-")[0]
    title = strong(f"Fig. {number}. ") if any(map(str.isdigit, number)) else ""
    return Figure(name, lambda: paper.figures[name].captioned(joined(title, caption)))


def _claim_columns(claims: pd.DataFrame, *, with_details: bool) -> Cells:
    verdicts = (verdict if verdict == HOLDS else strong(verdict) for verdict in claims["verdict"])
    columns: Cells = {"Claim": claims["claim"]}
    if with_details:
        columns["Source"] = claims["source"]
    columns["Verdict"] = verdicts
    columns |= {"Paper": map(_value, claims["paper"]), "Ours": map(_value, claims["ours"])}
    if with_details:
        columns["Low to high"] = map(_range, claims["low"], claims["high"])
    rivals = [trees for trees in RIVALS if claims[trees].notna().any()]
    return columns | {aside(trees.capitalize()): map(_value, claims[trees]) for trees in rivals}


def _claims(paper: "Replication", topic: str) -> Details:
    claims = paper.details[paper.details["topic"] == topic]
    summary = f"{topic}: {(claims['verdict'] == HOLDS).sum()} of {len(claims)} claims hold"
    return Details(summary, [Table("", _claim_columns(claims, with_details=True), text_columns=3)])


def _verdicts(paper: "Replication") -> Section:
    headlines = paper.details[paper.details["headline"]]
    caption = "Ours are on combination trees, with the two rival kinds beside them."
    columns = _claim_columns(headlines, with_details=False)
    counts = paper.verdicts.loc[:, paper.verdicts.any()]
    tally = {"Topic": counts.index, **_number_columns(counts.rename(columns=str.capitalize), whole)}
    blocks: list[Block] = [
        Table("The main findings", columns, text_columns=2, caption=caption, brief_rows=len(headlines)),
        Table("All claims", tally, caption="Many restate each other, so the counts are no score."),
        Heading("The rule"),
        Bullets(list(map(aside, RULE))),
        aside(
            "Each section ends with its claims, and ",
            link("claims.csv"),
            " has them all. Figures carry the paper's numbers.",
        ),
    ]
    return Section("Verdicts", blocks)


def _sample(paper: "Replication") -> Iterator[Block]:
    counts = paper.tables["sample"].set_index("family").loc[list(FAMILIES)]
    counts.loc["Total"] = counts.sum()
    counts["All"] = counts.sum(axis=1)
    columns = {"Family": counts.index, **_number_columns(counts, whole)}
    yield Table("Table S1", columns, caption="The languages of each family, by word order.")
    yield _claims(paper, "Sample")
    yield Heading("Trees")
    if (table := paper.tables.get("correlations")) is None:
        yield paper.not_run[0]
    else:
        correlations: Cells = {"Distance": table["method"].unique()}
        for family, rows in table.groupby("reference"):
            header = f"{family} ({rows['languages'].iloc[0]} languages)"
            correlations[header] = map(decimal, rows["correlation"])
        caption = (
            "Correlation of each distance with the path lengths in the trees that it was calibrated on, those of "
            "Gray, Drummond and Greenhill (2009) and Bouckaert et al. (2012)."
        )
        yield Table("", correlations, caption=caption)
    caption = "Combination trees of Indo-European. A branch's length includes its rate multiplier."
    yield _figure(paper, "S1-example-trees", caption)
    yield _claims(paper, "Distances")


def _models(paper: "Replication") -> Iterator[Block]:
    models = paper.tables["models"].query("model != 'shuffled'")
    numbers = {"Parameters": "parameters", "Log-likelihood": "log_likelihood", "BIC": "bic", "Draws": "draws"}
    columns: Cells = {"Trees": models["trees"], "Rates": models["model"]}
    columns |= {header: map(_value, models[name]) for header, name in numbers.items()}
    caption = (
        "The log-likelihood is the largest met among all trees and draws, of which the paper has 100,000. "
        "BIC uses the true numbers of languages and of free rates, where the paper has 615, and 36 or 216."
    )
    yield Table("Table S2", columns, text_columns=2, caption=caption)
    yield _claims(paper, "Choice of model")


def _dynamics(paper: "Replication") -> Iterator[Block]:
    yield Picker("Trees", {trees: list(_dynamics_on(paper, trees)) for trees in METHODS})
    yield _claims(paper, "Stability")
    yield _claims(paper, "Directions of change")
    yield Heading("Separate rates for each family")
    caption = "The probability that each order is the most stable, under each family's own rates."
    yield _figure(paper, "most-stable-by-family", caption)
    yield _figure(paper, "S11-ancestors", "Each root against t, under the family's own rates.")
    yield _claims(paper, "Separate rates")


def _dynamics_on(paper: "Replication", trees: str) -> Iterator[Block]:
    number, caption = DYNAMICS_FIGURES[trees], f"Where an order goes when it changes, on {trees} trees."
    densities = _figure(paper, f"{number}-lifetimes", "The posterior of each order's mean lifetime.")
    yield Columns([_figure(paper, f"{number}-transitions", caption), densities])
    lifetimes, directions = (rows_of(paper.tables, name, trees) for name in ("lifetimes", "directions"))
    columns: Cells = {
        "Order": lifetimes["state"],
        "Median lifetime, years": map(significant, lifetimes["median"]),
        "95% interval": map(span, lifetimes["low"], lifetimes["high"]),
        "λ per 10,000 years": map(significant, lifetimes["exit_rate_mean"] * MILLENNIA),
        "Most stable": map(probability, lifetimes["most_stable"]),
    }
    yield Table("", columns)
    columns = {
        "Change": directions["change"].str.replace(">", " → "),
        "Is faster than": directions["rival"].str.replace(">", " → "),
        "Probability": map(probability, directions["probability"]),
        "Median ratio": map(significant, directions["ratio"]),
        "95% interval": map(span, directions["low"], directions["high"]),
    }
    yield Table("", columns, text_columns=2)


def _ancestors(paper: "Replication") -> Iterator[Block]:
    yield (
        "Under a uniform prior a short-lived order can look ancestral, since it may have turned into anything. "
        "The prior P_t weighs each order by the chance that it lasts t years. At t = 0 it is uniform."
    )
    panels = {
        trees: [_figure(paper, f"{number}-ancestors", f"Each family's root against t, on {trees} trees.")]
        for trees, number in SWEEP_FIGURES.items()
    }
    yield Picker("Trees", panels)
    stationary = _figure(paper, "S3-ancestors", "The roots with the stationary distribution as their prior.")
    observed = _figure(paper, "S4-ancestors", "The roots with today's distribution as their prior.")
    yield Columns([stationary, observed])
    yield _claims(paper, "Ancestors")


def _deep_time(paper: "Replication") -> Iterator[Block]:
    youngest = rows_of(paper.tables, "common_ancestor").iloc[0]
    caption = (
        "The order of a common ancestor of the seven families. A draw in which a family is older than the ancestor "
        f"is left out at that age: {percent(1 - youngest['share_of_draws'], 1)} of them at {whole(youngest['age'])} "
        "years."
    )
    forecast = "Each order's expected share of languages, with its 95% interval."
    yield Columns([_figure(paper, "3A-common-ancestor", caption), _figure(paper, "3B-forecast", forecast)])
    crossings = pd.concat([rows_of(paper.tables, "overtaking", trees) for trees in METHODS])
    shares = pd.concat([rows_of(paper.tables, "long_run", trees) for trees in METHODS]).set_index("state")
    times = crossings[["mean_curves", "low", "high"]].map(significant).replace("∞", "never").to_numpy()
    columns: Cells = {
        "Trees": METHODS,
        "SVO overtakes SOV": map(probability, crossings["probability"]),
        "After years": ["{} ({} to {})".format(*row) for row in times],
    }
    for order in ("SOV", "SVO"):
        estimates = shares.loc[[order], ["mean", "low", "high"]].map(decimal).to_numpy()
        columns[f"Stationary {order}"] = ["{} ({} to {})".format(*row) for row in estimates]
    caption = "The time is that at which the mean curves cross. “Never” means not within 100,000 years."
    yield Table("", columns, caption=caption)
    yield _figure(paper, "roots-given-SOV", "Each family's root, given that the common ancestor was SOV.")
    yield _claims(paper, "Past and future")


def _reliability(paper: "Replication") -> Iterator[Block]:
    tables, models = paper.tables, ("common", "shuffled")
    trials = len(tables["recovery"]) // tables["recovery"]["exit_rate"].nunique()
    recovery = (
        f"How often the likeliest root of a simulated family is the true one, in {trials} trials a point."
    )
    halves = (
        f"Agreement in {len(tables['split_half'])} pairs of halves, each half on its own trees. The paper's figure "
        "is taken to be that of whole matrices, which their diagonals raise."
    )
    yield Columns([_figure(paper, "S2-recovery", recovery), _figure(paper, "split-half", halves)])
    by_model = (rows_of(tables, "lifetimes", model=model).set_index("state") for model in models)
    lifetimes = pd.DataFrame([table["median"] for table in by_model])
    columns: Cells = {"Tips": ["True", "Shuffled"], **_number_columns(lifetimes[_ORDERS], significant)}
    fits = (rows_of(tables, "models", model=model)["log_likelihood"].item() for model in models)
    columns["Log-likelihood"] = map(_value, fits)
    caption = "Median lifetimes in years, with the orders as they are and shuffled within each family."
    yield Table("", columns, caption=caption)
    yield _figure(paper, "shuffled-ancestors", "Each family's root against t, after shuffling.")
    yield _claims(paper, "Reliability")


def _ancient(paper: "Replication") -> Iterator[Block]:
    if (table := paper.tables.get("ancient")) is None:
        yield paper.not_run[-1]
    else:
        names = {"modern": "Modern languages", "ancient": "With Hittite and Tocharian A and B as SOV"}
        columns: Cells = {"Tips": table["tips"].map(names), "Languages": map(whole, table["languages"])}
        caption = (
            "The root of Indo-European on the posterior trees of Bouckaert et al. (2012), under the main model's mean "
            f"rates and a uniform prior. It is the same node in both rows, {_value(table['age'].iloc[0])} years old."
        )
        yield Table("", columns | _number_columns(table[_ORDERS], probability), caption=caption)
    yield _claims(paper, "Ancient languages")


def _methods(paper: "Replication") -> Iterator[Block]:
    sampler = "NUTS, as were the others"
    if str(paper.main.settings["options"].get("sampler")).casefold() == "metropolis":
        sampler = "the paper's Metropolis sampler, and the others with NUTS"
    yield (
        "Trees were built by neighbour joining, as in the paper and with its ages, but from Glottolog's "
        "classification in place of Ethnologue's. Each of the 30 rates had an exponential prior with a mean of 1/3 "
        "per 10,000 years, and each root a uniform prior. Every tree gave equally many draws. Other root priors were "
        "applied to each draw afterwards."
    )
    yield f"The main model has {MAIN} trees and rates common to all families. It was sampled with {sampler}."
    works = [reference("maurits2014"), *paper.main.study.citations, reference("hoffman2014")]
    yield from credit_blocks(works, paper.main.settings)
