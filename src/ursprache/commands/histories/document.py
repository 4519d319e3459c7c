"""What a set of histories says."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from ursprache.core.numbers import decimal, duration_unit, probability, share_span, whole, with_span
from ursprache.report.blocks import Block, Cells, Document, Section, Table
from ursprache.report.sections.convergence import estimate_columns

if TYPE_CHECKING:
    from ursprache.commands.histories.command import HistoryTables


def describe(histories: "HistoryTables") -> Document:
    """Give the commonest changes, the time in each state, and the changes that are best placed."""
    meanings = histories.summary.get("meanings", {})
    changes, times, placed = (
        table.replace(dict.fromkeys(("source", "target", "state"), meanings)) if meanings else table
        for table in (histories.changes, histories.time_in_states, histories.branch_changes)
    )
    changes = changes.query("mean > 0").sort_values("mean", ascending=False, kind="stable")
    counts = {"Change": _changes(changes), **estimate_columns(changes), **_ages(changes)}
    counts["95% interval"] = [
        f"{whole(low)}–{whole(high)}" for low, high in changes[["low", "high"]].to_numpy()
    ]
    times = times.sort_values("mean", ascending=False, kind="stable")
    shares = [share_span(*row) for row in times.iloc[:, -3:].to_numpy()]
    placed = placed.query("probability >= 0.5")
    branches = {
        "On the way to": placed["branch"],
        "Change": _changes(placed),
        "Probability": map(probability, placed["probability"]),
        **_ages(placed),
    }
    blocks: list[Block] = [
        Table("Changes in a history", counts, order="commonest"),
        Table(
            f"Time in each state over all branches, in {duration_unit(histories.dated)}",
            {"State": times["state"], **estimate_columns(times), "Share": shares},
            order="longest",
        ),
        Table(
            "Changes that most histories agree on", branches, text_columns=2, order="likeliest", sortable=True
        ),
    ]
    if histories.dated and len(changes):
        blocks.append("Dates are the median age of those changes, with the span that holds 95% of them.")
    if histories.summary.get("ancestor_model") == "tendency":
        blocks.append(
            "Histories come from the chain, but this run's ancestors from the tendency model, which has done better "
            "on known ancestors. So a history may start from another state. Trust the oldest changes least."
        )
    total, summary = histories.total, histories.summary
    subtitle = (
        f"{len(histories):,} histories, with {decimal(total['mean'], 1)} changes on average "
        f"({whole(total['low'])} to {whole(total['high'])})."
    )
    return Document(
        summary["trait"]["name"], subtitle, summary["cautions"], sections=[Section("Changes", blocks)]
    )


def _changes(table: pd.DataFrame) -> Iterable[str]:
    return map("{} → {}".format, table["source"], table["target"])


def _ages(table: pd.DataFrame) -> Cells:
    if "age" not in table:
        return {}
    return {"Years ago": map(with_span, table["age"], table["age_low"], table["age_high"])}
