"""Time trees that keep every clade of the classification."""

import math
from collections.abc import Mapping

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import hot
from ursprache.core.languages import Languages
from ursprache.phylogeny.ages import PUBLISHED, Age, draw_by_size
from ursprache.phylogeny.batch import Batch
from ursprache.phylogeny.classification import Classification
from ursprache.phylogeny.constants import Branching
from ursprache.phylogeny.dated import branching
from ursprache.phylogeny.dated.branching import AGE, POOL, date, resolve

SHORTEST_TIP = 10.0
"""The years by which a language is at least younger than the node above it."""

HEADROOM = 0.2
"""The share of a default age that at least lies above the oldest date within the clade."""

ATTEMPTS = 1000
"""How often given ages are drawn again before they count as contradicting each other."""


def draw_ages(
    members: Languages,
    tree: Classification,
    given: Mapping[str, Age],
    generator: np.random.Generator,
    count: int,
) -> Floats:
    """Draw the years of the languages, the top and the clades of known age, 0 elsewhere: (count, nodes).

    Given ages hold exactly, on condition that each clade is older than all within it. Published ages and
    those that follow from a family's size give way to them.
    """
    family, tips, top = members.family[0], len(members), len(tree.parent) - 1
    names = {node: name for node, name in enumerate(tree.name) if node >= tips and name != family}
    has_own_age = family in given or tree.name[tree.root] not in (*given, *PUBLISHED)
    names[tree.root] = family if has_own_age else tree.name[tree.root]
    fixed = {node: given[name] for node, name in names.items() if name in given}
    usual = {
        node: PUBLISHED[name].draw(generator, count)
        for node, name in names.items()
        if name in PUBLISHED and name not in given and tree.root not in fixed
    }
    shift = 0.0
    if top not in fixed and top not in usual:
        usual[top], shift = draw_by_size(tree.size[top], generator, count), members.years_ago.min()

    years = np.zeros((count, top + 1))
    years[:, :tips] = members.years_ago
    below = _nearest_within(tree.parent, {*fixed, *usual}, members.years_ago)
    pending = np.arange(count)
    for _ in range(ATTEMPTS):
        clash = np.zeros(len(pending), dtype=bool)
        for node in sorted(below):
            floor = years[pending[:, None], below[node]].max(axis=1) + SHORTEST_TIP
            if node in fixed:
                years[pending, node] = fixed[node].draw(generator, len(pending))
                if (too_young := years[pending, node] <= floor).any():
                    clash, culprit = clash | too_young, node
            else:
                drawn = usual[node][pending]
                years[pending, node] = np.maximum(drawn + shift * (node == top), floor + HEADROOM * drawn)
        if not (pending := pending[clash]).size:
            return years
    oldest = below[culprit][int(years[pending[0], below[culprit]].argmax())]
    raise UrspracheError(
        f"The age given for {names[culprit]}, about {years[pending[0], culprit]:,.0f} years, is too young "
        f"for {members.name[oldest] if oldest < tips else names[oldest]} within it, at about "
        f"{years[pending[0], oldest]:,.0f}. Ages are in years before the present."
    )


def _nearest_within(parent: Ints, dated: set[int], years_ago: Floats) -> dict[int, list[int]]:
    """For each dated node, list its oldest language and the dated nodes that are next below it."""
    within: dict[int, list[int]] = {node: [] for node in dated}
    above = parent.tolist()
    for node in range(len(above) - 2, -1, -1):
        if above[node] not in dated:
            above[node] = above[above[node]]
    for tip in np.argsort(-years_ago, kind="stable").tolist():
        within[above[tip]] = within[above[tip]] or [tip]
    for node in dated - {len(above) - 1}:
        within[above[node]].append(node)
    return within


def dated_trees(
    tree: Classification, years: Floats, model: Branching, generator: np.random.Generator
) -> Batch:
    """Resolve and date the classification once for each row of ``years``, as :func:`draw_ages` gives them."""
    degree = np.bincount(tree.parent[:-1], minlength=len(tree.parent))
    tips = int((degree == 0).sum())
    made = np.maximum(degree - 1, 1)
    place = np.cumsum(made) - 1
    clade = np.zeros((place[-1] + 1, branching.COLUMNS))
    clade[:tips, :3] = tree.point[:tips]
    clade[:tips, branching.TIPS] = 1
    clade[:tips, branching.FLOOR] = years[0, :tips] + SHORTEST_TIP
    clade[place, branching.SIZE] = tree.size
    clade[place, branching.BRANCH_SIZE] = tree.branch_size
    clade[:, branching.LEVELS] = np.repeat(tree.levels, made)
    clade[:, branching.DEPTH] = np.repeat(tree.depth, made)

    batch = Batch.blank(len(years), len(clade))
    batch.language[:, :tips] = np.arange(tips)
    ages = np.zeros(batch.time.shape)
    ages[:, place] = years
    _sample(
        place[_children(tree, degree)],
        np.r_[0, np.cumsum(degree[tips:])],
        place[tips:],
        np.array(model),
        generator.random(ages.shape),
        generator.standard_exponential(ages.shape) ** model.scatter / math.gamma(1 + model.scatter),
        ages,
        clade,
        np.empty(POOL, np.int64),
        np.empty((POOL, POOL)),
        batch.parent,
        batch.time,
    )
    root = place[tree.root]
    batch.parent[:, root], batch.time[:, root] = -1, 0
    batch.time[:] /= 1000
    return Batch._make(column[:, : root + 1] for column in batch)


def _children(tree: Classification, degree: Ints) -> Ints:
    """List the nodes by parent. Those of a polytomy too large for the pool go by their place on the map."""
    children = np.argsort(tree.parent[:-1], kind="stable")
    for node in np.flatnonzero(degree > POOL):
        from scipy.spatial import KDTree

        run = children[degree[:node].sum() :][: degree[node]]
        run[:] = run[KDTree(tree.point[run], leafsize=1).indices]
    return children


@hot
def _sample(
    children: Ints,
    first: Ints,
    last: Ints,
    model: Floats,
    chance: Floats,
    scatter: Floats,
    ages: Floats,
    clade: Floats,
    pool: Ints,
    odds: Floats,
    parent: Ints,
    time: Floats,
) -> None:
    tips = len(children) + 1 - len(last)
    for version in range(len(ages)):
        for node in range(len(clade)):
            clade[node, AGE] = ages[version, node]
        resolve(children, first, last, model[0], chance[version], clade, parent[version], pool, odds)
        date(parent[version], tips, model[1:], scatter[version], clade, time[version])
