"""The sections on how the trait changes: overall, by family, and through contact."""

from collections.abc import Iterator

import numpy as np

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.change.families import STANDS_OUT
from ursprache.analysis.findings import Findings
from ursprache.commands.fit.figures import dynamics as figures
from ursprache.commands.fit.figures.maps import LEVELS, contact_map, placed_rows
from ursprache.commands.fit.sections.lead import contact_sentence, family_sentence, shows_contact
from ursprache.report.numbers import probability, rate_unit, share_span, significant, span
from ursprache.report.page import (
    Block,
    Columns,
    Details,
    Heading,
    Picture,
    Section,
    Table,
    joined,
    state_key,
    state_label,
)
from ursprache.report.palette import COLOURS

MOST_ROWS = 12
MOST_LISTED = 400
"""A table that is folded away has no more rows than this."""
_MOST_DIRECTIONS = 10


def value_label(found: Findings, value: str) -> str:
    """Mark a language's state, or else name its several states."""
    return state_label(found.states, value) if value in found.states else value.replace("|", " or ")


def dynamics_section(found: Findings) -> Section:
    """Show the flows, the lifetimes, the rates and the forecast."""
    overall = {
        "common": [],
        "hierarchical": [
            "Each family's rates scatter around universal rates. This section gives the universal ones."
        ],
        "separate": [
            "Each family has its own rates. This section gives their mean, weighted by the families' sizes."
        ],
    }[found.model.sharing]
    flows = Picture(
        figures.flow_diagram(found),
        "The main changes. A state's size shows its share of languages today. An arrow's width shows how often "
        "that change happens among them: its rate times that share."
        + f" These are the {len(COLOURS)} commonest states."
        * (len(found.states) > len(COLOURS)),
    )
    lifetimes = Picture(
        figures.lifetime_figure(found),
        "How long a state lasts on average before it changes: the median and the 95% interval. A lifetime beyond "
        "the age of the families means only that few changes are seen.",
    )
    bands = ", with 95% intervals" * (len(found.states) <= len(COLOURS))
    forecast = Picture(
        figures.forecast_figure(found),
        f"The expected share of languages in each state if these rates hold{bands}. It leaves out the spread and "
        "the death of languages.",
    )
    blocks = [
        *overall,
        Columns([flows, lifetimes]),
        *_rates(found),
        Heading("Forecast"),
        Columns([forecast, _states(found)]),
    ]
    return Section("Dynamics", blocks)


def _change(found: Findings, source: str, target: str) -> str:
    return joined(state_label(found.states, source), " → ", state_label(found.states, target))


def _rates(found: Findings) -> Iterator[Block]:
    rates, jump = found.rates[found.rates["mean"] > 0], found.model.jump
    if not len(rates):
        return
    caption = "Each rate's mean and 95% interval, over a grey band for the 95% interval of the prior."
    if found.model.prior.kind == "fixed":
        caption = "The rates, as they were fixed."
    if rates["prior_only"].any():
        caption += " An asterisk marks a rate about which the data says little."
    if found.model.free_rates > figures.MOST_RATES:
        caption += f" These are {figures.MOST_RATES} of {found.model.free_rates:,} rates."
    yield Heading("Rates")
    yield Columns([Picture(figures.rate_figure(found), caption), *_directions(found)])
    rows = [
        [
            _change(found, row["source"], row["target"]),
            significant(row["mean"]) + "*" * row["prior_only"],
            span(row["low"], row["high"]),
            f"{row['exit_share']:.0%}",
            *([probability(row["probability"])] if jump else []),
        ]
        for row in rates.nlargest(MOST_LISTED, "mean").sort_index().to_dict("records")
    ]
    header = ["Change", "Rate", "95% interval", "Share of the state's changes", *["Happens at all"] * jump]
    caption = f"Rates {rate_unit(found.study.trees.dated)}. rates.csv holds them all."
    yield Details("The rates as a table", [Table(header, rows, caption, sortable=True)])


def _directions(found: Findings) -> Iterator[Block]:
    ranked = found.directions.sort_values("probability", ascending=False, kind="stable")[:_MOST_DIRECTIONS]
    rows = [
        [
            _change(found, source, target),
            _change(found, other, end),
            probability(chance),
            f"×{significant(ratio)}",
        ]
        for source, target, other, end, chance, ratio, *_ in ranked.itertuples(index=False)
    ]
    if rows and found.posterior.diagnostics.quantities:
        caption = "Preferred directions: a state's fastest change, against its next fastest or the way back."
        yield Table(["Change", "Is faster than", "Probability", "By"], rows, caption, texts=2)


def _states(found: Findings) -> Table:
    rows = [
        [
            state_label(found.states, share["state"]),
            significant(life["median"]),
            f"{share['today']:.0%}",
            share_span(share["mean"], share["low"], share["high"])
            if share["low"] < share["high"]
            else f"{share['mean']:.0%}",
        ]
        for life, share in zip(
            found.lifetimes.to_dict("records"), found.long_run.to_dict("records"), strict=True
        )
    ]
    caption = f"Each state's lifetime in {time_unit(found.posterior)[0]}, and its share of languages."
    if not np.allclose(found.long_run["today"], found.trait.counts / found.trait.counts.sum(), atol=0.01):
        caption += " Today's shares count all coded languages of the data, those left out of this run too."
    return Table(["State", "Lasts", "Today", "Long run"], rows, caption)


def family_section(found: Findings) -> Section:
    """Show how fast each large family changes, and which families stand out in which rates."""
    unusual = found.family_rates[found.family_rates["stands_out"].astype(bool)]
    rows = [
        [
            row["family"],
            "all changes" if row["source"] == row["target"] else _change(found, row["source"], row["target"]),
            f"×{significant(row['ratio'])}",
            probability(max(row["above"], 1 - row["above"])),
        ]
        for row in unusual[: 2 * MOST_ROWS].to_dict("records")
    ]
    rule = f"above or below the overall one with a probability of {STANDS_OUT} or more"
    speeds = Picture(
        figures.family_figure(found),
        "How fast the largest families would change, given the same mix of states: the median and the 95% interval. "
        "A family whose age is underestimated looks fast.",
    )
    outcome = (
        Table(
            ["Family", "Change", "By", "Probability"],
            rows,
            f"Rates that are {rule}. family_rates.csv holds all.",
            texts=2,
        )
        if rows
        else f"No family has a rate that is {rule}."
    )
    return Section("Families", [*filter(None, [family_sentence(found)]), Columns([speeds, outcome])])


def contact_section(found: Findings) -> Section:
    """Map the field of contact, and list the likeliest borrowers."""
    opening = (
        f"{contact_sentence(found)} The model cannot tell borrowing from other causes of a recent, isolated change, "
        "or from an error of coding."
    )
    blocks: list[Block] = []
    if len(placed_rows(found.study.languages, found.trait)):
        caption = (
            "The state that a language would most likely borrow, if it did. The colour deepens at probabilities "
            f"of {LEVELS[0]} and {LEVELS[1]}. Marks are languages that probably borrowed their state."
        )
        blocks += [state_key(found.states), Picture(contact_map(found, legend=False), caption, shrinks=True)]
    rows = [
        [row["name"], row["family"], value_label(found, row["value"]), probability(row["borrowed"])]
        for row in found.borrowers[:MOST_ROWS].to_dict("records")
    ]
    caption = "The languages most likely to have borrowed. borrowers.csv holds all."
    blocks.append(Table(["Language", "Family", "State", "Probability"], rows, caption, texts=3))
    if not shows_contact(found):
        warning = "With so little sign of contact, these rest on a few languages and on the prior."
        blocks = [Details("The field of contact, and the likeliest borrowers", [warning, *blocks])]
    return Section("Contact", [opening, *blocks])
