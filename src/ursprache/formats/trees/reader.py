"""Reading trees from Newick and NEXUS files, without holding more than the trees that are used."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.limits import MAX_SAMPLED_TIPS, MAX_TIPS
from ursprache.core.words import listing
from ursprache.formats.text import tidy
from ursprache.formats.trees.newick import Parsed, parse_newick
from ursprache.formats.trees.statements import COMMENT, Statement, read_statements, unquote, words

FORMATS = {
    **dict.fromkeys((".nwk", ".newick", ".tre", ".tree"), "newick"),
    **dict.fromkeys((".nex", ".nexus", ".trees"), "nexus"),
}

_TREE_HEAD = re.compile(rf"(?:[^=\['(]++|{COMMENT}|'[^']*+'|[('])*+=")
_NEXUS = re.compile(r"\s*#nexus", re.IGNORECASE)
_UNROOTED = re.compile(r"^\s*utree|\[&U\]", re.IGNORECASE)
_CLOCK_RATE = re.compile(r"\[&clockrate=(\d*\.?\d+(?:e[-+]?\d+)?)\]", re.IGNORECASE)
_BEFORE_TREE = re.compile(rf"(?:\s++|{COMMENT})*+")
# What BEAST and MrBayes call the random tree with which a chain starts.
_FIRST_OF_CHAIN = re.compile(r"\((STATE_0|(gen|rep)\.[01])\)$")
_SUPPORT = re.compile(r"[-+\d./eE]*")
# The text of this many characters of trees is kept from counting them, to save a second pass over the file.
_KEPT_CHARACTERS = 1 << 24


@dataclass(eq=False)
class TreeSet:
    """Alternative trees of the same tips. ``Forest.language`` is a position in the sorted ``labels``.

    Attributes:
        labels: The tips.
        available: How many trees the file has for these tips.
        trees: With times as the file has them, but divided by any clock rate.
        titles: What to call each tree in a message.
        labelled: For each tree, the node that has each inner label. Numbers are support, and no labels.
        is_unrooted: Whether the file says so.
        starts_chain: Whether the file starts with the first tree of a chain, and none were skipped.
        notes: What was mended or left out.
    """

    labels: tuple[str, ...]
    available: int
    trees: list[Forest] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    labelled: list[dict[str, int]] = field(default_factory=list)
    is_unrooted: bool = False
    starts_chain: bool = False
    notes: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A tree that is not yet parsed: its statement, where its notation starts, and the TRANSLATE table."""

    statement: Statement
    start: int
    title: str
    translation: Mapping[str, str]
    is_cut_off: bool = False

    @property
    def head(self) -> str:
        """The text before the tree's first bracket, with the comments that are about the whole tree."""
        comments = _BEFORE_TREE.match(self.statement.text, self.start)
        return self.statement.text[: comments.end() if comments else self.start]


def read_trees(path: Path, count: int | None = None, burn_in: float = 0, thin: int = 1) -> list[TreeSet]:
    """Read a sample of trees as one set, or as one set for each family if several take turns in the file.

    Args:
        path: The file.
        count: The most trees to take from a sample, evenly spaced. By default all.
        burn_in: The number of trees to skip first, or below 1 their share.
        thin: Only every so-manyth of the rest is considered.
    """
    kept: list[Entry] = []
    size, total, is_cut_off = 0, 0, False
    for entry in tree_entries(path):
        if is_cut_off := entry.is_cut_off:
            break
        total, size = total + 1, size + len(entry.statement.text)
        if size < _KEPT_CHARACTERS or not kept:
            kept.append(entry)
    if not total:
        raise UrspracheError(f"{path.name} holds no tree in Newick or NEXUS format.")

    def entries() -> Iterator[Entry]:
        return iter(kept) if len(kept) == total else itertools.islice(tree_entries(path), total)

    families = _families(entries(), path.name)
    rounds, left_over = divmod(total, len(families))
    if left_over and not is_cut_off:
        raise UrspracheError(f"{path.name} has trees of {len(families)} families, but not as many of each.")
    skipped = int(burn_in * rounds if burn_in < 1 else burn_in) if rounds > 1 else 0
    if not (candidates := range(skipped, rounds, thin)):
        raise UrspracheError(f"--burn-in {burn_in:g} leaves none of the {rounds:,} trees in {path.name}.")
    count, tips = min(count or rounds, len(candidates)), sum(map(len, families))
    if count * tips > MAX_SAMPLED_TIPS:
        raise UrspracheError(
            f"{count:,} trees of the {tips:,} tips in {path.name} take too much memory. "
            f"Give --num-trees {MAX_SAMPLED_TIPS // tips} or fewer."
        )
    chosen = {candidates[(2 * step + 1) * len(candidates) // (2 * count)] for step in range(count)}
    sets = [TreeSet(tuple(map(tidy, positions)), rounds) for positions in families]
    for number, entry in enumerate(itertools.islice(entries(), (max(chosen) + 1) * len(families))):
        turn, family = divmod(number, len(families))
        if turn in chosen:
            _add_tree(sets[family], families[family], entry, path.name)
    sets[0].starts_chain = not burn_in and _FIRST_OF_CHAIN.search(kept[0].title) is not None
    if is_cut_off:
        sets[0].notes += (f"The last tree of {path.name} is cut off, and was left out.",)
    if _CLOCK_RATE.search(kept[0].head):
        sets[0].notes += (f"Divided the lengths of each tree of {path.name} by its clock rate.",)
    return sets


def _families(entries: Iterator[Entry], name: str) -> list[dict[str, int]]:
    """Number the sorted tips of each of the trees at the start of a file that share no tip."""
    seen: set[str] = set()
    families = []
    for entry in entries:
        labels = _parse(entry, name)[2]
        if not seen.isdisjoint(labels):
            break
        seen.update(labels)
        if len(seen) > MAX_TIPS:
            raise UrspracheError(f"{name} has more than {MAX_TIPS:,} tips, which is the limit.")
        _check_labels(labels, f"{name}, {entry.title}")
        families.append({label: row for row, label in enumerate(sorted(labels, key=tidy))})
    return families


def _parse(entry: Entry, name: str) -> tuple[Parsed, Bools, list[str]]:
    """Parse a tree, and return it with which nodes are tips and their translated labels."""
    parsed = parse_newick(entry.statement, entry.start, name)
    is_tip = np.ones(len(parsed.parent), dtype=bool)
    is_tip[parsed.parent[:-1]] = False
    labels = list(itertools.compress(parsed.labels, is_tip.tolist()))
    if entry.translation:
        labels = list(map(entry.translation.get, labels, labels))
    return parsed, is_tip, labels


def tree_entries(path: Path) -> Iterator[Entry]:
    """Yield the trees of a file."""
    is_nexus, number = False, 0
    translation: dict[str, str] = {}
    taxa: dict[str, str] = {}
    for statement in read_statements(path):
        keyword, start = statement.opening
        text = statement.text
        is_nexus = is_nexus or keyword == "begin" or _NEXUS.match(text) is not None
        if number and _is_cut_off(text, is_nexus) and keyword not in ("end", "endblock"):
            yield Entry(statement, 0, f"tree {number + 1}", {}, is_cut_off=True)
        elif keyword in ("tree", "utree") and (head := _TREE_HEAD.match(text, start)):
            number += 1
            name = unquote(
                " ".join(word for word in words(head[0][start - head.start() :]) if word not in "*=")
            )
            yield Entry(statement, head.end(), f"tree {number} ({name})", translation or taxa)
        elif not is_nexus and text[start - len(keyword) :].strip("; \t\n\x1a"):
            if "(" not in text:
                raise UrspracheError(
                    f"{path.name}, {statement.place(start)}: this is no Newick or NEXUS tree."
                )
            number += 1
            yield Entry(statement, 0, f"tree {number}", {})
        elif keyword == "translate":
            translation = _translation(statement, start, path.name)
        elif keyword == "taxlabels":
            labels = [unquote(word) for word in words(text[start:]) if word != ";"]
            # Without a table, a tree may give each taxon by its number.
            taxa = {str(i): label for i, label in enumerate(labels, 1)} | {label: label for label in labels}
        elif keyword == "begin":
            translation = {}
        elif is_nexus and not text.endswith(";") and words(text) and keyword not in ("end", "endblock", ""):
            raise UrspracheError(
                f"{path.name}, {statement.place(start)}: a quotation or comment is not closed."
            )


def _is_cut_off(text: str, is_nexus: bool) -> bool:
    """Tell whether a file ends in the middle of this statement, as it does while its program still runs."""
    if ";" in text:
        return False
    if "(" not in text:
        return is_nexus and bool(words(text))
    return text.count("(") > text.count(")") or text.count("[") > text.count("]")


def _translation(statement: Statement, start: int, name: str) -> dict[str, str]:
    table = {}
    for is_sign, group in itertools.groupby(words(statement.text[start:]), lambda word: word in ",;"):
        if not is_sign:
            key, *label = map(unquote, group)
            if not label or key in table:
                where = statement.place(start)
                raise UrspracheError(f"{name}, {where}: TRANSLATE must give one label for {key!r}.")
            table[key] = " ".join(label)
    return table


def _add_tree(sample: TreeSet, positions: Mapping[str, int], entry: Entry, name: str) -> None:
    """Parse a tree into the set whose tips have the given ``positions``."""
    parsed, is_tip, labels = _parse(entry, name)
    title = f"{name}, {entry.title}"
    if len(labels) != len(positions) or positions.keys() != set(labels):
        _check_labels(labels, title)
        odd = listing(sorted(positions.keys() ^ set(labels)))
        raise UrspracheError(f"{title} differs in its tips from the trees before it: {odd}.")
    language = np.full(len(is_tip), -1, dtype=np.int32)
    language[is_tip] = list(map(positions.__getitem__, labels))
    parsed.length[-1] = 0
    # MrBayes writes dated trees in substitutions, beside the substitutions per unit of time.
    if (clock_rate := _CLOCK_RATE.search(entry.head)) and float(clock_rate[1]):
        parsed.length[:] /= float(clock_rate[1])
    has_labels = not sample.labelled or sample.labelled[-1]
    sample.labelled.append(_labelled_nodes(parsed.labels, ~is_tip) if has_labels else {})
    sample.trees.append(Forest(parsed.parent, parsed.length, np.broadcast_to(1.0, len(language)), language))
    sample.titles.append(title)
    sample.is_unrooted |= _UNROOTED.search(entry.head) is not None


def _labelled_nodes(labels: list[str], is_inner: Bools) -> dict[str, int]:
    """Find the inner nodes that have a label of their own."""
    tally = Counter(labels)
    nodes = (node for node in np.flatnonzero(is_inner).tolist() if tally[labels[node]] == 1)
    return {tidy(labels[node]): node for node in nodes if not _SUPPORT.fullmatch(labels[node])}


def _check_labels(labels: list[str], title: str) -> None:
    tally = Counter(map(tidy, labels))
    if "" in tally:
        raise UrspracheError(f"{title} has a tip without a label. Is there a comma too many?")
    if repeated := sorted(label for label, count in tally.items() if count > 1):
        cure = "Do its lengths have decimal commas?" if repeated[0].isdigit() else "Rename them."
        raise UrspracheError(f"{title} has several tips with one label: {listing(repeated)}. {cure}")
