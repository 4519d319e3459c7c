"""A result in brief, as JSON and as tables for spreadsheets."""

from typing import Any

import pandas as pd

from ursprache.analysis.checks.pareto import RELIABLE_SHAPE
from ursprache.analysis.findings import Findings
from ursprache.core.version import __version__
from ursprache.models.parts.rates import Rates


def summarise(result: Findings) -> dict[str, Any]:
    """Return what ``summary.json`` holds."""
    study, diagnostics, prediction = result.study, result.posterior.diagnostics, result.prediction
    rates: dict[str, dict[str, Any]] = {state: {} for state in result.states}
    for row in result.rates.to_dict("records"):
        rates[row.pop("source")][row.pop("target")] = row
    statuses = [fate.status for fate in study.fates if fate.kind == "row"]
    used, parameters = int(result.trait.has_value.sum()), result.parameters.set_index("quantity")
    parameters = parameters.drop(index=list(result.model[Rates].monitored(result.posterior.values, study)))
    trees: dict[str, Any] = {"count": len(study.trees), "weights": result.model.tree_weights}
    if result.model.tree_weights == "posterior":
        trees["effective"] = result.effective_trees.set_index("tree")["effective"].to_dict()
    summary = {
        "cautions": result.cautions,
        "trait": {"id": result.trait.id, "name": result.trait.name},
        "model": str(result.model),
        "states": list(result.states),
        "state_labels": dict(zip(result.states, result.trait.labels, strict=True)),
        "units": {
            "rates": "per millennium" if study.trees.dated else "per unit of branch length",
            "durations": "years" if study.trees.dated else "units of branch length",
        },
        "rates": rates,
        "lifetimes": result.lifetimes.set_index("state").to_dict("index"),
        "long_run": result.long_run.set_index("state").to_dict("index"),
        "parameters": parameters[["mean", "low", "high"]].to_dict("index"),
        "roots": result.roots.to_dict("index"),
        "ancestor_model": result.ancestor_model,
        "log_likelihood": result.log_likelihood,
        "languages": {
            "used": used,
            "dropped": statuses.count("dropped"),
            "predicted": len(study.languages) - used,
        },
        "trees": trees,
        "diagnostics": {
            "converged": diagnostics.converged,
            "ess_min": min(diagnostics.ess, default=None),
            "rhat_max": max(diagnostics.rhat, default=None),
            "divergences": diagnostics.divergences,
            "draws": diagnostics.transitions,
        },
        "prediction": {
            "log_score": prediction.log_score,
            "accuracy": prediction.accuracy,
            "unreliable": int((prediction.shapes > RELIABLE_SHAPE).sum()),
        },
        "check": {
            "passed": result.check.passed,
            "sentences": result.check.sentences,
            "statistics": result.check.table.to_dict("records"),
        },
        "notes": list(study.notes),
        "settings": result.settings,
        "version": __version__,
    }
    if len(result.effects):
        summary["effects"] = result.effects.to_dict("records")
    if result.area_share:
        summary["area"] = {"found": result.shows_area, "share": result.area_share}
    if result.evidence is not None:
        summary["evidence"] = result.evidence._asdict()
    return summary


def tables(result: Findings) -> dict[str, pd.DataFrame]:
    """Return the tables that a result's folder holds, by the stem of their file's name."""
    roots = pd.concat([result.roots, result.families], axis=1)
    by_stem = {
        "rates": result.rates,
        "rate_matrix": result.rate_matrix.reset_index(allow_duplicates=True),
        "lifetimes": result.lifetimes,
        "directions": result.directions,
        "long_run": result.long_run,
        "roots": roots.reset_index(allow_duplicates=True),
        "subgroups": result.subgroups.reset_index(allow_duplicates=True),
        "predictions": result.predictions.reset_index(allow_duplicates=True),
        "surprises": result.surprises,
        "borrowers": result.borrowers,
        "root_shares": result.root_shares,
        "effects": result.effects,
        "areas": result.areas,
        "areal_changes": result.areal_changes,
        "areal_languages": result.areal_languages,
        "family_rates": result.family_rates,
        "check": result.check.table,
        "diagnostics": result.parameters,
        "languages": result.languages,
    }
    return {name: table for name, table in by_stem.items() if len(table)}
