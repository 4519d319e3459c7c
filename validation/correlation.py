"""How often does ``correlate`` call unrelated traits correlated, and how often does it find related ones?

Run as ``python -m validation.correlation``. Pairs evolve on dated trees of 300 random languages of the embedded
data, and are tested on other dated trees, with the default model. A pair whose sisters rule out a correlation is
not fitted, since no Bayes factor could change that, unless it is among the first of its kind: those show how
often the Bayes factor alone is strong. The last column uses all the languages, and no fit: it is how often the
sisters allow a correlation, which bounds the verdict's rate there.

The script asks for under 5% of false positives on independent traits, and under 10% on other unrelated ones.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial

import numpy as np

from ursprache.analysis.pairs.origins import compare_sisters
from ursprache.analysis.pairs.verdict import STRONG, judge
from ursprache.commands.correlate.command import correlate_study
from ursprache.core.data_options import DataOptions
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.runs.workers import Workers, open_workers
from ursprache.study.prepare import attach_trees, load_dataset, select
from validation.pairs import RELATED, UNRELATED, as_study

LANGUAGES, TREES, DRAWS = 300, 10, 400
ALWAYS_FITTED = 20
RAREST = 5
"""A pair is drawn again unless each state of each trait has so many languages."""
SCENARIOS = UNRELATED | RELATED


def stage(count):
    """Return a study of so many random languages, or of all, and other trees of the same languages."""
    options = DataOptions(num_trees=TREES)
    selection = select(load_dataset(options), options)
    rows = np.sort(np.random.default_rng(0).permutation(len(selection.languages))[:count])
    selection = replace(
        selection, languages=selection.languages.take(rows), traits=(selection.traits[0].take(rows),)
    )
    return attach_trees(selection, options, 1), attach_trees(selection, options, 2).trees.forests


def draw_pair(study, forests, scenario, seed):
    """Simulate a pair in which both traits vary."""
    random = np.random.default_rng([list(SCENARIOS).index(scenario), seed])
    while True:
        pair = as_study(study, SCENARIOS[scenario](study, forests[seed % len(forests)], random))
        if min(trait.counts.min() for trait in pair.traits) >= RAREST:
            return pair


def run_tests(study, forests, scenario, seeds):
    """Return, for each pair, whether its Bayes factor is strong (None if unfitted), and whether it is correlated."""
    outcomes = []
    for seed in seeds:
        pair = draw_pair(study, forests, scenario, seed)
        if seed < ALWAYS_FITTED or sisters_allow(pair):
            found = correlate_study(pair, ModelOptions(), RunOptions(draws=DRAWS, seed=seed), Workers(), {})
            outcomes.append((found.log_bayes_factor >= STRONG, found.correlated))
        else:
            outcomes.append((None, False))
    return outcomes


def sisters_allow(pair):
    """Tell whether a strong Bayes factor in the sisters' direction would make a correlation."""
    found = compare_sisters(pair)
    origins = round((found.concordant if found.score > 0 else found.discordant).sum())
    return judge(STRONG, origins, abs(found.score)) == "correlated"


def main() -> int:
    """Print the rates, and return 1 if there are too many false positives."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pairs", type=int, default=200, help="of each unrelated kind; a fifth as many related ones"
    )
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    small, whole, passed = stage(LANGUAGES), stage(None), True
    print(f"{'traits':30}{'strong Bayes factor':>21}{'correlated':>14}{'bound':>14}")
    with open_workers(arguments.workers) as workers:
        for scenario in SCENARIOS:
            seeds = range(arguments.pairs if scenario in UNRELATED else -(-arguments.pairs // 5))
            outcomes = workers.map(scenario, partial(run_tests, *small, scenario), seeds)
            strong, called = zip(*outcomes, strict=True)
            allowed = [sisters_allow(draw_pair(*whole, scenario, seed)) for seed in seeds]
            cells = [f"{sum(flags)} of {len(flags)}" for flags in (strong[:ALWAYS_FITTED], called, allowed)]
            print("{:30}{:>21}{:>14}{:>14}".format(scenario, *cells), flush=True)
            if scenario in UNRELATED:
                passed &= np.mean(called) < (0.05 if scenario == "independent" else 0.1)
    print("PASS" if passed else "FAIL")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
