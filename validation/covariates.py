"""Is a covariate's effect recovered, and is one that is merely inherited left alone?

Run as ``python -m validation.covariates``. The data does not come from the fitted model: the covariate is simulated
in small steps along every branch, and the trait's speed follows those true values, of which the fit sees only most
of the tips'. Families differ in speed. A covariate is *found* if its 95% interval leaves out no effect.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.simulation import Simulator, simulate_states
from ursprache.core.arrays import Floats
from ursprache.core.covariate import Covariate
from ursprache.core.forest import Forest
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.models.choices import build_model
from ursprache.models.parts.covariates import Covariates
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from validation.harness import LARGE, MIXED, Figure, Trials, mean_of, simulator

RATE, FAMILY_SD, MISSING, STEPS = 0.08, 0.7, 0.15, 10
CASES = {
    "effect": {"effect": 0.7, "lifetime": 5.0},
    "inherited": {"effect": 0.0, "lifetime": 30.0},
}
"""An effect is on the log speed, for one standard deviation. The covariate is inherited for ``lifetime`` millennia."""


def evolve(forest: Forest, lifetime: float, random: np.random.Generator) -> Floats:
    """Return an Ornstein–Uhlenbeck process of variance 1, at even steps along each branch."""
    paths, kept = random.normal(size=(len(forest), STEPS)), np.exp(-forest.time / STEPS / lifetime)
    for node in range(len(forest) - 1, -1, -1):
        value = paths[forest.parent[node], -1] if forest.parent[node] >= 0 else random.normal()
        for number in range(STEPS):
            paths[node, number] = value = (
                kept[node] * value + (1 - kept[node] ** 2) ** 0.5 * paths[node, number]
            )
    return paths


def trial(source: Simulator, random: np.random.Generator, effect: float, lifetime: float) -> dict[str, float]:
    """Simulate a covariate and a trait of two states, and return the estimate of the effect."""
    forest = source.study.trees.forests[0]
    paths, tips = evolve(forest, lifetime, random), forest.tips_by_language
    speeds = random.lognormal(0, FAMILY_SD, len(forest.roots))[forest.tree_of_node]
    sped_up = replace(forest, rate=forest.rate * speeds * np.exp(effect * paths).mean(axis=1))
    states = simulate_states(sped_up, RATE * (1 - np.eye(2)), np.full(2, 0.5), random)
    seen = Covariate("x", np.where(random.random(len(tips)) < MISSING, np.nan, paths[tips, -1]))
    study = replace(source.as_study(states[tips]), covariates={"x": seen})
    model = build_model(ModelOptions(rates_by="x", sharing="hierarchical", area=False), study)
    posterior = sample(model, study, RunOptions(draws=300, seed=int(random.integers(2**31))), Workers())
    return interval(pooled(posterior.values["speed_effect"])[:, 0] / model[Covariates].of_speed[0].unit)


def main() -> int:
    """Print each case's figures, and return 1 if any is off."""
    trials, source = (
        Trials(__doc__, 120, CASES),
        simulator(2, tuple(dict.fromkeys((*LARGE, *MIXED))), area=False),
    )
    print(f"{len(source.study.languages)} languages in {len(source.study.trees.names)} families")
    for case in trials:
        outcomes, truth = trials.run(partial(trial, source, **case)), case["effect"]
        low, high, means = outcomes["low"], outcomes["high"], outcomes["mean"]
        is_found = (low > 0) | (high < 0)
        if truth:
            # The prior shrinks an estimate a little. A quarter is allowed.
            estimate = Figure(means.mean(), 0.75 * truth, means.std() / len(means) ** 0.5, -1)
            covered = mean_of((low < truth) & (truth < high), 0.95, 0.95 * 0.05, -1)
            figures = {
                "estimate": estimate,
                "95% interval": covered,
                "found": mean_of(is_found, 0.5, 0.25, -1),
            }
        else:
            figures = {"estimate": mean_of(means, 0, 0), "found": mean_of(is_found, 0.05, 0.95 * 0.05, 1)}
        trials.judge(f"effect of {truth}", figures)
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
