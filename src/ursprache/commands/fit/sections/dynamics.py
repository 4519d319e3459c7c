"""The sections on how the trait changes: overall, by family, and through contact."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.dynamics import STANDS_OUT
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.sections.findings import (
    CONTACT,
    informed_directions,
    rests_on_few_families,
    shows_contact,
    unusual_rates,
)
from ursprache.core.numbers import (
    duration_unit,
    percent,
    probability,
    rate_unit,
    share_span,
    significant,
    span,
)
from ursprache.core.words import listing
from ursprache.models.parts.ancestors import Ancestors
from ursprache.models.parts.area import Area
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.report.blocks import (
    FEW_ROWS,
    Block,
    Cells,
    Columns,
    Details,
    Heading,
    Section,
    Table,
    catalogued,
    page_only,
)
from ursprache.report.phrases import aside, by_view, joined, state_key, state_label
from ursprache.report.sections.convergence import estimate_columns, prior_footnote
from ursprache.report.sections.input import placed_rows

figure = partial(catalogued, "ursprache.commands.fit.figures.catalogue")
_WIDEST_MATRIX = 80
_LEAST_PREFERENCE = 0.75
"""A direction is listed as preferred from this probability on."""
_OVERALL_RATES = {
    "speeds": "Each family changes at its own speed. This section gives the rates of a typical one.",
    "hierarchical": "Each family's rates scatter around universal rates. This section gives the universal ones.",
    "separate": "Each family has its own rates. This section gives their mean, weighted by the families' sizes.",
}


def value_labels(fit: Findings, values: Iterable[str]) -> list[str]:
    """Mark each language's state, or else name its several states."""
    return [
        state_label(fit.states, value) if value in fit.states else value.replace("|", " or ")
        for value in values
    ]


def change_label(fit: Findings, source: str, target: str) -> str:
    """Name a change. The tables of family rates have ``*`` at both ends for all changes together."""
    if source == target:
        return "all changes"
    return joined(state_label(fit.states, source), " → ", state_label(fit.states, target))


def dynamics_section(fit: Findings) -> Section:
    """Show the flows, the lifetimes, the rates and the forecast."""
    blocks: list[Block] = [aside(_OVERALL_RATES.get(fit.model[Sharing].kind, ""))]
    if fit.model.part(Area):
        blocks.append("Rates, directions and lifetimes are net of area: they are those of an average place.")
    blocks.append(Columns([figure("flows", fit), figure("lifetimes", fit)]))
    if fit.model[Rates].free:
        blocks += [Heading("Rates"), Columns([figure("rates", fit), _directions(fit)])]
        blocks.append(Details("The rates as numbers", list(_rate_tables(fit))))
    blocks += [Heading("Forecast"), Columns([figure("forecast", fit), _state_table(fit)]), _root_shares(fit)]
    return Section("Dynamics", blocks)


def free_rates(fit: Findings) -> pd.DataFrame:
    """Return one row of ``rates`` for each free rate.

    ``tied`` counts the other changes that share it, and ``from_any`` tells whether those are all the other
    changes into its target.
    """
    count = len(fit.states)
    rates = fit.rates.assign(free=fit.model[Rates].index[~np.eye(count, dtype=bool)]).query("free >= 0")
    targets = rates.groupby("free")["target"]
    tied = targets.transform("size") - 1
    from_any = (targets.transform("nunique") == 1) & (tied == count - 2) & (tied > 0)
    return rates.assign(tied=tied, from_any=from_any).drop_duplicates("free")


def _rate_tables(fit: Findings) -> Iterator[Table]:
    """Give the rates as a matrix if that fits a terminal, and as a list."""
    states, title = fit.states, f"Rates {rate_unit(fit.study.trees.dated)}"
    means = fit.rates.assign(text=estimate_columns(fit.rates)["Mean"])
    column_width = max(map(len, [*states, *means["text"]])) + 3
    has_matrix = len(states) > 2 and column_width * (len(states) + 1) <= _WIDEST_MATRIX
    if has_matrix:
        cells = means.pivot(index="source", columns="target", values="text").fillna("·").loc[list(states)]
        matrix = {" ": states} | {target: cells[target] for target in states}
        yield Table(f"{title}, from row to column", matrix, footnote=prior_footnote(fit.rates))

    rates, has_jump = free_rates(fit), "probability" in fit.rates
    if has_jump:
        rates = rates.sort_values("probability", ascending=False, kind="stable")
    elif len(rates) > FEW_ROWS:
        rates = rates.sort_values(["prior_only", "mean"], ascending=[True, False], kind="stable")
    changes = []
    for row in rates.to_dict("records"):
        if row["from_any"]:
            changes.append(joined("any → ", state_label(states, row["target"])))
        else:
            others = f" and {row['tied']:,} more" if row["tied"] else ""
            changes.append(joined(change_label(fit, row["source"], row["target"]), others))
    columns: Cells = {"Change": changes, **estimate_columns(rates)}
    if fit.model[Rates].is_fixed:
        columns = {"Change": changes, "Rate": columns["Mean"]}
    if not rates["tied"].any():
        columns[aside("Share of the state's changes")] = map(percent, rates["exit_share"])
    if has_jump:
        columns["Happens at all"] = map(probability, rates["probability"])
    yield Table(
        title,
        columns,
        caption="rates.csv holds them all.",
        footnote=prior_footnote(rates),
        brief_rows=0 if has_matrix and not has_jump else FEW_ROWS,
        page_rows=400,
        order="surest" if has_jump else "fastest",
        sortable=True,
    )


def _directions(fit: Findings) -> Block:
    """Tabulate the preferences. Where rates depend only on the target, they repeat the long-run shares."""
    if fit.model[Rates].is_fixed or not len(fit.directions) or is_saturated(fit):
        return ""
    ranked = informed_directions(fit).sort_values("probability", ascending=False, kind="stable")
    ranked = ranked[ranked["probability"].round(2) >= _LEAST_PREFERENCE]
    if not len(ranked):
        return f"No direction of change is preferred with a probability of {probability(_LEAST_PREFERENCE)} or more."
    columns: Cells = {
        "Change": map(partial(change_label, fit), ranked["source"], ranked["target"]),
        "Is faster than": map(partial(change_label, fit), ranked["rival_source"], ranked["rival_target"]),
        "Probability": map(probability, ranked["probability"]),
        "By": (f"×{significant(ratio)}" for ratio in ranked["ratio"]),
    }
    return Table(
        "Preferred directions",
        columns,
        text_columns=2,
        caption="A state's fastest change, against its next fastest or the way back. directions.csv has all.",
        brief_rows=0 if free_rates(fit)["from_any"].all() else FEW_ROWS,
        page_rows=FEW_ROWS,
        order="surest",
    )


def _state_table(fit: Findings) -> Table:
    lifetimes, shares = fit.lifetimes, fit.long_run
    if len(shares) > FEW_ROWS:
        shares = shares.sort_values("today", ascending=False, kind="stable")
        lifetimes = lifetimes.loc[shares.index]
    columns: Cells = {
        "State": value_labels(fit, shares["state"]),
        "Lasts": map(significant, lifetimes["median"]),
        by_view(brief="95% interval", page=""): map(span, lifetimes["low"], lifetimes["high"]),
        by_view(brief="Most stable", page=""): (
            probability(chance) if is_compared else "–"
            for chance, is_compared in zip(
                lifetimes["most_stable"], fit.is_compared[lifetimes.index], strict=True
            )
        ),
        "Today": map(percent, shares["today"]),
        "Long run": map(share_span, shares["mean"], shares["low"], shares["high"]),
    }
    if fit.model[Rates].is_fixed:
        del columns["95% interval"], columns["Most stable"]
    caption = "Today's shares are among the living languages of this run. One with several states is split."
    if not fit.model.part(Ancestors):
        caption = "Today's shares count all coded languages of the data, those left out of this run too."
    absent = listing(compress(fit.states, ~fit.is_compared))
    footnote = f"No language here has {absent}. Those rows rest on the prior." if absent else ""
    unit = duration_unit(fit.study.trees.dated)
    title = f"How long each state lasts, in {unit}, and its share of languages"
    return Table(title, columns, caption=caption, footnote=footnote, order="commonest")


@page_only
def _root_shares(fit: Findings) -> Iterator[Block]:
    """Set the learned root prior beside today's shares."""
    if not len(shares := fit.root_shares.sort_values("today", ascending=False, kind="stable")):
        return
    yield Heading("What the roots suggest")
    yield (
        "The rates, and so the forecast, rest on the changes within families. How common each state was among the "
        "families' roots is estimated apart from them. A gap between then and today may come from a drift, but "
        "just as well from the growth of a few families: each root counts once, however many languages it left."
    )
    if rests_on_few_families(fit):
        yield "With so few families, the roots' shares rest on their prior."
        return
    columns: Cells = {
        "State": value_labels(fit, shares["state"]),
        "Roots": map(share_span, shares["mean"], shares["low"], shares["high"]),
        "Today": map(percent, shares["today"]),
        "Commoner among roots": map(probability, shares["above"]),
    }
    caption = "The chain's estimate, net of area." if fit.model.part(Area) else "The chain's estimate."
    yield Table("Shares of the states", columns, caption=caption, page_rows=FEW_ROWS, order="commonest")


@page_only
def family_blocks(fit: Findings) -> Iterator[Block]:
    """Show how fast each large family changes, and which families stand out in which rates."""
    if not len(fit.family_rates):
        return
    unusual = unusual_rates(fit)
    columns: Cells = {
        "Family": unusual["family"],
        "Change": map(partial(change_label, fit), unusual["source"], unusual["target"]),
        "By": (f"×{significant(ratio)}" for ratio in unusual["ratio"]),
        "Probability": (probability(max(above, 1 - above)) for above in unusual["above"]),
    }
    rule = f"above or below the overall one with a probability of {STANDS_OUT} or more"
    caption = f"Each is {rule}. family_rates.csv holds all."
    table = Table("Rates that stand out", columns, text_columns=2, caption=caption, page_rows=2 * FEW_ROWS)
    outcome = table if len(unusual) else "No family clearly stands out."
    yield Columns([figure("families", fit), outcome])


@page_only
def contact_blocks(fit: Findings) -> Iterator[Block]:
    """Map the field of contact, and list the likeliest borrowers."""
    if CONTACT not in fit.posterior.diagnostics.quantities or len(fit.study.traits) > 1:
        return
    yield (
        "A language may take its state from its area rather than from its ancestors. The model cannot tell that "
        "from other causes of a recent, isolated change, or from an error of coding."
    )
    blocks: list[Block] = []
    if len(placed_rows(fit.study.languages, fit.trait)):
        blocks += [state_key(fit.states), figure("contact", fit, legend=False)]
    borrowers = fit.borrowers[:FEW_ROWS]
    columns: Cells = {
        "Language": borrowers["name"],
        "Family": borrowers["family"],
        "State": value_labels(fit, borrowers["value"]),
        "Probability": map(probability, borrowers["borrowed"]),
    }
    caption = "borrowers.csv holds all."
    blocks.append(Table("The likeliest borrowers", columns, text_columns=3, caption=caption))
    if shows_contact(fit):
        yield from blocks
    else:
        warning = "With so little sign of contact, these rest on a few languages and on the prior."
        yield Details("The field of contact, and the likeliest borrowers", [warning, *blocks])
