"""The jobs of a scan. Each makes one row from one trait or one pair, and depends on no other job."""

from collections.abc import Sequence
from dataclasses import replace

from ursprache.analysis.trait_profile import profile_trait
from ursprache.commands.correlate.command import correlate_study
from ursprache.commands.resuming import Row
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import counted
from ursprache.models.choices import build_model
from ursprache.models.posterior import Posterior
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.coded import coded_only
from ursprache.study.prepare import check_varies

FEWEST_LANGUAGES = 6

_DIAGNOSTICS = ("converged", "ess_min", "rhat_max", "divergences", "draws", "reason", "model")
TRAIT_COLUMNS = (
    *("trait", "name", "status", "languages", "states", "commonest_share", "rate", "rate_low", "rate_high"),
    *("half_life", "half_life_low", "half_life_high", "memory", "signal", "signal_p", "predictive_gain"),
    *("log_score", "accuracy", "saturated", *_DIAGNOSTICS),
)
EVIDENCE_COLUMNS = ("log_marginal_likelihood", "log_marginal_likelihood_error")
PAIR_COLUMNS = (
    *("trait_a", "trait_b", "name_a", "name_b", "status", "languages", "log_bayes_factor"),
    *(
        "log_bayes_factor_error",
        "verdict",
        "q_value",
        "discovery",
        "favoured",
        "odds_ratio",
        "odds_ratio_low",
    ),
    *("odds_ratio_high", "origins", "exceptions", "agreement", *_DIAGNOSTICS),
)


def describe_trait(trait: Trait) -> Row:
    """Count a trait's languages and states. If it cannot be fitted, also give a ``status`` and its ``reason``."""
    languages = int(trait.has_value.sum())
    row: Row = {"trait": trait.id, "name": trait.name, "languages": languages, "states": len(trait.states)}
    try:
        check_varies(trait)
    except UrspracheError as error:
        if languages or len(trait.states) == 1:
            return row | {"status": "constant", "reason": str(error)}
    return row | (_too_few(languages, trait.id) or {"commonest_share": trait.counts.max() / languages})


def describe_pair(trait_a: Row, trait_b: Row, languages: int) -> Row:
    """Join the descriptions of two traits, for both of which so many ``languages`` have a value."""
    row = {"trait_a": trait_a["trait"], "trait_b": trait_b["trait"], "name_a": trait_a["name"]}
    row |= {"name_b": trait_b["name"], "languages": languages}
    for part in (trait_a, trait_b):
        if "status" in part:
            return row | {"status": part["status"], "reason": part["reason"]}
        if part["states"] > 2:
            reason = f"{part['trait']} has {part['states']} states. --main-states 2 keeps the two commonest."
            return row | {"status": "not binary", "reason": reason}
    return row | _too_few(languages, f"both {trait_a['trait']} and {trait_b['trait']}")


def run_job(study: Study, model: ModelOptions, run: RunOptions, numbers: Sequence[int]) -> Row:
    """Fit the one or two traits with these numbers."""
    study = replace(study, traits=tuple(study.traits[number] for number in numbers))
    # A known ancestor is that of all its languages, with a value or without.
    study = study if model.known else coded_only(study)
    return (_fit_trait if len(numbers) == 1 else _test_pair)(study, model, run)


def _fit_trait(study: Study, model: ModelOptions, run: RunOptions) -> Row:
    posterior = sample(build_model(model, study), study, run, Workers())
    evidence = dict(zip(EVIDENCE_COLUMNS, posterior.evidence or (), strict=False))
    return profile_trait(posterior, run.seed) | evidence | _judge(posterior)


def _test_pair(study: Study, model: ModelOptions, run: RunOptions) -> Row:
    pair = correlate_study(study, model, run, Workers(), {})
    return {
        "log_bayes_factor": pair.log_bayes_factor,
        "log_bayes_factor_error": pair.error,
        "verdict": pair.verdict.kind,
        "favoured": " and ".join(pair.favoured),
        "odds_ratio": pair.odds_ratio["median"],
        "odds_ratio_low": pair.odds_ratio["low"],
        "odds_ratio_high": pair.odds_ratio["high"],
        "origins": pair.origins,
        "exceptions": pair.exceptions,
        "agreement": pair.score,
    } | _judge(pair.independent.posterior, pair.dependent.posterior)


def _judge(*posteriors: Posterior) -> Row:
    """Give the status and the worst diagnostics of the runs, and the model of the last."""
    runs = [posterior.diagnostics for posterior in posteriors]
    failures = "; ".join(failure for run in runs for failure in run.failures)
    return {
        "status": "not converged" if failures else "ok",
        "reason": f"{failures[0].upper()}{failures[1:]}." if failures else None,
        "converged": not failures,
        "ess_min": min(min(run.ess) for run in runs),
        "rhat_max": max(max(run.rhat) for run in runs),
        "divergences": sum(run.divergences for run in runs),
        "draws": sum(run.transitions for run in runs),
        "model": str(posteriors[-1].model),
    }


def _too_few(languages: int, subject: str) -> Row:
    reason = (
        f"{counted(languages, 'language')} with a value for {subject}, and {FEWEST_LANGUAGES} are needed."
    )
    return {"status": "too few", "reason": reason} if languages < FEWEST_LANGUAGES else {}
