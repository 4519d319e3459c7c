"""Writing trees as Newick and NEXUS."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ursprache.core.forest import Forest

_PLAIN = re.compile(r"""[^\s\0-\x1f()\[\]{},:;=<>'"\\]+""")
_REMARK = re.compile(r" [(\[]([^()\[\]]*)[)\]]")


def tip_labels(labels: Sequence[str]) -> list[str]:
    """Spell names as distinct words that need no quotation marks, which R's ape cannot read.

    ``Old English`` becomes ``Old_English``, ``Greek (Modern)`` becomes ``Greek_Modern``, and an apostrophe
    becomes a curly one. A label with other signs of Newick's notation stays as it is.
    """
    spelled, taken = [], set(labels)
    for label in labels:
        word = re.sub(r",? ", "_", _REMARK.sub(r" \1", label)).replace("'", "’")
        if not _PLAIN.fullmatch(word):
            word = label
        while word != label and word in taken:
            word += "_"
        taken.add(word)
        spelled.append(word)
    return spelled


def quote(label: str) -> str:
    """Put a label in quotation marks if it would not be read as one word."""
    return label if _PLAIN.fullmatch(label) else "'" + label.replace("'", "''") + "'"


def newick(
    forest: Forest,
    labels: Sequence[str],
    *,
    comments: Sequence[str] | None = None,
    branches: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> list[str]:
    """Return the Newick text of each tree of a forest, with times as lengths.

    Args:
        forest: The trees.
        labels: The label of each language.
        comments: For each node, text to put in square brackets before its length, such as ``&rate=0.9`` for
            FigTree, or nothing. Square brackets in it become round ones.
        branches: For each node, text to put after the colon in place of its length, such as a state map.
        names: The label of each root that is no tip.
    """
    parent, language = forest.parent.tolist(), forest.language.tolist()
    children: list[list[int]] = [[] for _ in parent]
    for node, above in enumerate(parent):
        if above >= 0:
            children[above].append(node)
    parts = [quote(labels[row]) if row >= 0 else ")" for row in language]
    for root, name in zip(forest.roots.tolist(), names or (), strict=False):
        parts[root] += quote(name) if children[root] else ""
    for node, comment in enumerate(comments or ()):
        parts[node] += f"[{comment.replace('[', '(').replace(']', ')')}]" if comment else ""
    lengths = branches or [f"{time:.10g}" for time in forest.time.tolist()]
    parts = [
        part if above < 0 else f"{part}:{length}"
        for part, above, length in zip(parts, parent, lengths, strict=True)
    ]
    return ["".join(_pieces(root, children, parts)) for root in forest.roots.tolist()]


def nexus(trees: Iterable[tuple[str, str]], labels: Sequence[str], remark: str = "") -> Iterator[str]:
    """Yield the lines of a NEXUS file that holds the given names and Newick texts, over the given tips."""
    yield "#NEXUS\n"
    if remark:
        yield f"[{remark}]\n"
    yield f"BEGIN TAXA;\n  DIMENSIONS NTAX={len(labels)};\n  TAXLABELS\n"
    yield from (f"    {quote(label)}\n" for label in labels)
    yield "  ;\nEND;\nBEGIN TREES;\n"
    yield from (f"  TREE {quote(name)} = [&R] {text}\n" for name, text in trees)
    yield "END;\n"


def _pieces(root: int, children: Sequence[Sequence[int]], parts: Sequence[str]) -> Iterator[str]:
    """Walk a tree without recursion. An isolate stands in brackets, on a branch of no length."""
    stack: list[int | str] = [";", root] if children[root] else [":0);", root, "("]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
            continue
        stack.append(parts[item])
        for child in reversed(children[item]):
            stack += (child, ",")
        if children[item]:
            stack[-1] = "("
