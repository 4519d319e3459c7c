"""The paper's figures, drawn again from the study's tables."""

from typing import Any

from ursprache.core.study import Study
from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.paper.recipe import DYNAMICS_FIGURES, FAMILIES, SWEEP_FIGURES
from ursprache.paper.stages import Tables, rows_of
from ursprache.report.curves import density_curves, family_curves, state_curves
from ursprache.report.drawing import Drawing
from ursprache.report.example_trees import example_trees
from ursprache.report.heat_maps import probability_map, transition_map
from ursprache.report.reliability_figures import recovery_figure, split_half_figure


def draw_figures(study: Study, tables: Tables) -> dict[str, Drawing]:
    """Return every figure, by the stem of its files, which starts with its number in the paper if it has one."""
    figures = {"S1-example-trees": example_trees(study, "Indo-European")}
    for trees, number in DYNAMICS_FIGURES.items():
        figures[f"{number}-transitions"] = transition_map(rows_of(tables, "rates", trees))
        figures[f"{number}-lifetimes"] = density_curves(rows_of(tables, "lifetime_densities", trees))
        figures[f"{SWEEP_FIGURES[trees]}-ancestors"] = _sweep(rows_of(tables, "prior_sweep", trees))
    roots, age = rows_of(tables, "roots"), "Age of the common ancestor in years"
    for prior, number in {"stationary": "S3", "observed": "S4"}.items():
        figures[f"{number}-ancestors"] = _by_family(roots[roots["prior"] == prior])
    exit_rate = "λ of the root, per 10,000 years"
    return figures | {
        "S11-ancestors": _sweep(rows_of(tables, "prior_sweep", model="separate")),
        "most-stable-by-family": _by_family(rows_of(tables, "most_stable", model="separate")),
        "3A-common-ancestor": state_curves(rows_of(tables, "common_ancestor"), "age", age),
        "3B-forecast": state_curves(rows_of(tables, "forecast"), "time", "Years from today", "mean"),
        "roots-given-SOV": _sweep(rows_of(tables, "roots_given_sov"), "age", "Age of the ancestor"),
        "S2-recovery": recovery_figure(tables["recovery"], len(WORD_ORDERS), exit_rate),
        "split-half": split_half_figure(tables["split_half"]),
        "shuffled-ancestors": _sweep(rows_of(tables, "prior_sweep", model="shuffled")),
    }


def _sweep(table: Any, along: str = "time", label: str = "t in years") -> Drawing:
    return family_curves(table.sort_values("family", kind="stable"), along, label)


def _by_family(table: Any) -> Drawing:
    return probability_map(table.set_index("family").loc[list(FAMILIES), list(WORD_ORDERS)])
