"""How far a result can be trusted, found by fitting again: to shuffled, halved and simulated data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.analysis.shuffling import check_count, shuffle_tips
from ursprache.analysis.simulation import Simulator, simulate_states
from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import tree_of_language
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
_THIS_PROCESS = Workers()


def refit_shuffled(
    result: Findings, *, draws: int | None = None, seed: int = 1, workers: Workers = _THIS_PROCESS
) -> Findings:
    """Fit the same model with each family's values permuted among its languages."""
    study, options = shuffle_tips(result.study, seed), RunOptions(draws=draws, seed=seed)
    return Findings(sample(result.model, study, options, workers), result.settings)


def split_half(
    result: Findings,
    pairs: int = 100,
    *,
    rebuild: Callable[[Ints, int], Study] | None = None,
    seed: int = 1,
    workers: Workers = _THIS_PROCESS,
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
    check_count(pairs, "pairs")
    random, has_value = np.random.default_rng(seed), result.trait.has_value
    families = {name: rows[has_value[rows]] for name, rows in result.study.languages.by_family().items()}
    rebuild, halves = rebuild or partial(_masked, result.study), []
    for _ in range(pairs):
        shuffled = np.concatenate([random.permutation(rows) for rows in families.values()])
        starts, seeds = random.permutation(2), random.integers(2**31, size=2).tolist()
        for start, half_seed in zip(starts, seeds, strict=True):
            halves.append((rebuild(np.sort(shuffled[start::2]), half_seed), half_seed))
    fits = dict(workers.each("Fitting halves", partial(_fit_half, result.model), halves))
    split = [name for name, rows in families.items() if len(rows) > 1]
    rows = []
    for number in range(pairs):
        both = fits[2 * number], fits[2 * number + 1]
        rates, roots = [matrix for matrix, _ in both], [table for _, table in both]
        shared = roots[0].index.intersection(roots[1].index).intersection(split)
        views = {
            "matrices": [matrix - np.diag(matrix.sum(axis=1)) for matrix in rates],
            "rates": [matrix[result.model[Rates].index >= 0] for matrix in rates],
            "roots": [table.loc[shared].to_numpy() for table in roots],
        }
        rows.append({name: _correlation(*pair) for name, pair in views.items()})
    return pd.DataFrame(rows)


def _masked(study: Study, rows: Ints, seed: int) -> Study:
    others = ~np.isin(np.arange(len(study.languages)), rows)
    traits = tuple(trait.without(others) for trait in study.traits)
    return Study(
        study.languages,
        traits,
        study.trees.only(seed % len(study.trees)),
        study.present,
        covariates=study.covariates,
    )


def _fit_half(model: Model, half: tuple[Study, int]) -> tuple[Floats, pd.DataFrame]:
    result = _fit(model, *half)
    return result.rate_matrix.to_numpy(), result.roots


def _correlation(left: Floats, right: Floats) -> float:
    varies = left.size and np.ptp(left) and np.ptp(right)
    return float(np.corrcoef(left.ravel(), right.ravel())[0, 1]) if varies else np.nan


def root_recovery(
    result: Findings, exit_rate: float, trials: int = 60, *, seed: int = 1, workers: Workers = _THIS_PROCESS
) -> pd.DataFrame:
    """Simulate families whose root is in a state that is left at ``exit_rate``, and try to find that state again.

    Each trial takes the next of the result's trees from a random forest, draws free rates from the result's
    prior and a root state at random, and scales that state's rates to sum to ``exit_rate``. It then fits one
    matrix with a uniform root to that tree alone. Fixed rates have no prior, so the adaptive one stands in.

    Returns:
        For each trial its ``family``, the true ``root``, its posterior ``probability``, and whether it was
        ``recovered`` as the likeliest.
    """
    check_count(trials, "trials")
    if not 0 <= exit_rate < np.inf:
        raise UrspracheError(f"The rate of leaving the root's state must be 0 or more, not {exit_rate}.")
    study, random, prior = result.study, np.random.default_rng(seed), result.model[Rates].rate_prior
    sizes = np.bincount(tree_of_language(study), result.trait.has_value)
    if sizes.max() < 2:
        raise UrspracheError("No tree has two languages with a value, so there is no root to recover.")
    cases = []
    for tree in np.resize(np.flatnonzero(sizes > 1), trials).tolist():
        forest = int(random.integers(len(study.trees)))
        cases.append((_one_tree(study, result.trait, tree, forest), int(random.integers(2**31))))
    text = "adaptive" if prior.kind == "fixed" else str(prior)
    options = ModelOptions(
        root="uniform", prior=text, sharing="common", contact=False, constraint="different"
    )
    rows = dict(workers.each("Recovering simulated roots", partial(_recover, options, exit_rate), cases))
    return pd.DataFrame([rows[trial] for trial in range(trials)])


def _one_tree(study: Study, trait: Trait, tree: int, forest: int) -> Study:
    """Return one version of one tree as a study of one family."""
    part, name = study.trees.forests[forest].tree(tree), study.trees.names[tree]
    rows = np.sort(part.language[part.tips])
    language = np.where(part.language < 0, -1, np.searchsorted(rows, part.language)).astype(np.int32)
    trees = TreeSample((replace(part, language=language),), (name,), (1,), ("",), study.trees.dated)
    return Study(replace(study.languages.take(rows), family=(name,) * len(rows)), (trait.take(rows),), trees)


def _recover(options: ModelOptions, exit_rate: float, case: tuple[Study, int]) -> dict[str, object]:
    """Run one trial of :func:`root_recovery`."""
    study, seed = case
    model, random, forest = build_model(options, study), np.random.default_rng(seed), study.trees.forests[0]
    root = int(random.integers(len(model.states)))
    rates = model[Rates].as_matrices(model[Rates].draw_rates(1, random)[0])
    rates[root] *= exit_rate / rates[root].sum()
    states = simulate_states(forest, rates, np.eye(len(rates))[root], random)
    simulated = Simulator(model, study).as_study(states[forest.tips_by_language])
    shares = _fit(model, simulated, seed).roots.to_numpy()[0]
    names = {"family": study.trees.names[0], "root": model.states[root]}
    return {**names, "probability": shares[root], "recovered": shares.argmax() == root}


def _fit(model: Model, study: Study, seed: int) -> Findings:
    return Findings(sample(model, study, RunOptions(draws=DRAWS, seed=seed), _THIS_PROCESS), {})
