"""Finding a named ancestor among languages and in their trees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest, clade_sums
from ursprache.core.jit import jit
from ursprache.core.study import Study


class Clade(NamedTuple):
    """The latest common ancestor of some languages of one tree; or that tree's root, if ``is_root``."""

    name: str
    tree: int
    rows: tuple[int, ...]
    is_root: bool = False


def locate_clades(clades: Sequence[Clade], forests: Sequence[Forest]) -> tuple[Ints, Bools]:
    """Return, by forest and clade, the ancestor's node, and whether those languages are its only descendants."""
    sizes = np.array([len(clade.rows) for clade in clades], np.int64)
    rows = np.array([row for clade in clades for row in clade.rows], np.int64)
    is_root, trees = np.array([clade.is_root for clade in clades], bool), [clade.tree for clade in clades]
    nodes, exists = (
        np.zeros((len(forests), len(clades)), np.int64),
        np.ones((len(forests), len(clades)), bool),
    )
    for number, forest in enumerate(forests):
        nodes[number] = forest.roots[trees]
        if not is_root.all():
            tips = forest.tips_by_language
            latest = _latest_ancestors(forest.parent, tips[rows], np.cumsum(sizes))
            nodes[number] = np.where(is_root, nodes[number], latest)
            exists[number] = clade_sums(forest.parent, 1.0 * (forest.language >= 0))[nodes[number]] == sizes
    return nodes, exists


@jit
def _latest_ancestors(parent: Ints, nodes: Ints, stops: Ints) -> Ints:
    """Return the latest common ancestor of each run of nodes. No branch is climbed twice for one run."""
    ancestors, climbed_by, start = np.zeros(len(stops), np.int64), np.full(len(parent), -1), 0
    for run in range(len(stops)):
        top = nodes[start]
        climbed_by[top] = run
        for node in nodes[start : stops[run]]:
            while climbed_by[node] != run:
                if node < top:
                    climbed_by[node], node = run, parent[node]
                else:
                    top = parent[top]
                    climbed_by[top] = run
        ancestors[run], start = top, stops[run]
    return ancestors


def tree_of_language(study: Study) -> Ints:
    """Return the number of the tree that holds each language."""
    forest = study.trees.forests[0]
    trees = np.zeros(len(study.languages), np.int64)
    trees[forest.language[forest.tips]] = forest.tree_of_node[forest.tips]
    return trees


def family_clades(study: Study) -> list[Clade]:
    """Return each family's ancestor, the largest family first.

    That is the root of the family's tree, or, where a tree spans families, the family's own latest ancestor.
    """
    trees = tree_of_language(study)
    sizes = np.bincount(trees)
    clades = []
    for family, rows in study.languages.by_family().items():
        holders = np.unique(trees[rows]).tolist()
        for number, tree in enumerate(holders, 1):
            inside = rows[trees[rows] == tree]
            name = family if len(holders) == 1 else f"{family} ({number})"
            clades.append(Clade(name, tree, tuple(inside.tolist()), bool(len(inside) == sizes[tree])))
    return clades


def find_clade(study: Study, name: str | Sequence[str]) -> Clade:
    """Find a family, a tree or a Glottolog clade by its name, or the ancestor of a list of languages."""
    languages, trees = study.languages, tree_of_language(study)
    if isinstance(name, str):
        whole = {
            title: Clade(title, tree, tuple(np.flatnonzero(trees == tree).tolist()), True)
            for tree, title in enumerate(study.trees.names)
        } | {clade.name: clade for clade in family_clades(study)}
        known = whole.keys() | {level for lineage in languages.lineage for level in lineage}
        if "," in name and name not in known:
            return find_clade(study, [part.strip() for part in name.split(",")])
        title = choose(name, sorted(known), "clade")
        if title in whole:
            return whole[title]
        rows = {row for row, lineage in enumerate(languages.lineage) if title in lineage}
    else:
        spelled: dict[str, set[int]] = {}
        for column in (languages.glottocode, languages.name):
            for row, word in enumerate(column):
                spelled.setdefault(word, set()).add(row)
        spelled |= {label: {row} for row, label in enumerate(languages.label)}
        spelled.pop("", None)
        title, rows = (
            ", ".join(name),
            {row for word in name for row in spelled[choose(word, spelled, "language")]},
        )
    if len(rows) < 2:
        raise UrspracheError(
            f"{title} has fewer than two languages here, so it marks no ancestor in the trees."
        )
    holders = sorted({int(trees[row]) for row in rows})
    if len(holders) > 1:
        names = " and ".join(study.trees.names[tree] for tree in holders[:2])
        raise UrspracheError(
            f"{title} has no common ancestor: its languages are in separate trees ({names})."
        )
    return Clade(title, holders[0], tuple(sorted(rows)))
