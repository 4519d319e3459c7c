"""Drawing the ages that are known, so that each keeps its own distribution and nested ones stay in order."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.phylogeny.ages import Age, Estimate
from ursprache.phylogeny.classification import Node
from ursprache.phylogeny.constants import Branching

SHORTEST_TIP = 10.0
"""The years by which a language is at least younger than the node above it. Other nodes differ by a year."""

SEPARATION = 2.5
"""Nested ages are correlated until their difference is this many of its standard deviations above zero."""

HEADROOM = 0.2
"""The share of the age that a family's size suggests that at least lies above the oldest date within it."""

Ages = Mapping[Node, Age | Estimate]


def draw_known(top: Node, model: Branching, generator: np.random.Generator, count: int) -> dict[Node, Floats]:
    """Return ``count`` draws of the years of the top and of each node whose known age holds."""
    ages = consistent_ages(top)
    scores = _correlated_scores([node for node in top.subtree() if node in ages], ages, generator, count)
    years: dict[Node, Floats] = {}
    least: dict[Node, Floats] = {}
    for node, age in ages.items():
        drawn = age.draw(generator, count, scores[node]) if isinstance(age, Age) else age.at(scores[node])
        # The few draws that are still out of order give way to the ages that rank higher.
        gaps = _gaps(node)
        for ancestor, gap in gaps:
            if ancestor in years:
                drawn = np.minimum(drawn, years[ancestor] - gap)
        youngest = SHORTEST_TIP + 1 if node.children else 0
        years[node] = np.maximum(np.maximum(drawn, youngest), least.get(node, 0))
        for ancestor, gap in gaps:
            if ancestor in ages or ancestor is top:
                least[ancestor] = np.maximum(least.get(ancestor, 0), years[node] + gap)
    if top not in years:
        mean = model.family_scale + model.family_size * math.log(top.size)
        by_size, floor = generator.lognormal(mean, model.family_sd, count), least.get(top, SHORTEST_TIP)
        years[top] = np.maximum(by_size, floor + HEADROOM * by_size)
    return years


def consistent_ages(top: Node) -> Ages:
    """Return the ages that hold, by rank: sampled languages' dates, given ages, and shipped ones by precision.

    A shipped age whose median is out of order with one of higher rank is left out. A given one is an error.
    """
    dated = [(node, node.age) for node in top.subtree() if node.age]
    dated.sort(key=lambda pair: (isinstance(pair[1], Estimate), pair[1].spread, bool(pair[0].children)))
    ages: dict[Node, Age | Estimate] = {}
    oldest_within: dict[Node, tuple[float, Node]] = {}
    for node, age in dated:
        gaps = _gaps(node)
        clashes = [
            (above, node) for above, gap in gaps if above in ages and ages[above].median < age.median + gap
        ]
        if node in oldest_within and age.median < oldest_within[node][0]:
            clashes.append((node, oldest_within[node][1]))
        if clashes and isinstance(age, Age):
            raise _contradiction(*clashes[0], {**ages, node: age})
        if not clashes:
            ages[node] = age
            for above, gap in gaps:
                if above not in oldest_within or oldest_within[above][0] < age.median + gap:
                    oldest_within[above] = age.median + gap, node
    return ages


def _contradiction(outer: Node, inner: Node, ages: Ages) -> UrspracheError:
    return UrspracheError(
        f"The age given for {outer.name}, about {ages[outer].median:,.0f} years, is too young for {inner.name} "
        f"within it, at about {ages[inner].median:,.0f}. Ages are in years before the present."
    )


def _gaps(node: Node) -> list[tuple[Node, float]]:
    """Pair each ancestor with the years by which it is at least older than the node."""
    start = 1 if node.children else 1 + SHORTEST_TIP
    return [(ancestor, start + level) for level, ancestor in enumerate(node.ancestors())]


def _correlated_scores(
    nodes: Sequence[Node], ages: Ages, generator: np.random.Generator, count: int
) -> dict[Node, Floats]:
    """Draw standard normal scores, each correlated with that of the next dated node above, which comes earlier.

    Two log ages with the standard deviations s and t and the correlation r differ by a variance of
    s² + t² - 2rst. The least r is taken that keeps them ``SEPARATION`` apart.
    """
    scores = dict(zip(nodes, generator.standard_normal((len(nodes), count)), strict=True))
    for node in nodes:
        above = next((ancestor for ancestor in node.ancestors() if ancestor in ages), None)
        if above and (s := ages[above].spread) and (t := ages[node].spread):
            allowed = math.log(ages[above].median / ages[node].median) / SEPARATION
            r = min(max((s**2 + t**2 - allowed**2) / (2 * s * t), 0), 1)
            scores[node] = r * scores[above] + math.sqrt(1 - r**2) * scores[node]
    return scores
