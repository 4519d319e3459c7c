"""What a reconstruction of named ancestors says."""

import math

import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.ancestors import which_model
from ursprache.core.numbers import percent, probability, significant, with_error
from ursprache.core.words import counted
from ursprache.report.blocks import Block, Cells, Document, Section, Table


def describe(states: pd.DataFrame, fit: Findings) -> Document:
    """Give each ancestor's likeliest states, with the evidence for each. ``states`` is what ``ancestor`` returns."""
    blocks: list[Block] = []
    for name, rows in states.drop_duplicates(["ancestor", "state"]).groupby("ancestor", sort=False):
        ranked, clade = rows.sort_values("probability", ascending=False), rows.iloc[0]
        title = f"{name}: {counted(clade['languages'], 'language')} with a value"
        if fit.study.trees.dated and clade["age"] >= 1:
            title += f", about {significant(clade['age'])} years old"
        columns: Cells = {"State": ranked["state"].replace(dict(fit.trait.meanings))}
        columns["Probability"] = map(probability, ranked["probability"])
        notes = []
        if (others := 1 - clade["share_of_trees"]) > 0.005:
            notes.append(f"In {percent(others)} of the trees this ancestor has other descendants too.")
        if clade["known"]:
            notes.append("This run fixes the ancestor. To test it, fit again without that --known.")
        elif fit.ancestor_model == "chain":
            columns["Prior"] = map(probability, ranked["prior"])
            columns["Log Bayes factor"] = map(_bayes_factor, ranked["log_bayes_factor"], ranked["error"])
        blocks.append(Table(title, columns, footnote=" ".join(notes), order="likeliest states"))
    blocks.append(which_model(fit))
    if fit.ancestor_model == "tendency":
        blocks.append("Only the chain gives Bayes factors. To see them here, fit with --ancestors chain.")
    elif not states["known"].all():
        blocks.append(
            "The Bayes factor sets each state against all others. Its natural logarithm is positive evidence "
            "from 1, strong from 3 and very strong from 5; ± is its Monte Carlo error."
        )
    return Document("", cautions=fit.labelled.cautions, sections=[Section("Ancestors", blocks)])


def _bayes_factor(logarithm: float, error: float) -> str:
    if math.isfinite(logarithm):
        return with_error(logarithm, error)
    return {math.inf: "certain", -math.inf: "ruled out"}.get(logarithm, "–")
