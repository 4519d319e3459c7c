"""The sections on how far a fit can be trusted."""

from collections.abc import Iterator

from ursprache.analysis.checks.pareto import RELIABLE_SHAPE
from ursprache.analysis.checks.sensitivity import Sensitivity
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.dynamics import MOST_LISTED, MOST_ROWS, value_label
from ursprache.commands.fit.sections.lead import prediction_sentence
from ursprache.core.words import counted
from ursprache.report.numbers import probability, share_span, signed, significant, span
from ursprache.report.page import Block, Bullets, Details, Heading, Section, Table, strong
from ursprache.sampling.diagnostics import LEAST_ESS, MOST_DIVERGENT, MOST_RHAT


def diagnostics_section(found: Findings) -> Section:
    """Show whether the run converged, whether the model fits, and which languages surprise it."""
    return Section("Checks", [*convergence_blocks(found), *_model_check(found), *_surprises(found)])


def convergence_blocks(found: Findings) -> Iterator[Block]:
    """Give each criterion of convergence, and the diagnostics of each quantity."""
    judged = found.posterior.diagnostics
    yield Heading("Did the sampler converge?")
    fit = f"The {'mean ' * bool(judged.quantities)}log-likelihood is {signed(found.log_likelihood, 2)}."
    if found.evidence is not None:
        fit += f" The log marginal likelihood is {signed(found.evidence[0], 2)} ± {found.evidence.error:.2f}."
    if not judged.quantities:
        yield f"Nothing was sampled, since the rates are fixed. {fit}"
        return
    ess, rhat, divergent = min(judged.ess), max(judged.rhat), judged.divergences / judged.transitions
    criteria = [
        (
            "Enough independent draws (effective sample size)",
            f"{int(ess):,}",
            f"≥ {LEAST_ESS}",
            ess >= LEAST_ESS,
        ),
        ("Separate chains agree (R-hat)", f"{rhat:.4f}", f"< {MOST_RHAT}", rhat < MOST_RHAT),
        (
            "Few steps went astray (divergences)",
            f"{divergent:.2%}",
            f"< {MOST_DIVERGENT:.1%}",
            divergent < MOST_DIVERGENT,
        ),
    ]
    yield f"{'Yes' if judged.converged else 'No'}, after {judged.transitions:,} draws. {fit}"
    yield Table(
        ["Criterion", "Worst", "Needed", "Met"],
        [[*row, "yes" if is_met else strong("no")] for *row, is_met in criteria],
    )
    rows = [
        [name, significant(mean), span(low, high), f"{int(ess):,}", f"{rhat:.3f}", f"{between:.0%}"]
        for name, mean, low, high, ess, rhat, between in found.parameters.nsmallest(MOST_LISTED, "ess")
        .sort_index()
        .itertuples(index=False)
    ]
    header = ["Quantity", "Mean", "95% interval", "Effective draws", "R-hat", "Due to the trees"]
    caption = (
        "The last column is the share of the variance that lies between trees. More draws do not shrink it."
    )
    yield Details("Each quantity", [Table(header, rows, caption, sortable=True)])


def _model_check(found: Findings) -> Iterator[Block]:
    yield Heading("Does the model fit?")
    yield "The model check simulates new data from the fitted model, on the same trees, and compares it with the real."
    yield Bullets(found.check.sentences)
    rows = [
        [
            f"{'Share' if row['statistic'] == 'frequency' else 'Diversity'} of {row['subject']}",
            f"{row['observed']:.0%}",
            share_span(row["mean"], row["low"], row["high"]),
            strong("no") if row["misfit"] else "yes",
        ]
        for row in found.check.table.to_dict("records")
    ]
    if rows:
        caption = (
            "Diversity is the chance that two relatives differ. Among so many comparisons some fall outside their "
            "interval by chance, and the last column allows for that."
        )
        yield Details("Each comparison", [Table(["Statistic", "Real", "Simulated", "Fits"], rows, caption)])


def _surprises(found: Findings) -> Iterator[Block]:
    unreliable = int((found.prediction.shapes > RELIABLE_SHAPE).sum())
    doubt = f" For {counted(unreliable, 'language')} that estimate is rough." * bool(unreliable)
    yield Heading("Which languages surprise it?")
    yield (
        f"{prediction_sentence(found)} The mean log score is {signed(found.prediction.log_score, 3)}, where 0 is "
        f"perfect.{doubt} The least expected languages may have changed recently, or be miscoded or misclassified."
    )
    rows = [
        [
            row["name"],
            row["family"],
            value_label(found, row["value"]),
            value_label(found, row["expected"]),
            significant(row["probability"]),
        ]
        for row in found.surprises[found.surprises["probability"] < 0.5][:MOST_ROWS].to_dict("records")
    ]
    header = ["Language", "Family", "Has", "Expected", "Probability"]
    caption = "The probability of each language's own state, given all other languages."
    yield (
        Table(header, rows, caption, texts=4)
        if rows
        else "Here every language has the state that was expected."
    )


def robustness_section(sensitivity: Sensitivity) -> Section:
    """Show which conclusions hold in the refits."""
    rows = [
        [
            row["question"],
            row["answer"],
            row["status"] if row["robust"] else strong(row["status"]),
            row["weakest"] + f", which favour {row['rival']}" * (row["rival"] != row["answer"]),
            probability(row["probability"]),
            probability(row["lowest"]),
        ]
        for row in sensitivity.table.to_dict("records")
    ]
    header = ["Question", "Answer", "Status", "Weakest with", "Probability", "At its weakest"]
    chances = sensitivity.probabilities
    every = [[str(question), *map(probability, row)] for question, *row in chances.itertuples()]
    each = Table(
        ["Question", *map(str.capitalize, chances.columns)],
        every,
        "The probability of the main run's answer.",
    )
    return Section(
        "Robustness",
        [" ".join(sensitivity.sentences), Table(header, rows, texts=4), Details("Each refit", [each])],
    )
