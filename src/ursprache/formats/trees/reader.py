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
# The text of this many characters of trees is kept from counting them, to save a second pass over the file.
_KEPT_CHARACTERS = 1 << 24


@dataclass(eq=False)
class TreeSet:
    """Alternative trees of the same tips. ``Forest.language`` is a position in the sorted ``labels``.

    Attributes:
        labels: The tips.
        trees: With times as the file has them.
        titles: What to call each tree in a message.
        available: How many trees the file has for these tips.
    """

    labels: tuple[str, ...]
    trees: list[Forest] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    available: int = 1


class Entry(NamedTuple):
    """A tree that is not yet parsed: its statement, where its notation starts, and the TRANSLATE table."""

    statement: Statement
    start: int
    title: str
    translation: Mapping[str, str]


def read_trees(path: Path, count: int | None = None, burn_in: float = 0, thin: int = 1) -> list[TreeSet]:
    """Read a sample of trees as one set, or as one set for each family if several take turns in the file.

    Args:
        path: The file.
        count: The most trees to take from a sample, evenly spaced. By default all.
        burn_in: The number of trees to skip first, or below 1 their share.
        thin: Only every so-manyth of the rest is considered.
    """
    kept, size, total = [], 0, 0
    for entry in tree_entries(path):
        total, size = total + 1, size + len(entry.statement.text)
        if size < _KEPT_CHARACTERS:
            kept.append(entry)
    if not total:
        raise UrspracheError(f"{path.name} holds no tree in Newick or NEXUS format.")

    def entries() -> Iterator[Entry]:
        return iter(kept) if len(kept) == total else tree_entries(path)

    families, tips = _count_families(entries(), path.name)
    readers = [_Reader(path.name) for _ in range(families)]
    rounds, odd = divmod(total, len(readers))
    if odd:
        raise UrspracheError(f"{path.name} has trees of {len(readers)} families, but not as many of each.")
    skipped = int(burn_in * rounds if burn_in < 1 else burn_in) if rounds > 1 else 0
    if not (candidates := range(skipped, rounds, thin)):
        raise UrspracheError(f"--burn-in {burn_in:g} leaves none of the {rounds:,} trees in {path.name}.")
    count = min(count or rounds, len(candidates))
    if count * tips > MAX_SAMPLED_TIPS:
        raise UrspracheError(
            f"{count:,} trees of the {tips:,} tips in {path.name} take too much memory. "
            f"Give --num-trees {MAX_SAMPLED_TIPS // tips} or fewer."
        )
    chosen = {candidates[(2 * step + 1) * len(candidates) // (2 * count)] for step in range(count)}
    sets = {}
    for number, entry in enumerate(itertools.islice(entries(), (max(chosen) + 1) * len(readers))):
        turn, family = divmod(number, len(readers))
        if turn in chosen:
            sets[family] = readers[family].add(entry)
            sets[family].available = rounds
    return list(sets.values())


def _count_families(entries: Iterator[Entry], name: str) -> tuple[int, int]:
    """Count the trees at the start of a file that share no tip, and their tips."""
    seen: set[str] = set()
    count = 0
    for entry in entries:
        labels = _tips(entry, name)[2]
        if count and not seen.isdisjoint(labels):
            break
        seen.update(labels)
        count += 1
        if len(seen) > MAX_TIPS:
            raise UrspracheError(f"{name} has more than {MAX_TIPS:,} tips, which is the limit.")
    return count, len(seen)


def _tips(entry: Entry, name: str) -> tuple[Parsed, Bools, list[str]]:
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
        if keyword in ("tree", "utree") and (head := _TREE_HEAD.match(text, start)):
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


class _Reader:
    """Parses trees into one set."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.sample: TreeSet | None = None
        self.positions: dict[str, int] = {}

    def add(self, entry: Entry) -> TreeSet:
        """Add a tree to the set, and return the set."""
        parsed, is_tip, labels = _tips(entry, self.name)
        title = f"{self.name}, {entry.title}"
        if self.sample is None:
            _check_labels(labels, title)
            self.positions = {label: row for row, label in enumerate(sorted(labels, key=tidy))}
            self.sample = TreeSet(tuple(map(tidy, self.positions)))
        if len(labels) != len(self.positions) or self.positions.keys() != set(labels):
            _check_labels(labels, title)
            odd = listing(sorted(self.positions.keys() ^ set(labels)))
            raise UrspracheError(f"{title} differs in its tips from the trees before it: {odd}.")
        language = np.full(len(is_tip), -1, dtype=np.int32)
        language[is_tip] = list(map(self.positions.__getitem__, labels))
        parsed.length[-1] = 0
        ones = np.broadcast_to(1.0, len(language))
        self.sample.trees.append(Forest(parsed.parent, parsed.length, ones, language))
        self.sample.titles.append(title)
        return self.sample


def _check_labels(labels: list[str], title: str) -> None:
    tally = Counter(map(tidy, labels))
    if "" in tally:
        raise UrspracheError(f"{title} has a tip without a label. Is there a comma too many?")
    if repeated := sorted(label for label, count in tally.items() if count > 1):
        cure = "Do its lengths have decimal commas?" if repeated[0].isdigit() else "Rename them."
        raise UrspracheError(f"{title} has several tips with one label: {listing(repeated)}. {cure}")
