"""What a comparison of fits says."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ursprache.core.numbers import percent, with_error
from ursprache.report.blocks import Cells, Document, Section, Table
from ursprache.report.phrases import by_view

if TYPE_CHECKING:
    from ursprache.commands.compare.command import Comparison


def describe(comparison: "Comparison") -> Document:
    """Say how the runs differ, and give both rankings and what they come to."""
    runs = comparison.table.reset_index()
    # A run is named by its folder. The page may be mailed, so it drops the start that absolute paths share.
    folders = [Path(name).parent for name in runs["run"] if Path(name).is_absolute()]
    start = os.path.commonpath(folders).rstrip(os.sep) + os.sep if folders else ""

    def named(texts: Iterable[str]) -> list[str]:
        return [by_view(brief=text, page=re.sub(rf"(?<!\S){re.escape(start)}", "", text)) for text in texts]

    differences: Cells = {
        "Run": named(runs["run"]),
        "Model and trees": runs["differs_in"].fillna("").replace("", "–"),
    }
    scores: Cells = {
        "Run": named(runs["run"]),
        "Mean log score": map(partial(with_error, decimals=3), runs["log_score"], runs["log_score_error"]),
        "Difference": _behind(runs, "score_rank", "score_difference", 4),
        "Right": (percent(accuracy, 1) for accuracy in runs["accuracy"]),
    }
    tables = [Table("Leaving out one language at a time", scores, brief_rows=len(runs))]
    if runs["differs_in"].any():
        tables.insert(0, Table("How the runs differ", differences, text_columns=2, brief_rows=len(runs)))
    weighed = runs.dropna(subset="evidence_rank").sort_values("evidence_rank", kind="stable")
    if len(weighed) > 1:
        likelihoods = weighed["log_marginal_likelihood"], weighed["log_marginal_likelihood_error"]
        evidence: Cells = {
            "Run": named(weighed["run"]),
            "Log marginal likelihood": map(with_error, *likelihoods),
            "Log Bayes factor": _behind(weighed, "evidence_rank", "log_bayes_factor", 2),
        }
        tables.append(Table("Evidence", evidence, brief_rows=len(runs)))
    title = comparison.summary.get("trait", {}).get("name", "Comparison")
    subtitle = f"{len(runs)} runs on the same {len(comparison.scores):,} languages."
    cautions, conclusions = named(comparison.cautions), named(comparison.conclusions)
    return Document(title, subtitle, cautions, conclusions, sections=[Section("Rankings", tables)])


def _behind(runs: pd.DataFrame, rank: str, difference: str, decimals: int) -> Iterator[str]:
    """Say how far each run is behind the best."""
    for place, value, error in runs[[rank, difference, f"{difference}_error"]].to_numpy():
        yield "best" if place == 1 else with_error(value, error, decimals)
