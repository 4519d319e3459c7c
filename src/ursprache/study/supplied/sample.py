"""From a supplied tree with rows on its tips to the trees of a study: scale, graft, mark clades and prune."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.clades import latest_ancestors
from ursprache.core.data_options import DEFAULT_NUM_TREES, DataOptions
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.languages import Languages
from ursprache.core.words import counted
from ursprache.formats.languages.placing import common_lineage
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.generate import generate_trees
from ursprache.phylogeny.grafting import graft
from ursprache.phylogeny.subtrees import prune_keeping, with_nodes_above
from ursprache.study.assemble import Part
from ursprache.study.selection import Selection
from ursprache.study.supplied.placement import Joined
from ursprache.study.supplied.rooting import has_stem, main_family
from ursprache.study.supplied.timing import OLDEST_FAMILY, scale_factors, scaled, separate

LONE_TIP = 2.0
"""The ancestor of a clade with one tip is halfway up its branch, but at most so many millennia."""


class _Marked(NamedTuple):
    """Versions of a tree, and the node of some names in each."""

    trees: Sequence[Forest]
    nodes: Mapping[str, Ints]


def supplied_part(
    joined: Joined,
    others: Ints,
    selection: Selection,
    options: DataOptions,
    ages: Mapping[str, Age],
    seed: int,
) -> Part:
    """Finish a supplied tree. If it is dated, the rows ``others`` are grafted onto it."""
    factors, is_dated = scale_factors(joined, ages.get(joined.name), seed)
    origin, available, name = joined.supplied.origin, joined.supplied.available, joined.name
    root_years, notes = np.median(joined.ages * factors) * 1000, list(joined.notes)
    share = f"{len(factors):,} of {available:,} in " if available > 1 else ""
    summary = f"{name} ({share}{origin}, {f'root {root_years:,.0f} years old' if is_dated else 'undated'})"
    if is_dated and root_years > OLDEST_FAMILY and not joined.spans_families:
        notes.append(f"Caution: the root of {origin} is older than any language family. Is --unit right?")
    if len(others) and not is_dated:
        notes.append(f"{origin} is undated, so no language was grafted onto it. --ages dates its root.")
        others = others[:0]
    new = selection.languages.take(others)
    if joined.shares_family and not joined.spans_families:
        new = replace(new, family=(name,) * len(new))
    everyone = Languages.join([joined.tips, new])
    marked = _Marked(scaled(joined.trees, factors), joined.inner_nodes)
    guided: dict[str, Ints] = {}
    if len(others):
        marked, guided = _grafted(joined, marked, everyone, selection, options, ages, seed)
        roots = [len(tree) - 1 for tree in marked.trees]
        if not joined.spans_families and np.mean(guided.get(new.family[0]) == np.array(roots)) > 0.5:
            name = new.family[0]
        notes.append(f"Grafted {counted(len(new), 'language')} onto {origin}, by their classification.")
        if name != joined.name:
            notes[-1] += f" The root is now {name}, {_median_years(marked.trees):,.0f} years old."
    used = np.r_[joined.used, len(joined.tips) + np.arange(len(others))]
    trees, nodes = _pruned(marked, guided, everyone, used, LONE_TIP if is_dated else np.inf)
    # A tree of a small part of a clade does not reach back to that clade's ancestor.
    sizes = selection.dataset.glottolog.sizes
    for clade in common_lineage(filter(None, everyone.lineage)):
        if name in sizes and sizes.get(clade, 0) > 2 * sizes[name]:
            nodes.pop(clade, None)
    rows, languages = np.r_[joined.rows, others], Languages.join([joined.languages, new])
    if not joined.spans_families:
        languages = replace(languages, family=(name,) * len(rows))
    notes += separate(origin, languages, trees, [trait.take(rows) for trait in selection.traits])
    sample = TreeSample(tuple(trees), (name,), (len(trees),), (origin,), is_dated, nodes)
    return Part(rows, languages, sample, summary, notes)


def _median_years(trees: Sequence[Forest]) -> float:
    return float(np.median([tree.heights[0] for tree in trees])) * 1000


def _grafted(
    joined: Joined,
    marked: _Marked,
    everyone: Languages,
    selection: Selection,
    options: DataOptions,
    ages: Mapping[str, Age],
    seed: int,
) -> tuple[_Marked, dict[str, Ints]]:
    """Graft the languages that follow the tips in ``everyone``, and also return the nodes of their clades."""
    tips, new_families = joined.tips, everyone.family[len(joined.tips) :]
    if joined.spans_families:
        wanted = set(new_families)
        families = [family if family in wanted else "" for family in tips.family]
    else:
        # Tips that are not known to be of the family tell nothing about where its languages belong.
        tops = [lineage[0] if lineage else "" for lineage in tips.lineage]
        main = main_family(tops)
        families = [new_families[0] if top == main or not main else "" for top in tops]
    everyone = replace(everyone, family=(*families, *new_families))
    rows = np.flatnonzero(list(map(bool, everyone.family)))
    count = options.num_trees or DEFAULT_NUM_TREES
    count -= count % len(marked.trees)
    guides = generate_trees(
        everyone.take(rows), "dated", count, seed, ages=ages, glottolog=selection.dataset.glottolog
    )
    number = np.append(rows, -1).astype(np.int32)
    forests = tuple(replace(forest, language=number[forest.language]) for forest in guides.forests)
    shared = common_lineage(tips.lineage[row] for row in rows[rows < len(tips)])
    is_named_root = joined.name in shared[-1:] or (joined.name in shared and has_stem(marked.trees[0]))
    at_root = [joined.name] if is_named_root else []
    versions = graft(
        marked.trees,
        replace(guides, forests=forests),
        everyone,
        seed,
        at_root=at_root,
        spans_families=joined.spans_families,
    )
    trees, old, named = zip(*versions, strict=True)
    known = dict(marked.nodes)
    if joined.name not in shared:
        known[joined.name] = np.array([len(tree) - 1 for tree in marked.trees])
    moved = {
        name: np.array([numbers[nodes[version % len(nodes)]] for version, numbers in enumerate(old)])
        for name, nodes in known.items()
    }
    return _Marked(trees, moved), dict(zip(guides.clades, np.transpose(named), strict=True))


def _pruned(
    marked: _Marked, guided: Mapping[str, Ints], languages: Languages, used: Ints, most: float
) -> tuple[list[Forest], dict[str, Ints]]:
    """Keep the ``used`` tips, and above them the labelled nodes and the ancestor of each named clade.

    That is the latest common ancestor of the clade's tips, used or not, and of its node from grafting. Where that
    is a tip, the ancestor is halfway up its branch, or by ``most`` at most.
    """
    members: dict[str, list[int]] = {
        name: [] for row in used for name in languages.lineage[row] if name not in marked.nodes
    }
    for row, lineage in enumerate(languages.lineage):
        for name in members.keys() & lineage:
            members[name].append(row)
    rows = np.array([row for run in members.values() for row in run], dtype=np.int64)
    stops = np.cumsum([len(run) for run in members.values()], dtype=np.int64)
    is_guided = np.array([name in guided for name in members], dtype=bool)
    grafted = np.array([guided[name] for name in members if name in guided], np.int64).reshape(
        -1, len(marked.trees)
    )
    labelled = np.array(list(marked.nodes.values()), np.int64).reshape(-1, len(marked.trees))
    position = np.full(len(languages), -1)
    position[used] = np.arange(len(used))
    trees, located = [], []
    for version, tree in enumerate(marked.trees):
        tips = np.insert(tree.tips_by_language[rows], stops[is_guided], grafted[:, version])
        nodes = latest_ancestors(tree.parent, tips, stops + np.cumsum(is_guided))
        nodes = np.r_[nodes, labelled[:, version]]
        if (is_tip := tree.language[nodes] >= 0).any():
            lone, which = np.unique(nodes[is_tip], return_inverse=True)
            tree, number, above = with_nodes_above(tree, lone, np.minimum(tree.time[lone] / 2, most))
            nodes = number[nodes]
            nodes[is_tip] = above[which]
        tree, nodes = prune_keeping(tree, position, len(tree) - 1, nodes)
        trees.append(tree)
        located.append(nodes)
    named = zip([*members, *marked.nodes], np.transpose(located), strict=True)
    return trees, {name: nodes for name, nodes in named if nodes.min() >= 0}
