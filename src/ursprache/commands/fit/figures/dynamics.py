"""Figures of how a trait changes."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ursprache.analysis.dynamics import prior_rates
from ursprache.analysis.findings import Findings
from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.messages import thinned
from ursprache.commands.fit.sections.dynamics import free_rates
from ursprache.core.errors import UrspracheError
from ursprache.core.numbers import duration_unit, percent, rate_unit
from ursprache.models.parts.rates import Rates
from ursprache.models.parts.sharing import Sharing
from ursprache.report import drawing
from ursprache.report.curves import state_curves
from ursprache.report.drawing import NARROW, Drawing, draw_intervals, row_figure, short_names, styled
from ursprache.report.palette import COLOURS, FAINT, colour, marker
from ursprache.report.phrases import shorten

MOST_ARROWS, MOST_RATES, MOST_FAMILIES = 14, 56, 20


@styled()
def flow_diagram(fit: Findings) -> Drawing:
    """Draw the states in a ring, joined by arrows as wide as the changes are frequent."""
    figure = Drawing(NARROW, 1.9 if len(fit.states) == 2 else 3.7)
    draw_flows(figure, figure.inset(0, 0, 0, 0), fit)
    which = f" among the {len(COLOURS)} commonest states" if len(fit.states) > len(COLOURS) else ""
    return figure.captioned(
        f"The main changes{which}. A state's size shows its share of languages today. An arrow's width shows how "
        "often that change happens among them: its rate times that share."
    )


def draw_flows(figure: Drawing, axes: Axes, fit: Findings) -> None:
    """Fill axes with the diagram of the commonest states. A flow is a rate times its source's share today."""
    shown = np.sort(np.argsort(-fit.today, kind="stable")[: len(COLOURS)])
    states, today, count = shown.tolist(), fit.today[shown], len(shown)
    flows = today[:, None] * fit.rate_matrix.to_numpy()[np.ix_(shown, shown)]
    width, height = axes.get_position().size * figure.get_size_inches() * 36
    axes.set(xlim=(-width, width), ylim=(-height, height))  # The unit is a point.
    axes.set_axis_off()
    angles = np.pi * (0.5 + 1 / count) - 2 * np.pi * np.arange(count) / count
    outward = np.column_stack([np.cos(angles), np.sin(angles)])
    places = outward * (0.55 * width if count == 2 else min(height - 36, width - 62))
    radii = np.maximum((20 if count < 7 else 15) * np.sqrt(today / today.max()), 4)

    largest = np.argsort(-flows, axis=None, kind="stable")[:MOST_ARROWS]
    for source, target in zip(*np.unravel_index(largest[::-1], flows.shape), strict=True):
        if (shaft := 8 * flows[source, target] / max(flows.max(), 1e-300)) >= 0.3:
            arrow = FancyArrowPatch(
                tuple(places[source]),
                tuple(places[target]),
                arrowstyle=f"simple,tail_width={shaft},head_width={1.5 * shaft + 4},head_length={shaft + 5}",
                connectionstyle="arc3,rad=0.16",
                shrinkA=radii[source] + 4,
                shrinkB=radii[target] + 4,
                facecolor=colour(states[source]),
                linewidth=0,
                alpha=0.8,
            )
            axes.add_artist(arrow)
    names = short_names(fit.states, 36)
    for state, (x, y), radius, (across, up) in zip(states, places, radii, outward.round(2), strict=True):
        axes.plot(x, y, marker=marker(state), color=colour(state), ms=2 * radius, mew=0)
        if count > 2 and abs(up) < 0.45:
            room, place = width - abs(x) - radius - 5, (x + np.sign(across) * (radius + 5), y)
            align = "left" if across > 0 else "right", "center"
        else:
            room = min(2 * (width - abs(x)), 2 * abs(x) - 6 if across else 130)
            place = x, y + (radius + 5) * (1 if up > 0 else -1)
            align = "center", "bottom" if up > 0 else "top"
        letters = max(int(room / 5.2), 6)
        words = " ".join(shorten(word, letters) for word in names[state].split())
        lines = textwrap.wrap(words, letters, max_lines=3, placeholder="…")
        middle = (len(lines) - 1) * {"bottom": 1, "center": 0.5, "top": 0}[align[1]]
        for number, line in enumerate(lines):
            axes.text(place[0], place[1] + 10 * (middle - number), line, ha=align[0], va=align[1])
    texts = [f"{fit.states[state]}\n{percent(fit.today[state])} of languages today" for state in states]
    figure.hints.append((axes, places, texts))


@styled()
def lifetime_figure(fit: Findings) -> Drawing:
    """Draw how long each state lasts."""
    table, count = fit.lifetimes, len(fit.states)
    step = 0.55 if count == 2 else max(3.15 / (count + 0.4), 0.17)
    figure, axes = row_figure(short_names(fit.states, 24), step)
    values = table[["median", "low", "high"]].to_numpy()
    draw_intervals(axes, range(count), values, range(count), fit.states)
    axes.set_xlabel(duration_unit(fit.study.trees.dated).capitalize())
    return figure.captioned(
        "How long a state lasts on average before it changes: the median and the 95% interval. A lifetime beyond "
        "the age of the families means only that few changes are seen."
    )


@styled()
def rate_figure(fit: Findings) -> Drawing:
    """Draw each free rate over the band of its prior. Of very many, only the fastest that the data informs."""
    table = free_rates(fit)
    if not len(table):
        raise UrspracheError("Every rate of this model is zero.")
    table = table.sort_values(["prior_only", "mean"], ascending=[True, False])[:MOST_RATES].sort_index()
    # A rate takes the colour of its source, or of its target if it stands for all changes into that.
    table["state"] = table["target"].where(table["from_any"], table["source"]).map(fit.states.index)
    table = table.sort_values("state", kind="stable")
    short, longer = (dict(zip(fit.states, short_names(fit.states, most), strict=True)) for most in (14, 22))
    labels, states = [], table["state"].tolist()
    for row in table.to_dict("records"):
        label = f"{short[row['source']]} → {short[row['target']]}"
        if row["from_any"]:
            label = f"any → {longer[row['target']]}"
        elif row["tied"]:
            label += f" (+{row['tied']})"
        labels.append(f"{label}*" if row["prior_only"] else label)
    gap = 0.5 if len(set(states)) < len(states) else 0
    gaps = np.where(np.diff(states, prepend=states[0]) > 0, gap, 0)
    places = np.arange(len(table)) + gaps.cumsum()

    figure, axes = row_figure(labels, min(0.4, max(3.4 / len(table), 0.165)), places.tolist())
    values = table[["mean", "low", "high"]].to_numpy()
    band, caption = [], "The rates, as they were fixed."
    if not fit.model[Rates].is_fixed:
        # One band serves all, since the free rates have the same prior but for the effects of ties.
        prior = interval(prior_rates(fit.posterior, 1000)[:, fit.model[Rates].index >= 0].ravel())
        band = [prior["low"], prior["high"]]
        axes.axvspan(band[0], band[1], color=FAINT, alpha=0.45, linewidth=0, zorder=0)
        caption = "Each rate's mean and 95% interval, over a grey band for the 95% interval of the prior."
    draw_intervals(axes, places.tolist(), values, states, labels, include=band)
    axes.set_xlabel(f"Changes {rate_unit(fit.study.trees.dated)}")
    if table["prior_only"].any():
        caption += " An asterisk marks a rate about which the data says little."
    if fit.model[Rates].free > MOST_RATES:
        caption += f" These are {MOST_RATES} of {fit.model[Rates].free:,} rates."
    return figure.captioned(caption)


@styled()
def forecast_figure(fit: Findings) -> Drawing:
    """Draw each state's expected share of languages from today on."""
    table, label = fit.forecast(steps=40), f"{duration_unit(fit.study.trees.dated).capitalize()} from today"
    figure = state_curves(table, "time", label, "mean")
    axes, highest = figure.axes[0], table["high" if len(fit.states) <= len(COLOURS) else "mean"].max()
    axes.set(ylim=(0, 1.05 * highest), ylabel="")
    axes.yaxis.set(major_locator=MaxNLocator(6, steps=[1, 2, 5, 10]), major_formatter=PercentFormatter(1, 0))
    bands = ", with 95% intervals" if len(fit.states) <= len(COLOURS) else ""
    return figure.captioned(
        f"The expected share of languages in each state if these rates hold{bands}. It leaves out the spread and "
        f"the death of languages{', and the pull of their areas' if fit.area_share else ''}."
    )


@styled()
def family_figure(fit: Findings) -> Drawing:
    """Draw how fast the trait changes in each of the largest families, against the overall speed."""
    if not len(fit.family_rates):
        raise UrspracheError(
            "In this model no family has rates of its own. Fit it with --sharing hierarchical."
        )
    names = fit.family_rates["family"].unique()[:MOST_FAMILIES].tolist()
    draws, today = thinned(fit.posterior, 1000), fit.today
    groups = [fit.model[Sharing].groups.index(name) for name in names]
    by_family = pooled(fit.posterior.values["family_rate"])[draws[:, None], groups]
    overall = fit.rate_draws(1000)[:, None]
    ratios = (by_family.sum(axis=-1) @ today + 1e-300) / (overall.sum(axis=-1) @ today + 1e-300)
    values = np.column_stack(list(interval(ratios, "median").values()))
    return drawing.ratio_figure(names, values, "Times the overall speed").captioned(
        "How fast the largest families would change, given the same mix of states: the median and the 95% interval. "
        "A family whose age is underestimated looks fast."
    )
