"""The study in a few lines and tables, for the terminal and the top of the page."""

import math
from typing import TYPE_CHECKING, Any

from rich.text import Text

from ursprache.commands.fit.terminal import Blocks, table
from ursprache.core.words import counted
from ursprache.paper.verdicts import NOT_RUN, RIVALS
from ursprache.report.numbers import significant

if TYPE_CHECKING:
    from ursprache.paper.replication import Replication

TITLE = "Maurits & Griffiths (2014), claim by claim"


def cell(value: Any) -> str:
    """Write one of a claim's values."""
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return "" if math.isnan(value) else "never"
    if abs(value) >= 5000:
        return significant(value, 3)
    return f"{value:,.0f}" if abs(value) >= 20 or value % 1 == 0 else f"{value:.2f}"


def describe_setting(replication: "Replication") -> str:
    """Name the data and the number of trees."""
    study = replication.main.study
    trees = counted(len(study.trees), "tree")
    return f"{len(study.languages):,} languages of {study.source} in seven families; {trees} for each model."


def describe_tally(replication: "Replication") -> str:
    """Count the verdicts."""
    holds, depends, differs, not_run = replication.verdicts.sum()
    rest = f" {not_run} were {NOT_RUN}." if not_run else ""
    total = len(replication.claims)
    return f"Of {total} claims, {holds} hold, {depends} depend on the trees and {differs} differ.{rest}"


def headlines(replication: "Replication") -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the paper's main findings."""
    claims = replication.details.loc[
        replication.details["headline"], ["claim", "verdict", "paper", "ours", *RIVALS]
    ]
    return list(map(str.capitalize, claims.columns)), claims.map(cell).to_numpy().tolist()


def tally(replication: "Replication") -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the verdicts by topic."""
    counts = replication.verdicts.loc[:, replication.verdicts.any()]
    rows = [[str(topic), *map(str, row)] for topic, row in counts.iterrows()]
    return ["Topic", *map(str.capitalize, counts.columns)], rows


def describe_replication(replication: "Replication") -> Blocks:
    """Give the cautions, the main findings, and the verdicts by topic."""
    if replication.cautions:
        yield Text("\n".join(replication.cautions), "bold red")
    yield Text.assemble((TITLE, "bold"), "\n", describe_setting(replication))
    header, rows = headlines(replication)
    yield table("The main findings", header[:4], (row[:4] for row in rows), texts=2)
    yield table("All claims", *tally(replication))
    yield describe_tally(replication)
