"""Histories as trees for other programs: SIMMAP for phytools, and annotated NEXUS for FigTree."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.analysis.past.histories import Histories
from ursprache.core.arrays import Ints
from ursprache.core.forest import Forest
from ursprache.formats.trees.writer import newick, nexus, tip_labels


class MappedTree(NamedTuple):
    """One tree of one history, with a node of one child at each change.

    Attributes:
        number: Of the history, from 1.
        states: Of each node, and of the whole branch above it.
        original: The nodes that the tree had before the changes were put in.
    """

    number: int
    tree: Forest
    states: Ints
    original: Ints


def mapped_trees(histories: Histories, most: int) -> list[list[MappedTree]]:
    """Return, for each tree of the study, its maps in at most ``most`` evenly spaced histories."""
    count = min(most, len(histories))
    wanted = np.arange(count) * len(histories) // max(count, 1)
    trees: list[list[MappedTree]] = [[] for _ in histories.posterior.study.trees.names]
    for forest, numbers in histories.by_forest():
        for number in np.intersect1d(numbers, wanted).tolist():
            history = histories.maps[number]
            split, states, original = _split_at_changes(forest, history.states, history.changes)
            starts = np.r_[0, split.roots + 1]
            kept = np.split(original, forest.roots[:-1] + 1)
            for tree in np.flatnonzero(np.diff(starts) > 1).tolist():
                start, stop = starts[tree : tree + 2]
                mapped = MappedTree(number + 1, split.tree(tree), states[start:stop], kept[tree] - start)
                trees[tree].append(mapped)
    return trees


def _split_at_changes(forest: Forest, states: Ints, changes: np.ndarray) -> tuple[Forest, Ints, Ints]:
    """Insert a node for each change, the latest first, right after the node below its branch."""
    changes = changes[::-1]
    node, index = changes[:, 0].astype(np.int64), np.arange(len(forest))
    original = index + np.searchsorted(node, index)
    node_below, share = (
        np.insert(index, node + 1, node),
        np.insert(np.ones(len(forest)), node + 1, changes[:, 1]),
    )
    is_top = np.diff(node_below, append=-1) != 0
    above = np.where(forest.parent < 0, -1, original[forest.parent])[node_below]
    split = Forest(
        np.where(is_top, above, np.arange(len(node_below)) + 1).astype(np.int32),
        forest.time[node_below] * (share - np.where(is_top, 0, np.roll(share, -1))),
        forest.rate[node_below],
        np.insert(forest.language, node + 1, -1),
    )
    return split, np.insert(states, node + 1, changes[:, 2].astype(states.dtype)), original


def figtree_lines(maps: Sequence[MappedTree], labels: Sequence[str], states: Sequence[str]) -> Iterator[str]:
    """Yield a NEXUS file in which every node has the attribute ``state``, to colour its branch by."""
    labels = tip_labels(labels)
    notes = ['&state="' + re.sub("[\"']", "’", state) + '"' for state in states]
    texts = (
        (f"history_{number}", newick(tree, labels, comments=[notes[state] for state in codes.tolist()])[0])
        for number, tree, codes, _ in maps
    )
    tree = maps[0].tree
    return nexus(texts, sorted(labels[row] for row in tree.language[tree.tips]))


def simmap_lines(maps: Sequence[MappedTree], labels: Sequence[str], states: Sequence[str]) -> Iterator[str]:
    """Yield a line for each map in the format of SIMMAP 1.0, which lists a branch's states from the tip up.

    That format has no quotation marks, so the names must come from :func:`plain_names`.
    """
    for _, tree, codes, original in maps:
        pieces = [f"{states[code]},{time:.10g}" for code, time in zip(codes, tree.time, strict=True)]
        stops = np.r_[original[1:], len(tree)]
        branches = ["{" + ":".join(pieces[a:b]) + "}" for a, b in zip(original, stops, strict=True)]
        above = tree.parent[stops - 1]
        parent = np.where(above < 0, -1, np.searchsorted(original, above))
        unsplit = Forest(parent, tree.time[original], tree.rate[original], tree.language[original])
        yield newick(unsplit, labels, branches=branches)[0] + "\n"


def plain_names(names: Sequence[str], signs: str = "") -> list[str]:
    """Spell names in ASCII letters, digits, full stops, underscores and ``signs``, and keep them distinct."""
    unsafe, spelled = re.compile(f"[^A-Za-z0-9_.{re.escape(signs)}]+"), []
    taken = {name for name in names if not unsafe.search(name)}
    for name in names:
        bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        word = stem = unsafe.sub("_", bare)
        number = 1
        while word != name and word in taken:
            number += 1
            word = f"{stem}_{number}"
        taken.add(word)
        spelled.append(word)
    return spelled
