"""Choose the defaults by real 10-fold refits on identical folds: ``python -m validation.defaults PART``.

``choose`` compares tree methods and models on word order and ten traits. ``paper`` sets the default against the
2014 model on that paper's 682 languages. ``confirm`` does the same on twenty traits that played no part in the
choice. The traits are drawn at random from WALS and Grambank. ``ancestors`` looks for false certainty in
the default run. Each part ends with a verdict.
"""

import argparse
import time
from dataclasses import replace
from functools import cache

import numpy as np

import ursprache
from ursprache.analysis.checks.prediction import predict
from ursprache.core.arrays import Floats
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.study import Study
from ursprache.models.choices import build_model
from ursprache.models.parts.contact import Contact
from ursprache.models.parts.sharing import Sharing
from ursprache.paper import recipe
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.prepare import attach_trees, load_dataset, select

FOLDS, DRAWS, TREES = 10, 100, 10
FEWEST_LANGUAGES, MOST_STATES, LARGEST_MAJORITY = 200, 6, 0.9
GAIN, WINS = 0.04, 15
SURE, LIKELY = 0.95, 0.5

COMMON = ModelOptions(sharing="common", contact=False)
PAPER = replace(recipe.MODEL, root="stationary")
CANDIDATES = {
    "2014": ("combination", PAPER),
    "geographic": ("geographic", COMMON),
    "genetic": ("genetic", COMMON),
    "combination": ("combination", COMMON),
    "dated": ("dated", COMMON),
    "+contact": ("dated", replace(COMMON, contact=True)),
    "+families": ("dated", replace(COMMON, sharing="hierarchical")),
    "+both": ("dated", ModelOptions(sharing="hierarchical", contact=True)),
}


def held_out_scores(study: Study, options: ModelOptions, draws: int = DRAWS) -> Floats:
    """Return the log score of each language with a value, in the order of their labels, when its fold is hidden."""
    (trait,) = study.traits
    rows = np.array(sorted(np.flatnonzero(trait.has_value), key=study.languages.label.__getitem__))
    folds, scores = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.zeros(len(rows))
    for fold in range(FOLDS):
        hidden, allowed = rows[folds == fold], trait.allowed.copy()
        allowed[hidden] = True
        rest = replace(study, traits=(replace(trait, allowed=allowed),), present={})
        posterior = sample(build_model(options, rest), rest, RunOptions(draws=draws, seed=fold), Workers())
        scores[folds == fold] = np.log((predict(posterior).probabilities * trait.allowed)[hidden].sum(axis=1))
    return scores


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


def gain(scores: Floats, baseline: Floats) -> tuple[float, float]:
    """Return the mean of the paired differences, and its standard error."""
    return float(np.mean(scores - baseline)), float(np.std(scores - baseline, ddof=1) / np.sqrt(len(scores)))


def choose() -> bool:
    """Tell whether the default is within two standard errors of the best candidate, over the traits."""
    print(f"{'trait':16}", *(f"{name:>11}" for name in CANDIDATES))
    means = []
    for data, trait in [("uriel", ""), *draw_traits(10, 1, [])]:
        studies = [(study_of(data, trait, method), options) for method, options in CANDIDATES.values()]
        means.append([held_out_scores(study, options).mean() for study, options in studies])
        print(f"{data + ' ' + trait:16}", *(f"{mean:11.4f}" for mean in means[-1]), flush=True)
    columns = np.transpose(means)
    print(f"{'mean':16}", *(f"{column.mean():11.4f}" for column in columns))
    model = build_model(ModelOptions(), study_of("uriel", "", "dated"))
    default = list(CANDIDATES.values()).index(
        ("dated", ModelOptions(sharing=model[Sharing].kind, contact=bool(model.part(Contact))))
    )
    gains = [gain(column, columns[default]) for column in columns]
    print(f"{'over the default':16}", *(f"{mean:+11.4f}" for mean, _ in gains))
    print(f"{'standard error':16}", *(f"{error:11.4f}" for _, error in gains))
    return all(mean <= 2 * error for mean, error in gains)


def paper() -> bool:
    """Tell whether the default gains enough over the paper's model, trees and ages, with 100 trees each."""
    languages = recipe.Sample.read("wals-2011", 100)
    baseline = held_out_scores(languages.on_trees(recipe.MAIN, 1), PAPER, 390)
    scores = held_out_scores(attach_trees(languages.selection, languages.options, 1), ModelOptions(), 390)
    mean, error = gain(scores, baseline)
    print(f"{len(scores)} languages: 2014 {baseline.mean():.4f}, default {scores.mean():.4f}")
    print(f"gain {mean:.4f} ± {error:.4f}; the goal is {GAIN}")
    return mean >= GAIN


def confirm() -> bool:
    """Tell whether the default beats the 2014 model on enough fresh traits."""
    gains = []
    for data, trait in draw_traits(20, 2, draw_traits(10, 1, [])):
        baseline = held_out_scores(study_of(data, trait, "combination"), PAPER)
        mean, error = gain(held_out_scores(study_of(data, trait, "dated"), ModelOptions()), baseline)
        gains.append(mean)
        print(
            f"{data + ' ' + trait:16} 2014 {baseline.mean():.4f}  gain {mean:+.4f} ± {error:.4f}", flush=True
        )
    wins = sum(mean > 0 for mean in gains)
    print(f"a gain on {wins} of {len(gains)} traits, {np.mean(gains):+.4f} on average; the goal is {WINS}")
    return wins >= WINS


def ancestors() -> bool:
    """Tell whether every ancestor of which the default is sure is likely under each model that predicts as well."""
    default, has_passed = ursprache.fit(), True
    roots = default.roots[default.families["languages"] > 1]
    sure = roots[roots.max(axis=1) > SURE].idxmax(axis=1)
    print(f"{len(sure)} ancestors are above {SURE} by default")
    for name, (method, options) in CANDIDATES.items():
        chosen = {key: getattr(options, key) for key in ("prior", "sharing", "contact")}
        rival = ursprache.fit(trees=method, **chosen) if name != "+both" else default
        scores = (
            found.surprises.set_index("language")["probability"].sort_index() for found in (rival, default)
        )
        mean, error = gain(*np.log(list(scores)))
        lowest, family = min((rival.roots.loc[family, state], family) for family, state in sure.items())
        print(
            f"{name:12} log score {mean:+.4f} ± {error:.4f}; least of those: {family} {sure[family]} {lowest:.2f}"
        )
        has_passed &= lowest >= LIKELY or mean < -2 * error
    return has_passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {part.__name__: part for part in (choose, paper, confirm, ancestors)}
    parser.add_argument("part", choices=parts)
    has_passed = parts[parser.parse_args().part]()
    print(f"{'PASS' if has_passed else 'FAIL'} in {time.process_time():.0f} CPU seconds")
    raise SystemExit(not has_passed)
