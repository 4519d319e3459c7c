"""How often do 95% intervals hold a fixed true rate, from very slow to very fast?

Run as ``python -m validation.fixed_rates``. The trait has two states and the same rate both ways in all families,
without contact; the model is hierarchical, with contact. Constant data is drawn again, since ``fit`` refuses it. A
Bayesian interval need not cover any one fixed value 95% of the time, so the verdict asks that coverage is not clearly
below 90%.
"""

import sys
from functools import partial

import numpy as np

from ursprache.analysis.checks.cautions import is_saturated
from ursprache.analysis.simulation import Simulator
from ursprache.core.arrays import Floats
from validation.harness import LARGE, Trials, mean_of, refit, simulator

LEAST = 0.9
CASES = {f"{rate:g}": rate for rate in (0.005, 0.02, 0.1, 0.5, 2.0)}


def trial(source: Simulator, rate: float, random: np.random.Generator) -> dict[str, Floats]:
    """Return whether each interval holds the rate, each estimate's ratio to it, and whether the fit warns."""
    values = source.prior_values(random)
    named = source.named(values)
    named["family_rate"][:], named["contact_share"][:] = rate * (1 - np.eye(2)), 0
    while not np.ptp((made := source.simulate(values, 0, random)).shown):
        continue
    found = refit(source, made, random)
    holds = ((found.rates["low"] <= rate) & (rate <= found.rates["high"])).to_numpy()
    return {"holds": holds, "ratio": found.rates["mean"] / rate, "warns": is_saturated(found)}


def main() -> int:
    """Print the coverage at each rate, and return 1 if any is too low."""
    trials, source = (
        Trials(__doc__, 50, CASES),
        simulator(2, LARGE, contact=True, sharing="hierarchical", root="stationary"),
    )
    for rate in trials:
        found = trials.run(partial(trial, source, rate))
        trials.judge("rates", {"95% interval": mean_of(found["holds"], LEAST, LEAST * (1 - LEAST), -1)})
        print(f"  median estimate over truth {np.median(found['ratio']):.2f}", end="; ")
        print(f"warned of saturation {found['warns'].mean():.2f}")
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
