"""A result in brief, as JSON and as tables for spreadsheets."""

from typing import Any

import pandas as pd

from ursprache.analysis.change.dynamics import time_unit
from ursprache.analysis.checks.pareto import RELIABLE_SHAPE
from ursprache.analysis.findings import Findings
from ursprache.core.version import __version__


def summarise(found: Findings) -> dict[str, Any]:
    """Return what ``summary.json`` holds."""
    study, diagnostics, prediction = found.study, found.posterior.diagnostics, found.prediction
    rates: dict[str, dict[str, Any]] = {state: {} for state in found.states}
    for row in found.rates.to_dict("records"):
        rates[row.pop("source")][row.pop("target")] = row
    statuses = [fate.status for fate in study.fates if fate.kind == "row"]
    used, others = int(found.trait.has_value.sum()), found.parameters.set_index("quantity")
    is_rate = [name.count(" → ") > 0 for name in diagnostics.quantities]
    summary = {
        "cautions": found.cautions,
        "trait": {"id": found.trait.id, "name": found.trait.name},
        "model": str(found.model),
        "states": list(found.states),
        "units": {
            "rates": "per millennium" if study.trees.dated else "per unit of branch length",
            "durations": time_unit(found.posterior)[0],
        },
        "rates": rates,
        "lifetimes": found.lifetimes.set_index("state").to_dict("index"),
        "long_run": found.long_run.set_index("state").to_dict("index"),
        "parameters": others.loc[[not flag for flag in is_rate], ["mean", "low", "high"]].to_dict("index"),
        "roots": found.roots.to_dict("index"),
        "log_likelihood": found.log_likelihood,
        "languages": {
            "used": used,
            "dropped": statuses.count("dropped"),
            "predicted": len(study.languages) - used,
        },
        "trees": {"count": len(study.trees), "weights": found.model.tree_weights},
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
            "passed": found.check.passed,
            "sentences": found.check.sentences,
            "statistics": found.check.table.to_dict("records"),
        },
        "notes": list(study.notes),
        "settings": found.settings,
        "version": __version__,
    }
    if found.model.tree_weights == "posterior":
        effective = found.effective_trees.set_index("tree")["effective"].to_dict()
        summary["trees"] = {"count": len(study.trees), "weights": "posterior", "effective": effective}
    if found.evidence is not None:
        summary["evidence"] = found.evidence._asdict()
    return summary


def tables(found: Findings) -> dict[str, pd.DataFrame]:
    """Return the tables that a result's folder holds, by the stem of their file's name."""
    roots = pd.concat([found.roots, found.families], axis=1)
    every = {
        "rates": found.rates,
        "rate_matrix": found.rate_matrix.reset_index(allow_duplicates=True),
        "lifetimes": found.lifetimes,
        "directions": found.directions,
        "long_run": found.long_run,
        "roots": roots.reset_index(allow_duplicates=True),
        "predictions": found.predictions.reset_index(allow_duplicates=True),
        "surprises": found.surprises,
        "borrowers": found.borrowers,
        "family_rates": found.family_rates,
        "check": found.check.table,
        "diagnostics": found.parameters,
        "languages": found.languages,
    }
    return {name: table for name, table in every.items() if len(table)}
