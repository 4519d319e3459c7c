"""Histories and named ancestors as text and tables for the terminal."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd
from rich.text import Text

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.findings import Findings
from ursprache.analysis.past.histories import Histories
from ursprache.commands.fit.terminal import MOST_ROWS, Blocks, table, top_of
from ursprache.core.words import counted
from ursprache.report.blocks import Document
from ursprache.report.numbers import probability, share_span, significant, span


def describe_histories(found: Histories) -> Blocks:
    """Give the commonest changes, the time in each state, and the changes that are best placed."""
    yield f"{found}."
    when = ["Years ago"] * found.posterior.study.trees.dated
    changes = found.changes[found.changes["mean"] > 0].sort_values("mean", ascending=False, kind="stable")
    rows = (
        [_change(row), significant(row["mean"]), f"{row['low']:,.0f} – {row['high']:,.0f}", *_age(row)]
        for row in changes[:MOST_ROWS].to_dict("records")
    )
    if len(changes):
        title = f"Changes in a history{top_of(len(changes), 'commonest')}"
        yield table(title, ["Change", "Mean", "95% interval", *when], rows)
    times = found.time_in_states
    rows = (
        [state, significant(mean), span(low, high), share_span(*shares)]
        for state, mean, low, high, *shares in times.nlargest(MOST_ROWS, "mean").itertuples(index=False)
    )
    title = f"Time in each state over all branches, in {time_unit(found.posterior)[0]}{top_of(len(times), 'longest')}"
    yield table(title, ["State", "Mean", "95% interval", "Share"], rows)
    placed = found.branch_changes[found.branch_changes["probability"] >= 0.5]
    if len(placed):
        rows = (
            [row["branch"], _change(row), probability(row["probability"]), *_age(row)]
            for row in placed[:MOST_ROWS].to_dict("records")
        )
        title = f"Changes that most histories agree on{top_of(len(placed), 'likeliest')}"
        yield table(title, ["On the way to", "Change", "Probability", *when], rows, texts=2)
    if when and len(changes):
        yield Text("Dates are the median age of those changes, with the span that holds 95% of them.")


def _change(row: Mapping[Hashable, Any]) -> str:
    return f"{row['source']} → {row['target']}"


def _age(row: Mapping[Hashable, Any]) -> list[str]:
    return [f"{significant(row['age'])} ({span(row['age_low'], row['age_high'])})"] if "age" in row else []


def describe_ancestors(found: Findings, states: pd.DataFrame) -> Blocks:
    """Give each ancestor's likeliest states, with the evidence for each."""
    for start in range(0, len(states), len(found.states)):
        rows = states[start : start + len(found.states)].sort_values("probability", ascending=False)
        first = rows.iloc[0]
        age = f", about {significant(first['age'])} years old" * bool(
            found.study.trees.dated and first["age"] >= 1
        )
        title = f"{first['ancestor']}: {counted(first['languages'], 'language')} with a value{age}"
        header = ["State", "Probability", *["Prior", "Log Bayes factor"] * (not first["known"])]
        cells = (
            [row["state"], probability(row["probability"]), probability(row["prior"]), _factor(row)]
            for row in rows[:MOST_ROWS].to_dict("records")
        )
        yield table(title, header, (row[: len(header)] for row in cells))
        if first["share_of_trees"] < 0.995:
            yield f"In {1 - first['share_of_trees']:.0%} of the trees this ancestor has other descendants too."
        if first["known"]:
            yield "This run fixes the ancestor. To test it, fit again without that --known."
    if not states["known"].all():
        yield Text(
            "The Bayes factor sets each state against all others. Its natural logarithm is positive evidence "
            "from 1, strong from 3 and very strong from 5; ± is its Monte Carlo error."
        )


def _factor(row: Mapping[Hashable, Any]) -> str:
    if not math.isfinite(row["log_bayes_factor"]):
        return {math.inf: "certain", -math.inf: "ruled out"}.get(row["log_bayes_factor"], "–")
    return f"{row['log_bayes_factor']:.2f} ± {row['error']:.2f}"


def describe(result: Histories, fit: Findings) -> Document:
    return Document(lambda: [*fit.cautions, *describe_histories(result)])
