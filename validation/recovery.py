"""Does the model find family differences and contact when they are there, and only then?

Run as ``python -m validation.recovery``. The trait has three states. An effect is found if the lower end of its
95% interval is above a size that would be of no interest. The verdict asks for that in most data sets that have
the effect and in at most 5% of the others; for intervals that hold a true effect; and for calibrated
probabilities of the roots' states throughout.
"""

import sys
from functools import partial
from itertools import pairwise

import numpy as np

from ursprache.analysis.intervals import interval, pooled
from ursprache.analysis.simulation import Simulator
from ursprache.core.arrays import Floats
from validation.harness import LARGE, Figure, Trials, mean_of, refit, root_probabilities, simulator

STATES, RATE = 3, 0.03
SPREAD, SHARE = "spread of speeds", "share of contact"
NEGLIGIBLE = {SPREAD: 0.2, SHARE: 0.03}
CASES = {
    "neither": {SPREAD: 0.0, SHARE: 0.0},
    "families": {SPREAD: 1.5, SHARE: 0.0},
    "contact": {SPREAD: 0.0, SHARE: 0.25},
}
BINS = (0, 0.1, 0.5, 0.9, 1.01)


def trial(source: Simulator, effects: dict[str, float], random: np.random.Generator) -> dict[str, Floats]:
    """Return each effect's mean and interval, the roots' probabilities, and their true states.

    Each area lends one state, chosen at random, 80% of the time.
    """
    values = source.prior_values(random)
    named = source.named(values)
    rates, share, field = named["family_rate"], named["contact_share"], named["contact_field"]
    speeds = np.exp(effects[SPREAD] * np.r_[0, random.standard_normal(len(rates) - 1)])
    rates[:], share[:] = RATE * speeds[:, None, None] * (1 - np.eye(STATES)), effects[SHARE]
    field[:] = (0.1 + 0.7 * np.eye(STATES)[random.integers(STATES, size=len(field) // STATES)]).flat
    made = source.simulate(values, 0, random)
    found = refit(source, made, random)
    draws = {SPREAD: found.posterior.values["family_spread"], SHARE: found.posterior.values["contact_share"]}
    estimates = {name: list(interval(pooled(part)[:, 0]).values()) for name, part in draws.items()}
    return estimates | {"claimed": root_probabilities(found), "true": np.eye(STATES)[made.roots]}


def reliability(claimed: Floats, true: Floats, low: float, high: float) -> Figure:
    """Among the states given a probability in that range, compare the share of true ones with that probability."""
    inside = (claimed >= low) & (claimed < high)
    share, variance = inside.mean(), np.mean(inside * claimed * (1 - claimed))
    error = mean_of(inside * (true - claimed), 0, variance).error / share
    return Figure(true[inside].mean(), claimed[inside].mean(), error)


def main() -> int:
    """Print each case's figures, and return 1 if any is off."""
    trials, source = (
        Trials(__doc__, 40, CASES),
        simulator(STATES, LARGE, contact=True, sharing="hierarchical", root="stationary"),
    )
    for effects in trials:
        found = trials.run(partial(trial, source, effects))
        for name, size in effects.items():
            mean, low, high = found[name].T
            figures = {"found": mean_of(low > NEGLIGIBLE[name], 0.05, 0.05 * 0.95, 1)}
            if size:
                figures = {
                    "found": Figure(np.mean(low > NEGLIGIBLE[name]), 0.5, 0, -1),
                    "95% interval": mean_of((low <= size) & (size <= high), 0.95, 0.05 * 0.95, -1),
                }
            trials.judge(
                name, {f"true {size:g}, estimated {mean.mean():.3f}, {k}": f for k, f in figures.items()}
            )
        figures = [reliability(found["claimed"], found["true"], *edges) for edges in pairwise(BINS)]
        trials.judge("roots", {f"claimed {figure.expected:.3f}, true": figure for figure in figures})
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
