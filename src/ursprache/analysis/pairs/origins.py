"""Whether an association between two binary traits recurs, judged from the data and the trees alone.

A Bayes factor can be large because of one coincidence in a large clade, because both traits change fast in the
same families, or because both have spread through one area. None of these makes sister lineages, wherever they
differ in both traits, differ in the same direction. So the traits are compared between the daughters of each
fork, and between the roots of each region, and whole regions then count as the independent observations.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.forest import Forest, clade_sums
from ursprache.core.jit import jit
from ursprache.core.languages import Languages
from ursprache.core.study import Study

REGIONS = 8
"""More regions would give more power, but large areas of contact would then count several times."""
_STRETCHES = 16
_MOST_FORESTS = 100


@dataclass(frozen=True, eq=False)
class Replication:
    """Comparisons between sisters, averaged over the trees.

    Attributes:
        covariance: Of the traits between sisters, each credited to one language below its fork. It is positive
            where the first states go together.
        parallel: The forks at which both traits change and the first states go together: in each tree, and
            last between the roots.
        crossed: The same, where the first state of one goes with the second state of the other.
        group: Each language's region or, without coordinates, its stretch of its tree.
        placed: Which languages have a region.
    """

    covariance: Floats
    parallel: Floats
    crossed: Floats
    group: Ints
    placed: Bools

    @property
    def by_group(self) -> Floats:
        """The covariance within each group."""
        return _sums(self.group, self.covariance)

    @property
    def score(self) -> float:
        """The sum of the groups' votes over the root of their sum of squares.

        A vote is the inverse hyperbolic sine of the group's covariance, so that no dense region drowns the rest.
        If each group is as likely to lean one way as the other, the score exceeds 1.96 in size about once in
        twenty times. One group alone gives 1, however strong its association.
        """
        votes = np.arcsinh(self.by_group)
        return float(votes.sum() / max(np.linalg.norm(votes), 1e-9))


def replicate(study: Study) -> Replication:
    """Compare sisters in the languages that have one state for each of the study's two traits."""
    known = np.all([trait.has_value for trait in study.traits], axis=0)
    values = np.column_stack([trait.allowed[:, 0] for trait in study.traits]).astype(float)
    region = _regions(study.languages.points, known)
    forests = study.trees.forests[:: -(-len(study.trees) // _MOST_FORESTS)]
    parts = zip(*(_compare_sisters(forest, values, known, region) for forest in forests), strict=True)
    covariance, parallel, crossed = (np.mean(part, axis=0) for part in parts)
    group = np.where(region < REGIONS, region, REGIONS + _stretches(forests[0], known))
    return Replication(covariance, parallel, crossed, group, region < REGIONS)


def group_table(found: Replication, languages: Languages, known: Bools) -> pd.DataFrame:
    """Return each group's size and covariance. It is named for its largest family, and a central language of that."""
    rows = []
    for group in np.unique(found.group[known]).tolist():
        members = np.flatnonzero(known & (found.group == group))
        family = Counter(languages.family[row] for row in members).most_common(1)[0][0]
        own = members[[languages.family[row] == family for row in members]]
        points = np.nan_to_num(languages.points[own])
        name = f"{family} ({languages.name[own[np.argmax(points @ points.mean(axis=0))]]})"
        rows.append((name, "region" if group < REGIONS else "lineage", len(members), found.by_group[group]))
    return pd.DataFrame(rows, columns=["name", "kind", "languages", "covariance"])


def _sums(keys: Ints, values: Floats | Bools, least: int = 0) -> Floats:
    return np.bincount(keys, values, least).astype(float)


def _regions(points: Floats, known: Bools) -> Ints:
    """Divide the languages into regions by k-means. Those that cannot be placed get the number ``REGIONS``."""
    from scipy.cluster.vq import kmeans, vq

    region, placed = np.full(len(points), REGIONS), np.isfinite(points).all(axis=1)
    places = np.unique(points[placed & known], axis=0)
    if len(places) >= 3 * REGIONS:
        region[placed] = vq(points[placed], kmeans(places, REGIONS, rng=0)[0])[0]
    return region


def _stretches(forest: Forest, known: Bools) -> Ints:
    """Number the trees, cutting the large ones into runs of neighbouring tips."""
    sizes = clade_sums(forest.parent, 1.0 * (known[forest.language] & (forest.language >= 0)))
    run = _tips_before(forest.parent, sizes) // np.ceil(known.sum() / _STRETCHES)
    tips = forest.tips_by_language
    return np.unique(np.column_stack([forest.tree_of_node, run])[tips], axis=0, return_inverse=True)[
        1
    ].ravel()


@jit
def _tips_before(parent: Ints, sizes: Floats) -> Floats:
    """Count the tips that precede each node in a depth-first walk of its tree."""
    before, taken = np.zeros(len(parent)), np.zeros(len(parent))
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0:
            before[node] = before[parent[node]] + taken[parent[node]]
            taken[parent[node]] += sizes[node]
    return before


def _compare_sisters(forest: Forest, values: Floats, known: Bools, region: Ints) -> tuple[Floats, ...]:
    """Return one forest's covariance by language, and its parallel and crossed forks by tree."""
    parent, size, speaker, mean, majority = _climb(forest.parent, forest.language, values, known, region)
    nodes = np.flatnonzero((parent >= 0) & (size > 0))
    nodes = nodes[np.lexsort((speaker[nodes], size[nodes], parent[nodes]))]
    _, smallest, daughters = np.unique(parent[nodes], return_index=True, return_counts=True)
    # The largest daughter's part goes to the smallest, so that one fork of two never counts in two groups.
    credited = speaker[nodes]
    credited[smallest + daughters - 1] = credited[smallest]
    covariance = _sums(credited, (mean[nodes] - mean[parent[nodes]]).prod(axis=1), len(values))

    def count(first: int, second: int) -> Floats:
        return _sums(parent[nodes], (majority[nodes] == (first, second)).all(axis=1), len(parent))

    trees = np.append(forest.tree_of_node, np.full(REGIONS + 1, len(forest.roots)))
    return covariance, *(_sums(trees, np.minimum(count(1, sign), count(-1, -sign))) for sign in (1, -1))


@jit
def _climb(
    parent: Ints, language: Ints, values: Floats, known: Bools, region: Ints
) -> tuple[Ints, Floats, Ints, Floats, Floats]:
    """Summarise each clade, after hanging the roots of each region from one further node.

    Returns:
        By node: the parent; the number of known languages; one of them, from the largest daughter; the mean of
        the daughters' values; and their majority as 1, -1 or 0 for a tie, which is the first pass of parsimony.
    """
    count = len(parent) + REGIONS + 1
    above, speaker = np.full(count, -1), np.zeros(count, np.int64)
    size, largest, daughters = np.zeros(count), np.zeros(count), np.zeros(count)
    mean, majority = np.zeros((count, 2)), np.zeros((count, 2))
    for node in range(count):
        if node < len(parent) and language[node] >= 0 and known[language[node]]:
            speaker[node], size[node], daughters[node] = language[node], 1, 1
            for trait in range(2):
                mean[node, trait] = values[language[node], trait]
                majority[node, trait] = mean[node, trait] - 0.5
        if not size[node]:
            continue
        for trait in range(2):
            mean[node, trait] /= daughters[node]
            majority[node, trait] = np.sign(majority[node, trait])
        if node < len(parent):
            over = above[node] = parent[node] if parent[node] >= 0 else len(parent) + region[speaker[node]]
            size[over] += size[node]
            daughters[over] += 1
            if size[node] > largest[over]:
                largest[over], speaker[over] = size[node], speaker[node]
            for trait in range(2):
                mean[over, trait] += mean[node, trait]
                majority[over, trait] += majority[node, trait]
    return above, size, speaker, mean, majority
