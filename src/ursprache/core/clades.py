"""Finding a named ancestor among languages and in their trees."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest, TreeSample, clade_sums, path_sums
from ursprache.core.jit import jit
from ursprache.core.study import Study
from ursprache.core.words import fold, listing

# Clades that everyone calls otherwise than Glottolog does, by their folded names.
USUAL_NAMES = {
    "matacoan": "Mataguayan",
    "bantu": "Narrow Bantu",
    "transnewguinea": "Nuclear Trans New Guinea",
}


class Clade(NamedTuple):
    """An ancestor of some languages of one tree.

    It is the tree's root if ``is_root``, else the node that the trees have for its name, and else the languages'
    latest common ancestor. ``unclassified`` languages may or may not belong to it.
    """

    name: str
    tree: int
    rows: tuple[int, ...]
    is_root: bool = False
    unclassified: tuple[int, ...] = ()


def locate_clades(clades: Sequence[Clade], trees: TreeSample) -> Ints:
    """Return the node of each ancestor, by forest and clade."""
    nodes = np.array([forest.roots[[clade.tree for clade in clades]] for forest in trees.forests], np.int64)
    unnamed = []
    for column, clade in enumerate(clades):
        if not clade.is_root and clade.name in trees.clades:
            nodes[:, column] = trees.clades[clade.name]
        elif not clade.is_root:
            unnamed.append(column)
    rows = [row for column in unnamed for row in clades[column].rows]
    stops = np.cumsum([len(clades[column].rows) for column in unnamed])
    for number, forest in enumerate(trees.forests if unnamed else ()):
        nodes[number, unnamed] = latest_ancestors(forest.parent, forest.tips_by_language[rows], stops)
    return nodes


def are_exclusive(clades: Sequence[Clade], forest: Forest, nodes: Ints) -> Bools:
    """Tell for each clade whether its node has no descendants that are known to be outside it."""
    is_tip = forest.language >= 0
    descendants = clade_sums(forest.parent, 1.0 * is_tip)[nodes]
    for column, clade in enumerate(clades):
        if clade.unclassified:
            unclassified = clade_sums(forest.parent, 1.0 * np.isin(forest.language, clade.unclassified))
            descendants[column] -= unclassified[nodes[column]]
    return np.asarray(descendants == [len(clade.rows) for clade in clades])


@jit
def latest_ancestors(parent: Ints, nodes: Ints, stops: Ints) -> Ints:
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


def latest_years(study: Study) -> Floats:
    """Return how many years ago the latest language of each tree was spoken. Its heights count from then."""
    latest = np.full(len(study.trees.names), np.inf)
    np.minimum.at(latest, tree_of_language(study), study.languages.years_ago)
    return latest


def coded_families(study: Study) -> set[str]:
    """Return the families in which some language has a value. Of the others' ancestors the data says nothing."""
    return {name for trait in study.traits for name in compress(study.languages.family, trait.has_value)}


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


def clade_called(word: str, names: Iterable[str]) -> str:
    """Return the name that a word spells, with or without ``Proto-``, or nothing if there is none."""
    names = list(names)
    if word in names:
        return word
    spelling = {fold(name).removeprefix("proto"): name for name in reversed(names)}
    key = fold(word).removeprefix("proto")
    return spelling.get(key) or spelling.get(fold(USUAL_NAMES.get(key, key)), "")


def find_clade(study: Study, name: str | Sequence[str]) -> Clade:
    """Find a family, a tree, a clade or an inner label by its name, or the ancestor of a list of languages."""
    if not isinstance(name, str):
        return _ancestor_of_languages(study, name)
    languages, trees, marked = study.languages, tree_of_language(study), study.trees.clades
    whole = {
        title: Clade(title, tree, tuple(np.flatnonzero(trees == tree).tolist()), True)
        for tree, title in enumerate(study.trees.names)
    } | {clade.name: clade for clade in family_clades(study)}
    levels = set().union(*languages.lineage)
    known = [*whole, *sorted(marked.keys() - levels), *sorted(levels)]
    if "," in name and name not in known:
        return _ancestor_of_languages(study, [part.strip() for part in name.split(",")])
    title = clade_called(name, known) or choose(name, sorted(set(known)), "clade")
    if title in whole and whole[title].is_root:
        return whole[title]
    if title not in whole and title not in levels:
        forest = study.trees.forests[0]
        is_below = path_sums(forest.parent, 1.0 * (forest.parent == marked[title][0])) > 0
        return _in_one_tree(study, title, forest.language[is_below & (forest.language >= 0)].tolist())
    inside = [row for row, lineage in enumerate(languages.lineage) if title in lineage]
    clade = whole.get(title) or _in_one_tree(study, title, inside)
    lineage, root = languages.lineage[clade.rows[0]], study.trees.names[clade.tree]
    path = lineage[: lineage.index(title) + 1] if title in lineage else lineage[:1]
    if title not in marked and title in lineage and root in lineage[len(path) :]:
        raise UrspracheError(f"{title} is older than {root}, the root of its languages' tree.")
    if title not in marked and title not in whole and len(clade.rows) < 2:
        raise UrspracheError(f"{title} has one language here, and these trees have no node for its ancestor.")
    unclassified = [
        row
        for row in np.setdiff1d(np.flatnonzero(trees == clade.tree), clade.rows).tolist()
        if not languages.glottocode[row] and set(languages.lineage[row]) <= set(path)
    ]
    return clade._replace(unclassified=tuple(unclassified))


def find_coded_clade(study: Study, name: str | Sequence[str]) -> Clade:
    """Like :func:`find_clade`, but refuse an ancestor in whose families no language has a value."""
    clade = find_clade(study, name)
    families = sorted({study.languages.family[row] for row in clade.rows})
    if coded_families(study).isdisjoint(families):
        raise UrspracheError(
            f"No language of {listing(families)} has a value, so the data says nothing of this ancestor."
        )
    return clade


def _ancestor_of_languages(study: Study, words: Sequence[str]) -> Clade:
    """Find languages by their labels, names or Glottocodes."""
    languages = study.languages
    spelled: dict[str, set[int]] = {}
    for column in (languages.glottocode, languages.name):
        for row, word in enumerate(column):
            spelled.setdefault(word, set()).add(row)
    spelled |= {label: {row} for row, label in enumerate(languages.label)}
    spelled.pop("", None)
    title, rows = (
        ", ".join(words),
        {row for word in words for row in spelled[choose(word, spelled, "language")]},
    )
    if len(rows) < 2:
        raise UrspracheError(
            f"{title} has fewer than two languages here, so it marks no ancestor in the trees."
        )
    return _in_one_tree(study, title, rows)


def _in_one_tree(study: Study, title: str, rows: Collection[int]) -> Clade:
    holders = np.unique(tree_of_language(study)[list(rows)]).tolist()
    if len(holders) > 1:
        names = " and ".join(study.trees.names[tree] for tree in holders[:2])
        raise UrspracheError(
            f"{title} has no common ancestor: its languages are in separate trees ({names})."
        )
    return Clade(title, holders[0], tuple(sorted(rows)))
