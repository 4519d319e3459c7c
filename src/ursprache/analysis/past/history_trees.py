"""Histories as trees for other programs: SIMMAP for phytools, and annotated NEXUS for FigTree."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.analysis.past.histories import Histories
from ursprache.core.arrays import Ints
from ursprache.core.forest import Forest
from ursprache.formats.trees.writer import newick, nexus


class MappedTree(NamedTuple):
    """One tree of one history, with a node of one child at each change.

    Attributes:
        number: Of the history, from 1.
        states: Of each node, and of the whole branch above it.
        original: The nodes that are no change.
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
    for forest, run in histories.by_forest():
        for number in np.intersect1d(run, wanted).tolist():
            split, states, original = _split(forest, *histories.maps[number][1:])
            starts = np.r_[0, split.roots + 1]
            kept = np.split(original, forest.roots[:-1] + 1)
            for tree in np.flatnonzero(np.diff(starts) > 1).tolist():
                start, stop = starts[tree : tree + 2]
                trees[tree].append(
                    MappedTree(number + 1, split.tree(tree), states[start:stop], kept[tree] - start)
                )
    return trees


def _split(forest: Forest, states: Ints, changes: np.ndarray) -> tuple[Forest, Ints, Ints]:
    """Put each branch's changes, the latest first, right after the node below it."""
    changes = changes[::-1]
    node, index = changes[:, 0].astype(np.int64), np.arange(len(forest))
    original = index + np.searchsorted(node, index)
    owner, share = np.insert(index, node + 1, node), np.insert(np.ones(len(forest)), node + 1, changes[:, 1])
    is_top = np.diff(owner, append=-1) != 0
    above = np.where(forest.parent < 0, -1, original[forest.parent])[owner]
    split = Forest(
        np.where(is_top, above, np.arange(len(owner)) + 1).astype(np.int32),
        forest.time[owner] * (share - np.where(is_top, 0, np.roll(share, -1))),
        forest.rate[owner],
        np.insert(forest.language, node + 1, -1),
    )
    return split, np.insert(states, node + 1, changes[:, 2].astype(states.dtype)), original


def figtree_lines(maps: Sequence[MappedTree], labels: Sequence[str], states: Sequence[str]) -> Iterator[str]:
    """Yield a NEXUS file in which every node has the attribute ``state``, to colour its branch by."""
    notes = ['&state="' + re.sub("[\"']", "’", state) + '"' for state in states]
    texts = (
        (f"history_{number}", newick(tree, labels, comments=[notes[state] for state in shown.tolist()])[0])
        for number, tree, shown, _ in maps
    )
    first = maps[0].tree
    return nexus(texts, sorted(labels[row] for row in first.language[first.tips]))


def simmap_lines(maps: Sequence[MappedTree], labels: Sequence[str], states: Sequence[str]) -> Iterator[str]:
    """Yield a line for each map in the format of SIMMAP 1.0, which lists a branch's states from the tip up.

    That format has no quotation marks, so the names must come from :func:`plain_names`.
    """
    for _, tree, shown, original in maps:
        pieces = [
            f"{states[s]},{time:.10g}" for s, time in zip(shown.tolist(), tree.time.tolist(), strict=True)
        ]
        stops = np.r_[original[1:], len(tree)]
        branches = ["{" + ":".join(pieces[a:b]) + "}" for a, b in zip(original, stops, strict=True)]
        above = tree.parent[stops - 1]
        parent = np.where(above < 0, -1, np.searchsorted(original, above))
        whole = Forest(parent, tree.time[original], tree.rate[original], tree.language[original])
        yield newick(whole, labels, branches=branches)[0] + "\n"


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
