"""Does each model recover what was simulated from its own prior, with calibrated intervals?

Run as ``python -m validation.calibration``. This is simulation-based calibration (Talts et al. 2018): if the
sampler is right, the rank of each true value among its draws is uniform. The log-likelihood is ranked too,
since a sampler that ignored the data would pass on the parameters alone (Modrák et al. 2023).
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from ursprache.analysis.intervals import pooled
from ursprache.analysis.messages import messages
from ursprache.analysis.simulation import Simulator
from ursprache.core.arrays import Floats
from ursprache.models.parts.rates import Rates
from validation.harness import MIXED, Trials, mean_of, ranks, refit, root_probabilities, simulator, uniformity

_PLAIN = {"states": 3, "sharing": "common", "contact": False, "root": "stationary"}
_RICH = {"families": MIXED, "sharing": "hierarchical", "root": "stationary"}
CASES = {
    **{f"default-{size}": {"families": MIXED, "states": size} for size in (2, 4)},
    "learned-root": _PLAIN | {"root": "learned"},
    **{f"contact-{size}": _RICH | {"states": size, "contact": True} for size in (2, 3, 6)},
    "hierarchical": _RICH | {"states": 3, "contact": False},
    "common": _PLAIN,
    "separate": _PLAIN | {"states": 2, "sharing": "separate"},
    "symmetric": _PLAIN | {"constraint": "symmetric"},
    "equal": _PLAIN | {"constraint": "equal"},
    "ordered": _PLAIN | {"constraint": "ordered"},
    "target": _PLAIN | {"constraint": "target"},
    "tie-zero": _PLAIN | {"tie": "A>B=B>C", "zero": "C>A", "root": "uniform"},
    "jump": _PLAIN | {"jump": True},
    "hidden": _PLAIN | {"states": 2, "hidden": 2},
    "exponential": _PLAIN | {"prior": "exponential:0.1"},
    "gamma": _PLAIN | {"prior": "gamma:2,0.05"},
    "lognormal": _PLAIN | {"prior": "lognormal:0.05,1"},
    "uniform": _PLAIN | {"prior": "uniform:0,0.2"},
    "covariates": _PLAIN | {"area": False, "rates_by": "size,kind", "states_by": "size"},
    "tree-weights": _PLAIN | {"trees": 10, "tree_weights": "posterior"},
}


def trial(source: Simulator, random: np.random.Generator) -> dict[str, Floats]:
    """Return the rank of every true value, and as ``roots`` what the posterior gives them beyond its own draw."""
    model, trees = source.model, source.study.trees
    choice = random.integers(trees.distinct)
    made = source.from_prior(random, choice)
    found = refit(source, made, random)
    posterior, free = found.posterior, model[Rates].index >= 0
    pairs = {name: (pooled(posterior.values[name]), truth) for name, truth in made.values.items()}
    for name in pairs.keys() & {"rate", "family_rate"}:
        pairs[name] = pairs[name][0][..., free], pairs[name][1][..., free]
    at_truth = replace(posterior, flat=made.flat[None, None], choices=choice[None, None])
    likelihood = next(messages(at_truth, np.arange(1))).log_likelihood.sum()
    pairs["log-likelihood"] = pooled(posterior.statistics["log_likelihood"]), likelihood
    if len(trees) > 1:
        pairs["trees"] = pooled(posterior.choices), choice
    shares = root_probabilities(found)
    surplus = shares[np.arange(len(shares)), made.roots] - (shares**2).sum(axis=1)
    ranked = {name: ranks(draws, true, random) for name, (draws, true) in pairs.items() if np.size(true)}
    return ranked | {"roots": surplus}


def main() -> int:
    """Print each case's figures, and return 1 if any is off."""
    trials = Trials(__doc__, 150, CASES)
    for case in trials:
        outcomes = trials.run(partial(trial, simulator(**case)))
        roots = outcomes.pop("roots")
        for name, found in outcomes.items():
            trials.judge(name, uniformity(found))
        trials.judge("roots", {"probability of the truth, less its expectation": mean_of(roots, 0, 0)})
    return trials.verdict()


if __name__ == "__main__":
    sys.exit(main())
