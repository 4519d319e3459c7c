"""A fit's figures, by name."""

from collections.abc import Callable

from ursprache.analysis.findings import Findings
from ursprache.commands.fit.figures import ancestors, dynamics
from ursprache.commands.fit.figures.fields import area_map, contact_map
from ursprache.models.parts.area import Area
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.rates import Rates
from ursprache.report import maps
from ursprache.report.drawing import WIDE, Drawing, styled, text_width
from ursprache.report.phrases import shorten
from ursprache.report.sections.input import placed_rows
from ursprache.report.sections.methods import describe_sample


@styled()
def overview_figure(fit: Findings) -> Drawing:
    """Draw the map above the main changes and the ancestors."""
    lower = 3.3  # The height of the panels below the map, in inches.
    figure = maps.language_map(fit.study.languages, fit.trait, margins=(lower + 0.1, 0.4))
    height = figure.get_figheight()
    dynamics.draw_flows(figure, figure.inset(0, 0, WIDE / 2 + 0.4, height - lower + 0.2), fit)
    names = [shorten(name, 24) for name in fit.roots.index[: ancestors.MOST_FAMILIES]]
    bottom = 0.5 + 0.2 * (ancestors.MOST_FAMILIES - len(names))
    axes = figure.inset(WIDE / 2 + text_width(names), bottom, 0.3, height - lower + 0.35)
    ancestors.draw_ancestors(axes, fit)
    titles = {
        f"{shorten(fit.trait.name, 60)}: {describe_sample(fit)}": (0.25, height - 0.3),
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
    "area": area_map,
    "contact": contact_map,
    "ancestors": ancestors.ancestor_figure,
    "tree": ancestors.tree_figure,
}


def figure_names(fit: Findings) -> list[str]:
    """Return the figures that the data and the model allow."""
    has_map = len(placed_rows(fit.study.languages, fit.trait)) > 0
    needs = {
        "overview": has_map,
        "map": has_map,
        "rates": fit.model[Rates].free > 0,
        "families": len(fit.family_rates) > 0,
        "area": bool(fit.model.part(Area)),
        "contact": bool(fit.model.part(Contact)),
    }
    return [name for name in FIGURES if needs.get(name, True)]
