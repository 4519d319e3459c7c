"""What a supplied tree is a tree of: its family, its outgroups and the name of its root."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Bools
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.formats.languages.glottolog import PSEUDO_FAMILIES
from ursprache.formats.languages.placing import common_lineage
from ursprache.phylogeny.subtrees import ancestor, count_below

MAX_STRANGERS = 10


def main_family(families: Sequence[str]) -> str:
    """Return the family of all tips but a stray few, or nothing if the tree spans families or none is known.

    A stray few are one tip beside four or more, or up to a tenth of the tips and at most ten.
    """
    tally = Counter(sorted(family for family in families if is_family(family)))
    if not tally:
        return ""
    ((family, count),) = tally.most_common(1)
    strangers = tally.total() - count
    is_few = strangers == 0 or (count >= 4 and strangers <= min(max(1, tally.total() / 10), MAX_STRANGERS))
    return family if is_few else ""


def outgroups(trees: Sequence[Forest], families: Sequence[str]) -> Bools:
    """Find the stray tips that lie outside the main family's clade in most of the trees."""
    family = main_family(families)
    members = np.array([name == family for name in families])
    strangers: Bools = np.array([bool(family) and is_family(name) for name in families]) & ~members
    probes = trees[:: max(1, len(trees) // 9)]
    for tip in np.flatnonzero(strangers):
        alone = np.arange(len(families)) == tip
        inside = sum(count_below(tree, alone)[ancestor(tree, members)] for tree in probes)
        strangers[tip] = 2 * inside < len(probes)
    return strangers


def clade_name(tips: Languages) -> str:
    """Name the isolate, or the smallest of Glottolog's clades that holds the tips if it knows most."""
    if not any(tips.lineage) and all(tips.glottocode) and len(set(tips.family)) == 1:
        return tips.family[0]
    tops = [lineage[0] if lineage else "" for lineage in tips.lineage]
    family = main_family(tops)
    lineages = [lineage for lineage in tips.lineage if family and lineage[:1] == (family,)]
    if 2 * len(lineages) < len(tips):
        return ""
    clade = common_lineage(lineages)[-1]
    return "Bantu" if clade == "Narrow Bantu" else clade


def has_stem(tree: Forest) -> bool:
    """Tell whether a single branch of some length leads from the root to the rest."""
    below = tree.time[tree.parent == len(tree) - 1]
    return len(below) == 1 and bool(below[0] > 0)


def is_family(name: str) -> bool:
    """Tell whether a name is that of languages related by descent."""
    return bool(name) and name not in PSEUDO_FAMILIES
