"""What a supplied tree is a tree of: its family, its outgroups, and the place and name of its root."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Bools
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.words import fold, listing
from ursprache.formats.languages.glottolog import PSEUDO_FAMILIES, Glottolog
from ursprache.formats.languages.placing import Record, common_lineage, place
from ursprache.formats.trees.supplied import Supplied
from ursprache.phylogeny.subtrees import ancestor, count_below, root_at_midpoint, root_at_outgroup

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
    members, strangers = np.array([name == family for name in families]), strays(families)
    probes = trees[:: max(1, len(trees) // 9)]
    for tip in np.flatnonzero(strangers):
        alone = np.arange(len(families)) == tip
        inside = sum(count_below(tree, alone)[ancestor(tree, members)] for tree in probes)
        strangers[tip] = 2 * inside < len(probes)
    return strangers


def rooted(supplied: Supplied, outgroup: Bools, *, is_dated: bool) -> Supplied:
    """Root undated trees at the ``outgroup``. Without one, root unrooted ones at their midpoint."""
    origin, trees = supplied.origin, supplied.trees
    marked = f"{origin} is marked as unrooted ([&U])"
    if is_dated:
        notes = [f"{marked}, but its lengths are times, so its root stays."] if supplied.is_unrooted else []
        return replace(supplied, notes=(*supplied.notes, *notes))
    if outgroup.any():
        trees = [root_at_outgroup(tree, outgroup) for tree in trees]
        note = (
            f"Rooted {origin} on the branch to {listing(supplied.tips.take(np.flatnonzero(outgroup)).name)}."
        )
    elif supplied.is_unrooted and len(supplied.tips) > 1:
        trees = list(map(root_at_midpoint, trees))
        note = (
            f"Caution: {marked}, so its root is arbitrary. It was rooted at its midpoint, halfway between the "
            "two most distant tips. Its ancestors are only as sure as that guess: give --outgroup if you can."
        )
    elif _looks_unrooted(trees[0]):
        note = (
            f"{origin} has three branches at its root, as unrooted trees do. If it is one, give --outgroup."
        )
    else:
        return supplied
    # Inner labels mean nothing under another root.
    inner_nodes = supplied.inner_nodes if trees is supplied.trees else {}
    return replace(supplied, trees=trees, inner_nodes=inner_nodes, notes=(*supplied.notes, note))


def named_tips(tips: Languages, word: str) -> Bools:
    """Find the tips that have a label, name or Glottocode, or that lie in a clade of that name."""
    wanted, columns = (
        fold(word),
        zip(tips.label, tips.name, tips.glottocode, tips.family, tips.lineage, strict=True),
    )
    return np.array([wanted in map(fold, (*names, *lineage)) for *names, lineage in columns])


def with_guesses_checked(supplied: Supplied, glottolog: Glottolog) -> Supplied:
    """Correct the few tips that a mere name has put in another family than the rest.

    Such a tip is its namesake in the main family, if there is one. If there is none and the tip lies inside
    that family's clade, it is some unknown language of the family.
    """
    tips = supplied.tips
    is_doubtful = strays(tips.family) & supplied.is_guessed
    if not is_doubtful.any():
        return supplied
    family, is_outgroup = main_family(tips.family), outgroups(supplied.trees, tips.family)
    parts, order = [tips], np.arange(len(tips))
    for tip in np.flatnonzero(is_doubtful):
        code = glottolog.code_of_name(tips.label[tip], family)
        if code or not is_outgroup[tip]:
            order[tip] = len(tips) + len(parts) - 1
            parts.append(
                place([Record(tips.label[tip], glottocode=code, groups=(family, "", ""))], glottolog)
            )
    return replace(supplied, tips=Languages.join(parts).take(order))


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


def strays(families: Sequence[str]) -> Bools:
    """Find the few tips that are known not to be of the main family."""
    main = main_family(families)
    return np.array([bool(main) and is_family(family) and family != main for family in families])


def _looks_unrooted(tree: Forest) -> bool:
    """Tell whether the root alone has three children, and the tips are not all equally far from it."""
    children, depth = np.bincount(tree.parent[:-1], minlength=len(tree)), tree.depth[tree.tips]
    return bool(children[-1] == 3 and children[:-1].max() == 2 and depth.min() < 0.99 * depth.max())


def is_family(name: str) -> bool:
    """Tell whether a name is that of languages related by descent."""
    return bool(name) and name not in PSEUDO_FAMILIES
