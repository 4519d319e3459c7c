"""Does the default claim a direction or an area only when there is one? ``python -m validation.direction_and_area``.

A binary trait changes equally fast both ways, on the trees of the embedded word order, in families that differ in
speed. Its roots are far from equilibrium. With an area, what a branch takes from it is inherited.
"""

import sys
from functools import partial

import numpy as np

from ursprache.analysis.area import LEAST_SHARE, area_share
from ursprache.analysis.findings import Findings
from ursprache.analysis.simulation import Simulator
from ursprache.commands.fit.sections.findings import CLEAR_DIRECTION
from ursprache.core.options import ModelOptions, RunOptions
from ursprache.models.choices import build_model
from ursprache.runs.fitting import sample
from ursprache.runs.workers import Workers
from validation.harness import Trials, mean_of, simulator

RATE, ROOTS, SPEED_SPREAD = 0.08, (0.85, 0.15), 0.7
MOST_FALSE, LEAST_POWER = 0.05, 0.8
CASES = {
    "no-area": (0.0, ModelOptions()),
    "area": (2.0, ModelOptions()),
    "stationary-root": (0.0, ModelOptions(root="stationary", area=False)),
}


def trial(
    source: Simulator, spread: float, options: ModelOptions, random: np.random.Generator
) -> dict[str, bool]:
    """Return whether the report would claim a direction, and whether an area."""
    values = source.prior_values(random)
    named = source.named(values)
    speeds = np.exp(SPEED_SPREAD * np.r_[0, random.standard_normal(len(named["family_rate"]) - 1)])
    named["family_rate"][:], named["root_share"][:] = RATE * speeds[:, None, None] * (1 - np.eye(2)), ROOTS
    named["area_field"] *= spread / named["area_spread"]
    study = source.as_study(source.simulate(values, 0, random).shown)
    run = RunOptions(draws=300, seed=int(random.integers(2**31)))
    fit = Findings(sample(build_model(options, study), study, run, Workers()), {})
    faster = fit.preference(("A", "B"), ("B", "A"))["probability"]
    return {
        "direction": max(faster, 1 - faster) >= CLEAR_DIRECTION,
        "area": area_share(fit).get("low", 0) >= LEAST_SHARE,
    }


def main() -> int:
    """Print how often each is claimed, and return 1 if the default errs too often or misses too much."""
    trials, source = Trials(__doc__, 60, CASES), simulator(2, families=())
    for spread, options in trials:
        claims = trials.run(partial(trial, source, spread, options))
        print(
            f"  a direction is claimed in {claims['direction'].sum()}, and an area in {claims['area'].sum()}"
        )
        if spread:
            trials.judge(
                "area", {"found": mean_of(claims["area"], LEAST_POWER, LEAST_POWER * (1 - LEAST_POWER), -1)}
            )
        elif not options.root:
            for name, claimed in claims.items():
                trials.judge(
                    name, {"claimed falsely": mean_of(claimed, MOST_FALSE, MOST_FALSE * (1 - MOST_FALSE), 1)}
                )
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
