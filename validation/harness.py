"""What the validations by simulation share: forests, refitting, and the rule for a verdict."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ursprache.analysis.findings import Findings
from ursprache.analysis.past.ancestors import ancestor_states
from ursprache.analysis.simulation import Simulated, Simulator
from ursprache.core.arrays import Floats
from ursprache.core.clades import Clade
from ursprache.core.covariate import Covariate
from ursprache.core.data_options import DataOptions
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.core.trait import Trait
from ursprache.models.choices import build_model
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from ursprache.study.prepare import prepare

SMALL = ("Uralic", "Turkic", "Dravidian", "Tupian", "Nilotic", "Mande")
LARGE = (*SMALL, "Indo-European", "Sino-Tibetan", "Afro-Asiatic", "Pama-Nyungan", "Uto-Aztecan", "Arawakan")
MIXED = (
    *SMALL,
    "Kartvelian",
    "Japonic",
    "Chibchan",
    "Mayan",
    "Salishan",
    "Siouan",
    "Iroquoian",
    "Quechuan",
    "Basque",
)
"""With an isolate, and enough families that the smallest differ in their speed alone."""
DRAWS = 400
LIMIT = 3.5
"""A figure fails if it is so many standard errors from what it should be."""


def simulator(states: int, families: tuple[str, ...] = SMALL, trees: int = 1, **model: Any) -> Simulator:
    """Put a model with the states A, B, … on dated trees of the languages whose word order is known.

    They have the made-up covariates ``size`` and ``kind``.
    """
    study = prepare(DataOptions(families=families, num_trees=trees), 1)
    allowed = np.eye(states, dtype=bool)[np.arange(len(study.languages)) % states]
    study = replace(study, traits=(Trait("trait", "trait", tuple("ABCDEF"[:states]), allowed),), present={})
    random = np.random.default_rng(0)
    family = np.unique(study.languages.family, return_inverse=True)[1]
    size = random.normal(size=family.max() + 1)[family] + random.normal(size=len(family))
    kind = Covariate("kind", 1.0 * (size + random.normal(size=len(size)) > 0), ("x", "y"))
    study = replace(study, covariates={"size": Covariate("size", size), "kind": kind})
    return Simulator(build_model(ModelOptions(**model), study), study)


def refit(source: Simulator, made: Simulated, random: np.random.Generator) -> Findings:
    """Fit the simulator's model to simulated data, as ``fit --draws`` does."""
    options = RunOptions(draws=DRAWS, seed=int(random.integers(2**31)))
    return Findings(sample(source.model, source.as_study(made.shown), options, Workers()), {})


def ranks(draws: Floats, truth: Floats, random: np.random.Generator) -> Floats:
    """Return the share of draws below each true value, ties broken at random. It should be uniform."""
    below, equal = (draws < truth).sum(axis=0), (draws == truth).sum(axis=0)
    return np.ravel((below + random.random(np.shape(truth)) * (equal + 1)) / (len(draws) + 1))


def root_probabilities(found: Findings) -> Floats:
    """Return the probability of each state at the root of each tree, in the order of the trees."""
    roots = [Clade(name, tree, (), True) for tree, name in enumerate(found.study.trees.names)]
    return ancestor_states(found.posterior, roots).to_numpy()


class Figure(NamedTuple):
    """A measured number beside what it should be. With ``side`` 1 or -1, only too much or too little fails."""

    value: float
    expected: float
    error: float
    side: int = 0

    @property
    def fails(self) -> bool:
        """Whether it is beyond the limit."""
        excess = self.value - self.expected
        return not (self.side * excess if self.side else abs(excess)) <= LIMIT * self.error

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}{'!' if self.fails else ' '}"


def mean_of(values: Floats, expected: float, variance: float, side: int = 0) -> Figure:
    """Average numbers by trial and quantity, each of which should have that mean and variance.

    Those of one trial are correlated, so the error comes from the trials' means, but is never taken to be
    less than that of independent numbers.
    """
    means = np.reshape(values, (len(values), -1)).mean(axis=1)
    error = np.sqrt(max(means.var(ddof=1) / len(means), variance / np.size(values)))
    return Figure(float(means.mean()), expected, float(error), side)


def uniformity(found: Floats) -> dict[str, Figure]:
    """Judge ranks by their mean, and by how often the central intervals hold the truth."""
    inside = {
        f"{width:.0%} interval": mean_of(abs(found - 0.5) < width / 2, width, width * (1 - width))
        for width in (0.5, 0.95)
    }
    return {"mean rank": mean_of(found, 0.5, 1 / 12), **inside}


class Trials:
    """Runs a validation's cases, prints their figures, and keeps the verdict."""

    def __init__(self, description: str, count: int, cases: Mapping[str, Any]) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--trials", type=int, default=count, help="data sets for each case")
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--workers", type=int, default=1)
        parser.add_argument("--case", action="append", choices=list(cases), help="run only this case")
        self.options, self.cases, self.failures = parser.parse_args(), cases, 0

    def __iter__(self) -> Iterator[Any]:
        for number, (name, case) in enumerate(self.cases.items()):
            if name in (self.options.case or self.cases):
                self.number = number
                print(f"\n{name}", flush=True)
                yield case

    def run(self, trial: Callable[[np.random.Generator], Mapping[str, Any]]) -> dict[str, Floats]:
        """Repeat a trial, and stack what it returns under each name."""
        randoms = np.random.default_rng([self.options.seed, self.number]).spawn(self.options.trials)
        stacked, start = defaultdict(list), time.process_time()
        with ThreadPoolExecutor(self.options.workers) as threads:
            for outcome in threads.map(trial, randoms):
                for name, value in outcome.items():
                    stacked[name].append(value)
        print(f"  {len(randoms)} data sets in {time.process_time() - start:.0f} CPU seconds")
        return {name: np.array(values) for name, values in stacked.items()}

    def judge(self, name: str, figures: Mapping[str, Figure]) -> None:
        """Print a line of figures, with an exclamation mark at each that fails."""
        self.failures += sum(figure.fails for figure in figures.values())
        print(f"  {name:18}" + " ".join(f"{title} {figure}" for title, figure in figures.items()), flush=True)

    def verdict(self) -> int:
        """Print the verdict, and return the exit status."""
        print(f"\nFAIL: {self.failures} of the figures" if self.failures else "\nPASS")
        return int(self.failures > 0)
