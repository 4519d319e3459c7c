"""Whether an association between two binary traits recurs, judged from the data and the trees alone.

A Bayes factor can be large because of one coincidence in a large clade, because both traits change fast in the
same families, or because both have spread through one area. None of these makes sister lineages, wherever they
differ in both traits, differ in the same direction. So the traits are compared between the daughters of each
fork, and between the roots of each region, and whole regions then count as the independent observations.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.forest import Forest, clade_sums, path_sums
from ursprache.core.jit import jit
from ursprache.core.languages import Languages
from ursprache.core.study import Study

REGIONS = 8
"""More regions would give more power, but large areas of contact would then count several times."""
_TIP_BLOCKS = 16
_MOST_FORESTS = 100


@dataclass(frozen=True, eq=False)
class SisterComparisons:
    """Comparisons between sisters, averaged over the trees.

    Attributes:
        covariance: Of the traits between sisters, each credited to one language below its fork. It is positive
            where the first states go together.
        concordant: The forks at which both traits change and the first states go together: in each tree, and
            last between the roots.
        discordant: The same, where the first state of one goes with the second state of the other.
        group: Each language's region or, without coordinates, its block of neighbouring tips.
        placed: Which languages have a region.
    """

    covariance: Floats
    concordant: Floats
    discordant: Floats
    group: Ints
    placed: Bools

    @property
    def by_group(self) -> Floats:
        """The covariance within each group."""
        return _sums(self.group, self.covariance)

    @property
    def score(self) -> float:
        """``Σ v / √(Σ v²)`` over the groups' votes ``v = arcsinh(covariance)``.

        The arcsinh is there so that no dense region drowns the rest.
        If each group is as likely to lean one way as the other, the score exceeds 1.96 in size about once in
        twenty times. One group alone gives 1, however strong its association.
        """
        votes = np.arcsinh(self.by_group)
        return float(votes.sum() / max(np.linalg.norm(votes), 1e-9))


def compare_sisters(study: Study) -> SisterComparisons:
    """Compare sisters in the languages that have one state for each of the study's two traits."""
    has_both = np.all([trait.has_value for trait in study.traits], axis=0)
    values = np.column_stack([trait.allowed[:, 0] for trait in study.traits]).astype(float)
    region = _regions(study.languages.points, has_both)
    forests = study.trees.forests[:: math.ceil(len(study.trees) / _MOST_FORESTS)]
    parts = zip(*(_compare_in_forest(forest, values, has_both, region) for forest in forests), strict=True)
    covariance, concordant, discordant = (np.mean(part, axis=0) for part in parts)
    group = np.where(region < REGIONS, region, REGIONS + _tip_blocks(forests[0], has_both))
    return SisterComparisons(covariance, concordant, discordant, group, region < REGIONS)


def group_table(sisters: SisterComparisons, languages: Languages, has_both: Bools) -> pd.DataFrame:
    """Return each group's size and covariance. It is named for its largest family, and a central language of that."""
    rows = []
    for group in np.unique(sisters.group[has_both]).tolist():
        members = np.flatnonzero(has_both & (sisters.group == group))
        family = Counter(languages.family[row] for row in members).most_common(1)[0][0]
        relatives = members[[languages.family[row] == family for row in members]]
        points = np.nan_to_num(languages.points[relatives])
        central = relatives[np.argmax(points @ points.mean(axis=0))]
        name = f"{family} ({languages.name[central]})"
        rows.append((name, "region" if group < REGIONS else "lineage", len(members), sisters.by_group[group]))
    return pd.DataFrame(rows, columns=["name", "kind", "languages", "covariance"])


def _sums(keys: Ints, values: Floats | Bools, least: int = 0) -> Floats:
    return np.bincount(keys, values, least).astype(float)


def _regions(points: Floats, has_both: Bools) -> Ints:
    """Divide the languages into regions by k-means. Those that cannot be placed get the number ``REGIONS``."""
    from scipy.cluster.vq import kmeans, vq

    region, placed = np.full(len(points), REGIONS), np.isfinite(points).all(axis=1)
    places = np.unique(points[placed & has_both], axis=0)
    if len(places) >= 3 * REGIONS:
        region[placed] = vq(points[placed], kmeans(places, REGIONS, rng=0)[0])[0]
    return region


def _tip_blocks(forest: Forest, has_both: Bools) -> Ints:
    """Return each language's block: its tree or, in a large tree, a run of neighbouring tips."""
    sizes = clade_sums(forest.parent, 1.0 * (has_both[forest.language] & (forest.language >= 0)))
    # In a depth-first walk, a node comes after the tips of its earlier sisters and of those of its ancestors.
    of_sisters = pd.Series(sizes[::-1]).groupby(forest.parent[::-1]).cumsum().to_numpy()[::-1] - sizes
    block = path_sums(forest.parent, of_sisters) // np.ceil(has_both.sum() / _TIP_BLOCKS)
    pairs = np.column_stack([forest.tree_of_node, block])[forest.tips_by_language]
    return np.unique(pairs, axis=0, return_inverse=True)[1].ravel()


def _compare_in_forest(forest: Forest, values: Floats, has_both: Bools, region: Ints) -> tuple[Floats, ...]:
    """Return one forest's covariance by language, and its concordant and discordant forks by tree."""
    clades = _summarise_clades(forest.parent, forest.language, values, has_both, region)
    parent, size, representative, mean, majority = clades
    nodes = np.flatnonzero((parent >= 0) & (size > 0))
    nodes = nodes[np.lexsort((representative[nodes], size[nodes], parent[nodes]))]
    _, smallest, daughters = np.unique(parent[nodes], return_index=True, return_counts=True)
    # The largest daughter's part goes to the smallest, so that one fork of two never counts in two groups.
    credited = representative[nodes]
    credited[smallest + daughters - 1] = credited[smallest]
    covariance = _sums(credited, (mean[nodes] - mean[parent[nodes]]).prod(axis=1), len(values))

    def count(sign: int, other_sign: int) -> Floats:
        return _sums(parent[nodes], (majority[nodes] == (sign, other_sign)).all(axis=1), len(parent))

    trees = np.append(forest.tree_of_node, np.full(REGIONS + 1, len(forest.roots)))
    return covariance, *(_sums(trees, np.minimum(count(1, sign), count(-1, -sign))) for sign in (1, -1))


@jit
def _summarise_clades(
    parent: Ints, language: Ints, values: Floats, has_both: Bools, region: Ints
) -> tuple[Ints, Floats, Ints, Floats, Floats]:
    """Summarise each clade, after hanging the roots of each region from one further node.

    Returns:
        By node: the parent; the number of languages with both values; a representative of them, from the largest
        daughter; the mean of the daughters' values; and their majority as 1, -1 or 0 for a tie (Fitch's first pass).
    """
    count = len(parent) + REGIONS + 1
    above, representative = np.full(count, -1), np.zeros(count, np.int64)
    size, largest, daughters = np.zeros(count), np.zeros(count), np.zeros(count)
    mean, majority = np.zeros((count, 2)), np.zeros((count, 2))
    for node in range(count):
        if node < len(parent) and language[node] >= 0 and has_both[language[node]]:
            representative[node], size[node], daughters[node] = language[node], 1, 1
            for trait in range(2):
                mean[node, trait] = values[language[node], trait]
                majority[node, trait] = mean[node, trait] - 0.5
        if not size[node]:
            continue
        for trait in range(2):
            mean[node, trait] /= daughters[node]
            majority[node, trait] = np.sign(majority[node, trait])
        if node < len(parent):
            region_node = len(parent) + region[representative[node]]
            fork = above[node] = parent[node] if parent[node] >= 0 else region_node
            size[fork] += size[node]
            daughters[fork] += 1
            if size[node] > largest[fork]:
                largest[fork], representative[fork] = size[node], representative[node]
            for trait in range(2):
                mean[fork, trait] += mean[node, trait]
                majority[fork, trait] += majority[node, trait]
    return above, size, representative, mean, majority
