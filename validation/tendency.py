"""Is the tendency model calibrated on data from its own prior? Run as ``python -m validation.tendency``.

Its inference is approximate, so this tests the approximation too: the ranks of the true parameters among their
draws, and whether the true states of ancestors get the probability that the posterior leads one to expect.
"""

import sys
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.kernels.gaussian.trees import Pattern, Process
from ursprache.models.tendency.inference import fit_tendency
from ursprache.models.tendency.layout import Layout, lay_out
from ursprache.models.tendency.model import Parameters, Tendency
from validation.harness import LARGE, SMALL, Trials, mean_of, ranks, simulator, uniformity

CASES = {
    "2-states": (2, LARGE),
    "2-states-one-family": (2, ("Indo-European",)),
    "3-states": (3, SMALL),
    "6-states": (6, LARGE),
}
ANCESTORS = 40


def simulate(pattern: Pattern, process: Process, states: int, random: np.random.Generator) -> Ints:
    """Return the state of each tip."""
    count = states - 1
    values = random.standard_normal((len(pattern.parent), count)) * np.sqrt(process.added)[:, None]
    for node in reversed(range(len(values))):
        values[node] += process.kept[node] * values[pattern.parent[node]]
    weights = random.multivariate_normal(
        np.zeros(len(process.precision)), np.linalg.inv(process.precision), count
    )
    tips = np.flatnonzero(pattern.row >= 0)
    tips = tips[np.argsort(pattern.row[tips])]
    columns = pattern.column[pattern.start[tips, None] + np.arange(process.loadings.shape[1])]
    shown = values[tips] + np.einsum("tc,vtc->tv", process.loadings, weights[:, columns])
    return np.cumprod(shown <= 0, axis=1).sum(axis=1)


def trial(layout: Layout, states: int, random: np.random.Generator) -> dict[str, Floats]:
    """Return the rank of each true parameter, and what the ancestors' true states get beyond their expectation."""
    model, version = Tendency(), layout.versions[0]
    truth = model.parameters(random.standard_normal(len(Parameters._fields)))
    shown = simulate(version.pattern, model.process(layout, version, truth), states, random)
    allowed, ancestors = np.eye(states, dtype=bool)[shown[:-ANCESTORS]], np.arange(-ANCESTORS, 0)
    fit = fit_tendency(model, layout, allowed, ancestors, int(random.integers(2**31)), fewest_draws=100)
    surplus = fit.probabilities[ancestors, shown[ancestors]] - (fit.probabilities**2).sum(axis=1)
    ranked = ranks(fit.draws, np.array(truth), random)
    return {name: ranked[k : k + 1] for k, name in enumerate(Parameters._fields)} | {"ancestors": surplus}


def main() -> int:
    """Print each case's figures, and return 1 if any is off."""
    trials = Trials(__doc__, 150, CASES)
    for states, families in trials:
        study = simulator(states, families).study
        forest = study.trees.forests[0]
        inner = np.random.default_rng(0).permutation(
            np.flatnonzero((forest.language < 0) & (forest.parent >= 0))
        )
        layout = lay_out(study, np.r_[forest.roots, inner][None, :ANCESTORS])
        outcomes = trials.run(partial(trial, layout, states))
        ancestors = outcomes.pop("ancestors")
        for name, ranked in outcomes.items():
            trials.judge(name, uniformity(ranked))
        trials.judge(
            "ancestors", {"probability of the truth, less its expectation": mean_of(ancestors, 0, 0)}
        )
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
