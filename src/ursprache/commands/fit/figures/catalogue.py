"""A fit's figures, by name."""

from collections.abc import Callable

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.figures import dynamics
from ursprache.commands.fit.figures.ancestors import (
    MOST_FAMILIES,
    ancestor_figure,
    draw_ancestors,
    tree_figure,
)
from ursprache.commands.fit.figures.contact import contact_map
from ursprache.report import maps
from ursprache.report.drawing import WIDE, Drawing, legend_rows, styled, text_width
from ursprache.report.phrases import shorten
from ursprache.report.sections.input import placed_rows
from ursprache.report.sections.methods import describe_sample


@styled()
def overview_figure(fit: Findings) -> Drawing:
    """Draw the map above the main changes and the ancestors."""
    languages, trait = fit.study.languages, fit.trait
    view = maps.choose_view(languages, placed_rows(languages, trait))
    rows, columns = legend_rows(maps.legend_labels(trait), WIDE)
    lower, legend = 3.3, 0.2 * rows + 0.3
    height = lower + legend + WIDE * view.aspect + 0.4
    figure = Drawing(WIDE, height)
    maps.draw_languages(figure, figure.inset(0, lower + legend, 0, 0.4), view, languages, trait)
    maps.map_legend(
        figure, trait, True, loc="lower center", ncols=columns, bbox_to_anchor=(0.5, (lower + 0.15) / height)
    )
    dynamics.draw_flows(figure, figure.inset(0, 0, WIDE / 2 + 0.4, height - lower + 0.2), fit)
    names = [shorten(name, 24) for name in fit.roots.index[:MOST_FAMILIES]]
    bottom = 0.5 + 0.2 * (MOST_FAMILIES - len(names))
    draw_ancestors(figure.inset(WIDE / 2 + text_width(names), bottom, 0.3, height - lower + 0.35), fit)
    titles = {
        f"{shorten(trait.name, 60)}: {describe_sample(fit)}": (0.25, height - 0.3),
        "The main changes": (0.25, lower - 0.2),
        "What the ancestors had": (WIDE / 2, lower - 0.2),
    }
    for title, (x, y) in titles.items():
        figure.text(x / WIDE, y / height, title, weight="bold", size=10.5)
    return figure


FIGURES: dict[str, Callable[..., Drawing]] = {
    "overview": overview_figure,
    "map": lambda fit, **options: maps.language_map(fit.study.languages, fit.trait, **options),
    "flows": dynamics.flow_diagram,
    "lifetimes": dynamics.lifetime_figure,
    "rates": dynamics.rate_figure,
    "forecast": dynamics.forecast_figure,
    "families": dynamics.family_figure,
    "contact": contact_map,
    "ancestors": ancestor_figure,
    "tree": tree_figure,
}


def figure_names(fit: Findings) -> list[str]:
    """Return the figures that the data and the model allow."""
    has_map = len(placed_rows(fit.study.languages, fit.trait)) > 0
    needs = {
        "overview": has_map,
        "map": has_map,
        "rates": fit.model.free_rates > 0,
        "families": len(fit.family_rates) > 0,
        "contact": fit.model.contact,
    }
    return [name for name in FIGURES if needs.get(name, True)]
