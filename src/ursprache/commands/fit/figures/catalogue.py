"""A fit's figures, by name."""

from collections.abc import Callable

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.figures import dynamics, maps
from ursprache.commands.fit.figures.ancestors import (
    MOST_FAMILIES,
    ancestor_figure,
    draw_ancestors,
    tree_figure,
)
from ursprache.commands.fit.sections.methods import describe_sample
from ursprache.report.drawing import WIDE, Drawing, legend_rows, shorten, styled, text_width


@styled()
def overview_figure(found: Findings) -> Drawing:
    """Draw the map above the main changes and the ancestors."""
    languages, trait = found.study.languages, found.trait
    view = maps.choose_view(languages, maps.placed_rows(languages, trait))
    rows, columns = legend_rows(maps.legend_labels(trait), WIDE)
    lower, legend = 3.3, 0.2 * rows + 0.3
    height = lower + legend + WIDE * view.aspect + 0.4
    figure = Drawing(WIDE, height)
    maps.draw_languages(figure, figure.inset(0, lower + legend, 0, 0.4), view, languages, trait)
    maps.map_legend(
        figure, trait, True, loc="lower center", ncols=columns, bbox_to_anchor=(0.5, (lower + 0.15) / height)
    )
    dynamics.draw_flows(figure, figure.inset(0, 0, WIDE / 2 + 0.4, height - lower + 0.2), found)
    names = [shorten(name, 24) for name in found.roots.index[:MOST_FAMILIES]]
    bottom = 0.5 + 0.2 * (MOST_FAMILIES - len(names))
    draw_ancestors(figure.inset(WIDE / 2 + text_width(names), bottom, 0.3, height - lower + 0.35), found)
    titles = {
        f"{shorten(trait.name, 60)}: {describe_sample(found.study, int(trait.has_value.sum()))}": (
            0.25,
            height - 0.3,
        ),
        "The main changes": (0.25, lower - 0.2),
        "What the ancestors had": (WIDE / 2, lower - 0.2),
    }
    for title, (x, y) in titles.items():
        figure.text(x / WIDE, y / height, title, weight="bold", size=10.5)
    return figure


FIGURES: dict[str, Callable[..., Drawing]] = {
    "overview": overview_figure,
    "map": lambda found: maps.language_map(found.study.languages, found.trait),
    "flows": dynamics.flow_diagram,
    "lifetimes": dynamics.lifetime_figure,
    "rates": dynamics.rate_figure,
    "forecast": dynamics.forecast_figure,
    "families": dynamics.family_figure,
    "contact": maps.contact_map,
    "ancestors": ancestor_figure,
    "tree": tree_figure,
}


def figure_names(found: Findings) -> list[str]:
    """Return the figures that the data and the model allow."""
    has_map = len(maps.placed_rows(found.study.languages, found.trait)) > 0
    needs = {
        "overview": has_map,
        "map": has_map,
        "rates": found.model.free_rates > 0,
        "families": len(found.family_rates) > 0,
        "contact": found.model.contact,
    }
    return [name for name in FIGURES if needs.get(name, True)]
