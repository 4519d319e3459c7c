"""Whether the sampler converged, and which rates rest on the prior."""

from collections.abc import Iterator

import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.core.numbers import decimal, percent, significant, span, whole
from ursprache.core.words import counted
from ursprache.report.blocks import Block, Cells, Details, Heading, Table, page_only
from ursprache.report.phrases import joined, strong
from ursprache.sampling.diagnostics import LEAST_ESS, MOST_DIVERGENT, MOST_RHAT


def worst_diagnostics(ess: float, rhat: float) -> str:
    """Give the least effective sample size and the largest R-hat."""
    return f"effective sample size {int(ess):,} or more, R-hat at most {rhat:.3f}"


def convergence_sentence(fit: Findings) -> str:
    """Say whether the run converged, with its worst diagnostics."""
    diagnostics = fit.posterior.diagnostics
    if not diagnostics.quantities:
        return f"Nothing was sampled, since the rates are fixed. Log-likelihood {decimal(fit.log_likelihood, 6)}."
    worst = worst_diagnostics(min(diagnostics.ess), max(diagnostics.rhat))
    return joined(
        strong("Converged" if fit.converged else "Not converged"),
        f": {diagnostics.transitions:,} draws, {worst}, {counted(diagnostics.divergences, 'divergence')}.",
    )


def criteria_table(rows: list[tuple[str, str, str, bool]], caption: str = "") -> Table:
    """Tabulate conditions for the page: what each is, its value, what it needs, and whether it is met."""
    names, values, needs, are_met = zip(*rows, strict=True)
    met = ("yes" if is_met else strong("no") for is_met in are_met)
    columns: Cells = {"Criterion": names, "Found": values, "Needed": needs, "Met": met}
    return Table("", columns, caption=caption, brief_rows=0)


@page_only
def convergence_blocks(fit: Findings) -> Iterator[Block]:
    """Give each criterion of convergence, and the diagnostics of each quantity."""
    diagnostics = fit.posterior.diagnostics
    if not diagnostics.quantities:
        return
    yield Heading("Did the sampler converge?")
    yield (
        f"{'Yes' if fit.converged else 'No'}, after {diagnostics.transitions:,} draws. The mean log-likelihood is "
        f"{decimal(fit.log_likelihood)}."
    )
    ess, rhat = int(min(diagnostics.ess)), max(diagnostics.rhat)
    divergent, limit = diagnostics.divergences / diagnostics.transitions, f"< {percent(MOST_DIVERGENT, 1)}"
    criteria = [
        ("Enough independent draws (effective sample size)", whole(ess), f"≥ {LEAST_ESS}", ess >= LEAST_ESS),
        ("Separate chains agree (R-hat)", decimal(rhat, 3), f"< {MOST_RHAT}", rhat < MOST_RHAT),
        ("Few steps went astray (divergences)", percent(divergent, 2), limit, divergent < MOST_DIVERGENT),
    ]
    yield criteria_table(criteria)
    quantities = fit.parameters.nsmallest(400, "ess").sort_index()
    columns: Cells = {
        "Quantity": quantities["quantity"],
        **estimate_columns(quantities),
        "Effective draws": map(whole, quantities["ess"] // 1),
        "R-hat": (decimal(rhat, 3) for rhat in quantities["rhat"]),
        "Due to the trees": map(percent, quantities["between_trees"]),
    }
    caption = (
        "The last column is the share of the variance that lies between trees. More draws do not shrink it."
    )
    yield Details("Each quantity", [Table("", columns, caption=caption, sortable=True)])


def estimate_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return the columns for a table's ``mean``, ``low`` and ``high``. An asterisk marks a ``prior_only`` mean."""
    marks = table["prior_only"].map({True: "*", False: ""}) if "prior_only" in table else [""] * len(table)
    means = [significant(mean) + mark for mean, mark in zip(table["mean"], marks, strict=True)]
    return {"Mean": means, "95% interval": list(map(span, table["low"], table["high"]))}


def prior_footnote(rates: pd.DataFrame) -> str:
    """Explain the asterisks of ``estimate_columns``, if there are any."""
    if not (count := int(rates["prior_only"].sum())):
        return ""
    return f"* The data says little about this rate: it rests on the prior ({count:,} of {len(rates):,} do)."
