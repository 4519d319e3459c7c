"""The sections on how far a fit can be trusted."""

import re
from collections.abc import Iterator, Mapping

from ursprache.analysis.checks.pareto import RELIABLE_SHAPE
from ursprache.analysis.checks.sensitivity import Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.dynamics import value_labels
from ursprache.commands.fit.sections.findings import CONTACT
from ursprache.core.numbers import percent, probability, share_span, with_error
from ursprache.core.words import counted
from ursprache.report.blocks import (
    FEW_ROWS,
    Block,
    Bullets,
    Cells,
    Details,
    Heading,
    Section,
    Table,
    page_only,
)
from ursprache.report.phrases import by_view, strong
from ursprache.report.sections.convergence import convergence_blocks, estimate_columns


def checks_section(fit: Findings) -> Section:
    """Show whether the run converged, whether the model fits, and which languages surprise it."""
    # The tables of rates and the findings already tell of these.
    others = fit.parameters[
        ~fit.parameters["quantity"]
        .astype(str)
        .str.contains(f" → |family|{CONTACT}|among the roots|areal field")
    ]
    blocks: list[Block] = [
        convergence_blocks(fit),
        Table("Further parameters", {"Parameter": others["quantity"], **estimate_columns(others)}),
        Heading("Does the model fit?"),
        by_view(
            brief=strong("Model check"),
            page="The model check simulates new data from the fit, on the same trees, and compares it with the real.",
        ),
        Bullets(fit.check.sentences),
        _comparisons(fit),
    ]
    if fit.evidence is not None:
        blocks.append(f"Log marginal likelihood {with_error(*fit.evidence)}.")
    if fit.model.tree_weights == "posterior":
        sampled = fit.effective_trees.query("versions == versions.max()")
        name, versions, effective = sampled.sort_values("effective").iloc[0]
        blocks.append(f"The effective number of trees is {effective:.0f} of {versions:,} for {name}.")
    return Section("Checks", [*blocks, _surprises(fit)])


@page_only
def _comparisons(fit: Findings) -> Iterator[Block]:
    if not len(checks := fit.check.table):
        return
    kinds = ("Share" if statistic == "frequency" else "Diversity" for statistic in checks["statistic"])
    columns: Cells = {
        "Statistic": map("{} of {}".format, kinds, checks["subject"]),
        "Real": map(percent, checks["observed"]),
        "Simulated": map(share_span, checks["mean"], checks["low"], checks["high"]),
        "Fits": (strong("no") if misfit else "yes" for misfit in checks["misfit"]),
    }
    caption = (
        "Diversity is the chance that two relatives differ. Among so many comparisons some fall outside their "
        "interval by chance, and the last column allows for that."
    )
    yield Details("Each comparison", [Table("", columns, caption=caption)])


@page_only
def _surprises(fit: Findings) -> Iterator[Block]:
    yield Heading("Which languages surprise it?")
    text = "Each language is predicted from all the others. A mean log score of 0 would be perfect."
    if unreliable := int((fit.prediction.shapes > RELIABLE_SHAPE).sum()):
        text += f" For {counted(unreliable, 'language')} the prediction is only a rough estimate."
    surprises = fit.surprises[~fit.surprises["as_expected"] & (fit.surprises["probability"] < 0.5)][:FEW_ROWS]
    if not len(surprises):
        yield f"{text} Here no language goes against what was expected."
        return
    yield f"{text} The least expected languages may have changed recently, or be miscoded or misclassified."
    columns: Cells = {
        "Language": surprises["name"],
        "Family": surprises["family"],
        "Has": value_labels(fit, surprises["value"]),
        "Expected": value_labels(fit, surprises["expected"]),
        "Probability": map(probability, surprises["probability"]),
    }
    caption = "The probability of each language's own state, given all other languages."
    yield Table("", columns, text_columns=4, caption=caption)


def robustness_section(sensitivity: Sensitivity, meanings: Mapping[str, str]) -> Section:
    """Show which conclusions hold in the refits. Those name states by their codes, which may have ``meanings``."""

    def labelled(text: str) -> str:
        """Replace a code that is the whole text, or stands at either end of an arrow."""
        return re.sub(r"^\w+$|\w+(?= → )|(?<= → )\w+", lambda code: meanings.get(code[0], code[0]), text)

    texts = {name: sensitivity.table[name].map(labelled) for name in ("question", "answer", "rival")}
    rows = sensitivity.table.assign(**texts).to_dict("records")
    chances = sensitivity.probabilities.rename(labelled)
    columns: Cells = {
        "Question": [row["question"] for row in rows],
        "Answer": [f"{row['answer']} ({probability(row['probability'])})" for row in rows],
        "Status": [row["status"] if row["robust"] else strong(row["status"]) for row in rows],
        "Lowest in a refit": [
            f"{probability(row['lowest'])} with {row['weakest']}"
            + (f" ({row['rival']} leads)" if row["rival"] != row["answer"] else "")
            for row in rows
        ],
    }
    by_refit = {refit.capitalize(): map(probability, chances[refit]) for refit in chances.columns}
    title = "The probability of the main run's answer"
    details = Details("Each refit", [Table(title, {"Question": chances.index, **by_refit}, brief_rows=0)])
    table = Table("Sensitivity", columns, text_columns=4, brief_rows=len(rows))
    return Section("Robustness", [table, Bullets(list(map(labelled, sensitivity.sentences))), details])
