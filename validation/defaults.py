"""Predict hidden living languages, by real refits on identical folds: ``python -m validation.defaults PART``.

``choose`` compares models on word order and four traits. ``confirm`` sets the default against the 2014 model on
twenty traits that played no part in the choice. The traits are drawn at random from WALS and Grambank. Each
part ends with a verdict. ``validation.ancestors`` judges what the models say of the past.
"""

import argparse
import time
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ursprache.analysis.checks.prediction import predict
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.models.choices import build_model
from ursprache.paper import recipe
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.prepare import attach_trees, load_dataset, select

FOLDS, DRAWS, TREES = 5, 200, 2
FEWEST_LANGUAGES, MOST_STATES, LARGEST_MAJORITY = 200, 6, 0.9
WINS = 16

CANDIDATES = {
    "default": ("dated", ModelOptions()),
    "2014": ("combination", replace(recipe.MODEL, root="stationary")),
    "contact": ("dated", ModelOptions(sharing="hierarchical", contact=True, root="stationary")),
    "no area": ("dated", ModelOptions(area=False)),
    "common": ("dated", ModelOptions(sharing="common")),
}


def held_out_scores(data: str, name: str, candidate: str) -> pd.Series:
    """Return the log score of each language with a value, by its label, when its fold is hidden.

    A fold follows from the label alone, so that any program can be given the same folds.
    """
    method, options = CANDIDATES[candidate]
    study = study_of(data, name, method)
    (trait,), labels = study.traits, study.languages.label
    folds, scores = np.array([zlib.crc32(label.encode()) % FOLDS for label in labels]), np.zeros(len(labels))
    for fold in range(FOLDS):
        rest = replace(study, traits=(trait.without(folds == fold),), present={})
        posterior = sample(build_model(options, rest), rest, RunOptions(draws=DRAWS, seed=fold), Workers())
        scores[folds == fold] = np.log((predict(posterior).probabilities * trait.allowed).sum(axis=1))[
            folds == fold
        ]
    return pd.Series(scores, labels)[trait.has_value]


@cache
def dataset(data: str):
    """Read a source once."""
    return load_dataset(DataOptions(data=data))


@cache
def study_of(data: str, trait: str, method: str) -> Study:
    """Put a trait on trees of one method."""
    options = DataOptions(data=data, trait=(trait,) if trait else (), trees=(method,), num_trees=TREES)
    return attach_trees(select(dataset(data), options), options, 1)


def draw_traits(count: int, seed: int, taken: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Draw equally many traits from WALS and Grambank, among those with enough languages and variation."""
    random, drawn = np.random.default_rng(seed), []
    for data in ("wals", "grambank"):
        goal = len(drawn) + count // 2
        for name in random.permutation(sorted(dataset(data).columns)).tolist():
            try:
                counts = select(dataset(data), DataOptions(data=data, trait=(name,))).traits[0].counts
            except UrspracheError:
                continue
            is_varied = len(counts) <= MOST_STATES and counts.max() <= LARGEST_MAJORITY * counts.sum()
            if is_varied and counts.sum() >= FEWEST_LANGUAGES and (data, name) not in taken:
                drawn.append((data, name))
            if len(drawn) == goal:
                break
    return drawn


def compare(traits: list[tuple[str, str]], candidates: list[str], folder: Path | None) -> pd.DataFrame:
    """Print and return each candidate's mean score on each trait."""
    print(f"{'trait':18}", *(f"{name:>9}" for name in candidates))
    means = {}
    for data, name in traits:
        scores = pd.DataFrame({candidate: held_out_scores(data, name, candidate) for candidate in candidates})
        if folder is not None:
            scores.to_csv(folder / f"{data}-{name}.csv")
        means[name] = scores.dropna().mean()
        print(f"{data + ' ' + name:18}", *(f"{mean:9.4f}" for mean in means[name]), flush=True)
    table = pd.DataFrame(means).T
    gains = table.rsub(table["default"], axis=0)
    for title, row in {
        "mean": table.mean(),
        "the default's gain": gains.mean(),
        "its standard error": gains.sem(),
    }.items():
        print(f"{title:18}", *(f"{value:9.4f}" for value in row))
    return gains


def choose(folder: Path | None) -> bool:
    """Tell whether no candidate is better than the default by two standard errors, over the traits."""
    gains = compare([("uriel", "word_order"), *draw_traits(4, 1, [])], list(CANDIDATES), folder)
    return bool((gains.mean() >= -2 * gains.sem()).all())


def confirm(folder: Path | None) -> bool:
    """Tell whether the default beats the 2014 model on enough fresh traits."""
    gains = compare(draw_traits(20, 3, draw_traits(4, 1, [])), ["default", "2014"], folder)
    print(f"a gain on {(gains['2014'] > 0).sum()} of {len(gains)} traits")
    return bool((gains["2014"] > 0).sum() >= WINS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"choose": choose, "confirm": confirm}
    parser.add_argument("part", choices=parts)
    parser.add_argument("--save", type=Path, help="a folder for each language's scores")
    arguments = parser.parse_args()
    has_passed = parts[arguments.part](arguments.save)
    print(f"{'PASS' if has_passed else 'FAIL'} in {time.process_time():.0f} CPU seconds")
    raise SystemExit(not has_passed)
