"""How far a result can be trusted, found by fitting again: to shuffled, halved and simulated data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.analysis.shuffling import shuffle_tips
from ursprache.analysis.simulation import simulate_states
from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import TreeSample
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.models.model import Model
from ursprache.models.parts.rates import Rates
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers

DRAWS = 200
"""Of each of the many small fits, of which only means are used."""
_HERE = Workers()


def refit_shuffled(
    result: Findings, *, draws: int | None = None, seed: int = 1, workers: Workers = _HERE
) -> Findings:
    """Fit the same model with each family's values dealt out anew among its languages."""
    posterior = sample(
        result.model, shuffle_tips(result.study, seed), RunOptions(draws=draws, seed=seed), workers
    )
    return Findings(posterior, result.settings)


def split_half(
    result: Findings,
    pairs: int = 100,
    *,
    rebuild: Callable[[Ints, int], Study] | None = None,
    seed: int = 1,
    workers: Workers = _HERE,
) -> pd.DataFrame:
    """Split each family's languages in two at random, fit the model to each half, and correlate the results.

    Args:
        result: The model and its data.
        pairs: How many times to split.
        rebuild: Given the rows of a half and a seed, returns those languages on trees of their own. By default
            each half takes a random one of the result's forests, on which the other half has no values.
        seed: For the splits and the fits.
        workers: Where the fits run.

    Returns:
        For each pair, the correlation of the mean rate ``matrices`` with their diagonals, of the mean ``rates``
        alone, and of the probabilities of the families' ``roots``. Rates that rest on their prior raise the
        first two.
    """
    _check_count(pairs, "pairs")
    random, has_value = np.random.default_rng(seed), result.trait.has_value
    families = {name: rows[has_value[rows]] for name, rows in result.study.languages.by_family().items()}
    halves = []
    for _ in range(pairs):
        dealt = np.concatenate([random.permutation(rows) for rows in families.values()])
        for start, own in zip(random.permutation(2), random.integers(2**31, size=2).tolist(), strict=True):
            halves.append(((rebuild or partial(_masked, result.study))(np.sort(dealt[start::2]), own), own))
    fits = dict(workers.each("Fitting halves", partial(_fit_half, result.model), halves))
    split = [name for name, rows in families.items() if len(rows) > 1]
    rows = []
    for number in range(pairs):
        both = fits[2 * number], fits[2 * number + 1]
        rates, roots = [one[0] for one in both], [one[1] for one in both]
        shared = roots[0].index.intersection(roots[1].index).intersection(split)
        views = {
            "matrices": [one - np.diag(one.sum(axis=1)) for one in rates],
            "rates": [one[result.model[Rates].index >= 0] for one in rates],
            "roots": [one.loc[shared].to_numpy() for one in roots],
        }
        rows.append({name: _correlation(*pair) for name, pair in views.items()})
    return pd.DataFrame(rows)


def _masked(study: Study, rows: Ints, seed: int) -> Study:
    others = ~np.isin(np.arange(len(study.languages)), rows)
    traits = tuple(replace(trait, allowed=trait.allowed | others[:, None]) for trait in study.traits)
    return Study(study.languages, traits, study.trees.only(seed % len(study.trees)), study.present)


def _fit_half(model: Model, half: tuple[Study, int]) -> tuple[Floats, pd.DataFrame]:
    found = _fit(model, *half)
    return found.rate_matrix.to_numpy(), found.roots


def _correlation(first: Floats, second: Floats) -> float:
    varies = first.size and np.ptp(first) and np.ptp(second)
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1]) if varies else np.nan


def root_recovery(
    result: Findings, exit_rate: float, trials: int = 60, *, seed: int = 1, workers: Workers = _HERE
) -> pd.DataFrame:
    """Simulate families whose root is in a state that is left at ``exit_rate``, and try to find that state again.

    Each trial takes the next of the result's trees from a random forest, draws free rates from the result's
    prior and a root state at random, and scales that state's rates to sum to ``exit_rate``. It then fits one
    matrix with a uniform root to that tree alone. Fixed rates have no prior, so the adaptive one stands in.

    Returns:
        For each trial its ``family``, the true ``root``, its posterior ``probability``, and whether it was
        ``recovered`` as the likeliest.
    """
    _check_count(trials, "trials")
    if not 0 <= exit_rate < np.inf:
        raise UrspracheError(
            f"The rate at which the root's state is left must be 0 or more, not {exit_rate}."
        )
    study, random, prior = result.study, np.random.default_rng(seed), result.model[Rates].rate_prior
    first = study.trees.forests[0]
    valued = np.bincount(first.tree_of_node[first.tips], result.trait.has_value[first.language[first.tips]])
    if valued.max() < 2:
        raise UrspracheError("No tree has two languages with a value, so there is no root to recover.")
    cases = [
        (
            _one_tree(study, result.trait, tree, int(random.integers(len(study.trees)))),
            int(random.integers(2**31)),
        )
        for tree in np.resize(np.flatnonzero(valued > 1), trials).tolist()
    ]
    text = "adaptive" if prior.kind == "fixed" else str(prior)
    options = ModelOptions(
        root="uniform", prior=text, sharing="common", contact=False, constraint="different"
    )
    rows = workers.map("Recovering simulated roots", partial(_recover, options, exit_rate), cases)
    return pd.DataFrame(rows, columns=["family", "root", "probability", "recovered"])


def _one_tree(study: Study, trait: Trait, tree: int, forest: int) -> Study:
    """Return one version of one tree as a study of one family."""
    part, name = study.trees.forests[forest].tree(tree), study.trees.names[tree]
    rows = np.sort(part.language[part.tips])
    language = np.where(part.language < 0, -1, np.searchsorted(rows, part.language)).astype(np.int32)
    trees = TreeSample((replace(part, language=language),), (name,), (1,), ("",), study.trees.dated)
    return Study(replace(study.languages.take(rows), family=(name,) * len(rows)), (trait.take(rows),), trees)


def _recover(
    options: ModelOptions, exit_rate: float, cases: Sequence[tuple[Study, int]]
) -> list[tuple[str, str, float, bool]]:
    rows = []
    for study, seed in cases:
        model, random = build_model(options, study), np.random.default_rng(seed)
        trait, forest, sure = study.traits[0], study.trees.forests[0], np.eye(len(model.states), dtype=bool)
        root = int(random.integers(len(sure)))
        rates = model[Rates].as_matrices(model[Rates].draw_rates(1, random)[0])
        rates[root] *= exit_rate / rates[root].sum()
        allowed = np.ones_like(trait.allowed)
        allowed[forest.language[forest.tips]] = sure[
            simulate_states(forest, rates, sure[root], random)[forest.tips]
        ]
        simulated = replace(trait, allowed=allowed | ~trait.has_value[:, None])
        shares = _fit(model, replace(study, traits=(simulated,)), seed).roots.to_numpy()[0]
        rows.append(
            (study.trees.names[0], model.states[root], float(shares[root]), bool(shares.argmax() == root))
        )
    return rows


def _fit(model: Model, study: Study, seed: int) -> Findings:
    return Findings(sample(model, study, RunOptions(draws=DRAWS, seed=seed), _HERE), {})


def _check_count(count: int, what: str) -> None:
    if count < 1:
        raise UrspracheError(f"The number of {what} must be 1 or more, not {count}.")
