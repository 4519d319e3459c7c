"""The parts of the study. Each is a pure function that returns tables, by name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from ursprache.analysis import stability
from ursprache.analysis.census import information_criterion, states_by_family
from ursprache.analysis.deep_time import common_ancestor, overtaking, roots_given_ancestor
from ursprache.analysis.findings import Findings
from ursprache.analysis.reliability import refit_shuffled, root_recovery, split_half
from ursprache.core.options import RunOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.models.parts.sharing import Sharing
from ursprache.paper.recipe import MAIN, MILLENNIA, MODEL, on_new_trees
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers

Tables: TypeAlias = dict[str, pd.DataFrame]

PRIOR_TIMES = range(0, 10_001, 250)
ANCESTOR_AGES = range(30_000, 100_001, 2_500)
HORIZON = 100_000
ROOT_EXIT_RATES = (0.16, 0.5, 1, 1.34, 2, 2.5, 3.5, 5, 7.5, 10)
"""Per 10,000 years: the values that the supplement speaks of, and some between."""

_SHUFFLED_DRAWS = 8000
"""Shuffled tips can give the posterior two peaks, and then no number of draws converges."""

RIVAL_CHANGES = (
    ("SOV>SVO", "SOV>VSO"),
    ("SVO>SOV", "SVO>VSO"),
    ("VSO>SVO", "VSO>SOV"),
    ("SOV>SVO", "SVO>SOV"),
)
RANKINGS = ((("SOV", "SVO"), ("VSO",)), (("VSO",), ("VOS", "OVS", "OSV")))
"""In each pair, the paper says that all of the first orders outlast all of the second."""


def fit_model(study: Study, sharing: str, run: RunOptions, workers: Workers) -> Findings:
    """Fit the paper's model, with common or separate rates."""
    return Findings(sample(build_model(replace(MODEL, sharing=sharing), study), study, run, workers), {})


def analyse_main(main: Findings) -> Tables:
    """Describe the sample, and analyse the main model."""
    present = pd.DataFrame({"state": main.states, "share": main.long_run["today"]})
    return {"sample": states_by_family(main).reset_index(), "present": present} | analyse(main, MAIN)


def fit_and_analyse(study: Study, sharing: str, run: RunOptions) -> Tables:
    """Fit one of the other models, and analyse it."""
    return analyse(fit_model(study, sharing, run, Workers()), study.trees.origins[0])


def analyse(fitted: Findings, trees: str) -> Tables:
    """Run the paper's analyses on a model with common or separate rates."""
    if fitted.model[Sharing].kind == "separate":
        tables = {"most_stable": stability.most_stable_by_family(fitted).reset_index()}
    else:
        tables = _dynamics(fitted) | _deep_time(fitted)
    return _labelled(_fit_and_sweep(fitted) | tables, trees, fitted.model[Sharing].kind)


def shuffle(run: RunOptions, main: Findings) -> Tables:
    """Fit the main model to shuffled tips."""
    fitted = refit_shuffled(main, draws=run.draws or _SHUFFLED_DRAWS, seed=run.seed)
    return _labelled(_fit_and_sweep(fitted) | {"lifetimes": _lifetimes(fitted)}, MAIN, "shuffled")


def recover(exit_rate: float, trials: int, seed: int, main: Findings) -> Tables:
    """Try to recover simulated roots that are left at one rate, per 10,000 years."""
    table = root_recovery(main, exit_rate / MILLENNIA, trials, seed=seed)
    return {"recovery": table.assign(exit_rate=exit_rate)}


def fit_halves(features: Sequence[Trait], pairs: int, seed: int, main: Findings) -> Tables:
    """Fit pairs of halves of the sample, each on trees of its own."""
    rebuild = partial(on_new_trees, main.study, features)
    return {"split_half": split_half(main, pairs, rebuild=rebuild, seed=seed)}


def _fit_and_sweep(fitted: Findings) -> Tables:
    sampler, row = fitted.posterior.diagnostics, information_criterion(fitted)
    row |= {"draws": sampler.transitions, "converged": sampler.converged, "ess": min(sampler.ess)}
    row |= {"rhat": max(sampler.rhat), "divergences": sampler.divergences}
    return {"models": pd.DataFrame([row]), "prior_sweep": stability.stability_sweep(fitted, PRIOR_TIMES)}


def _dynamics(fitted: Findings) -> Tables:
    directions = [
        {"change": change, "rival": rival} | fitted.preference(change.split(">"), rival.split(">"))
        for change, rival in RIVAL_CHANGES
    ]
    rankings = [
        ("+".join(stable), "+".join(rest), stability.outlasts(fitted, stable, rest))
        for stable, rest in RANKINGS
    ]
    roots = [table.assign(prior=prior) for prior, table in fitted.roots_by_prior.items()]
    return {
        "rates": fitted.rates,
        "lifetimes": _lifetimes(fitted),
        "lifetime_densities": stability.lifetime_densities(fitted),
        "directions": pd.DataFrame(directions),
        "rankings": pd.DataFrame(rankings, columns=["states", "others", "probability"]),
        "roots": pd.concat(roots).reset_index(names="family"),
    }


def _lifetimes(fitted: Findings) -> pd.DataFrame:
    return fitted.lifetimes.join(stability.exit_rates(fitted).drop(columns="state").add_prefix("exit_rate_"))


def _deep_time(fitted: Findings) -> Tables:
    return {
        "common_ancestor": common_ancestor(fitted, ANCESTOR_AGES),
        "roots_given_sov": roots_given_ancestor(fitted, "SOV", ANCESTOR_AGES),
        "forecast": fitted.forecast(HORIZON, 100),
        "long_run": fitted.long_run,
        "overtaking": pd.DataFrame([overtaking(fitted, "SVO", "SOV", HORIZON)]),
    }


def _labelled(tables: Tables, trees: str, model: str) -> Tables:
    """Put the tree method and the kind of model in front of each table."""
    labels = {"trees": trees, "model": model}
    return {name: table.assign(**labels)[[*labels, *table.columns]] for name, table in tables.items()}


def rows_of(tables: Mapping[str, pd.DataFrame], name: str, trees: str = MAIN, model: str = "common") -> Any:
    """Return the part of a table that is about one model."""
    table = tables[name]
    return table[(table["trees"] == trees) & (table["model"] == model)].drop(columns=["trees", "model"])
