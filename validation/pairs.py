"""Pairs of binary traits with a known relation, simulated on a study's trees.

Each function returns the type of every language: bit 1 is the first trait's state, and bit 0 the second's.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ursprache.analysis.dynamics import long_run
from ursprache.analysis.simulation import simulate_states
from ursprache.core.forest import clade_sums, path_sums
from ursprache.core.trait import Trait

SLOWEST, FASTEST = 0.04, 0.4
"""A trait's two rates sum to a log-uniform number in this range, per millennium."""


def as_study(study, types):
    """Return the study with a simulated pair in place of its traits."""
    traits = tuple(
        Trait(name, name, ("no", "yes"), np.eye(2, dtype=bool)[states])
        for name, states in zip("AB", np.divmod(types, 2), strict=True)
    )
    return replace(study, traits=traits, present={})


def pair_rates(random, pull=1.0):
    """Draw two traits' rates. A change towards the other trait's state is ``pull`` times as fast as it is away."""
    rates = np.zeros((4, 4))
    for bit in (1, 2):
        speed, share = np.exp(random.uniform(np.log(SLOWEST), np.log(FASTEST))), random.uniform(0.25, 0.75)
        for source in range(4):
            target = source ^ bit
            bias = pull ** (0.5 if target in (0, 3) else -0.5)
            rates[source, target] = speed * (share if target & bit else 1 - share) * bias
    return rates


def evolve(forest, rates, random, matrix=None):
    """Let the pair change along a forest, from the equilibrium of the matrix at each root."""
    shares = long_run(rates, np.full(4, 0.25))
    states = simulate_states(
        forest, rates, shares if matrix is None else shares[matrix[forest.roots]], random, matrix
    )
    return states[forest.tips_by_language]


def independent(study, forest, random):
    """The independent model itself."""
    return evolve(forest, pair_rates(random), random)


def dependent(study, forest, random, pull):
    """The dependent model, whose equilibrium has the odds ratio ``pull`` squared."""
    return evolve(forest, pair_rates(random, pull), random)


def family_rates(study, forest, random):
    """Each family speeds both traits up or slows both down, and tilts each of them in a way of its own."""
    families, (source, target) = len(forest.roots), np.indices((4, 4))
    speeds, tilts = random.normal(0, 1, (families, 1, 1)), random.normal(0, 0.7, (families, 2, 1, 1))
    tilt = tilts[:, 0] * (target // 2 - source // 2) + tilts[:, 1] * (target % 2 - source % 2)
    return evolve(forest, pair_rates(random) * np.exp(speeds + tilt), random, forest.tree_of_node)


def clade_rates(study, forest, random):
    """The speed of both traits jumps on one branch in twenty, and the clade below inherits it."""
    jumps = random.normal(0, 1.5, len(forest)) * (random.random(len(forest)) < 0.05)
    varied = replace(forest, rate=forest.rate * np.exp(path_sums(forest.parent, jumps)))
    return independent(study, varied, random)


def areas(study, forest, random, count, together):
    """Each area has a random type, and languages borrow from it with probability 0.3.

    With ``together`` a language borrows both traits or neither, as if from one neighbour.
    """
    points = np.nan_to_num(study.languages.points)
    area = (points @ points[random.choice(len(points), count, replace=False)].T).argmax(axis=1)
    borrows = np.broadcast_to(random.random((len(points), 1 if together else 2)) < 0.3, (len(points), 2))
    taken = borrows @ (2, 1)
    return independent(study, forest, random) & ~taken | random.integers(4, size=count)[area] & taken


def one_origin(study, forest, random):
    """Both traits change once, on the branch above a large clade, and each is then miscoded in 1% of languages."""
    sizes = clade_sums(forest.parent, 1.0 * (forest.language >= 0))
    stem = np.arange(len(forest)) == random.choice(np.argsort(-sizes * (forest.parent >= 0))[:10])
    inside = path_sums(forest.parent, 1.0 * stem)[forest.tips_by_language] > 0
    return 3 * inside ^ (random.random((len(inside), 2)) < 0.01) @ (2, 1)


UNRELATED = {
    "independent": independent,
    "rates vary by family": family_rates,
    "rates vary by clade": clade_rates,
    "6 areas": partial(areas, count=6, together=False),
    "6 areas, borrowed together": partial(areas, count=6, together=True),
    "30 areas, borrowed together": partial(areas, count=30, together=True),
    "one shared origin": one_origin,
}
RELATED = {f"dependent, odds ratio {pull**2}": partial(dependent, pull=pull) for pull in (2, 4)}
