"""Parsing one tree in Newick's notation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import hot
from ursprache.core.limits import MAX_TIPS
from ursprache.formats.trees.statements import Statement

Bytes = NDArray[np.uint8]

OPEN, CLOSE, COMMA, COLON, END, COMMENT, UNCOMMENT, QUOTE, DOUBLE_QUOTE, SPACE = b"(),:;[]'\" "
_FAULTS = (
    "",
    "a bracket ( is never closed",
    "an unbalanced bracket ) or a comma outside all brackets",
    "a comment [ is never closed",
    "a quotation mark is never closed",
    "an unexpected sign: is a comma or a semicolon missing, or does a label need quotation marks?",
    f"the tree has more than {MAX_TIPS:,} tips, which is the limit",
)
_UNCLOSED, _UNOPENED, _OPEN_COMMENT, _OPEN_QUOTE, _UNEXPECTED, _TOO_LARGE = range(1, 7)


class Parsed(NamedTuple):
    """A tree with children before parents: each node's parent, branch length (NaN if none) and label."""

    parent: Ints
    length: Floats
    labels: list[str]


def parse_newick(statement: Statement, start: int, name: str) -> Parsed:
    """Parse the tree that begins at ``start`` in a statement of the file ``name``."""
    source = statement.text[start:].replace("\0", " ").encode()
    signs = np.frombuffer(bytearray(source + b";"), np.uint8)
    most = min(source.count(b",") + source.count(b"(") + 1, 4 * MAX_TIPS)
    parent, work = np.empty(most, np.int32), np.empty((3, most), np.int32)
    labels, lengths = np.empty((2, len(signs) + most), np.uint8)
    fault, position, nodes, label_end, length_end = _scan(signs, parent, work, labels, lengths)
    if fault:
        where = statement.place(start + len(source[:position].decode(errors="ignore")))
        raise UrspracheError(f"{name}, {where}: {_FAULTS[fault]}{'' if fault == _UNEXPECTED else '.'}")
    numbers = lengths[: length_end - 1].tobytes().split(b"\0")
    try:
        length = np.array([float(number or "nan") for number in numbers])
    except ValueError as error:
        number = str(error).rpartition(": b")[2][:40]
        raise UrspracheError(f"{name}, {statement.place(start)}: {number} is no branch length.") from None
    return Parsed(parent[:nodes].copy(), length, labels[: label_end - 1].tobytes().decode().split("\0"))


@hot
def _scan(
    text: Bytes, parent: Ints, work: Ints, labels: Bytes, lengths: Bytes
) -> tuple[int, int, int, int, int]:
    """Fill ``parent``, and write each node's label and length as text that ends in a zero byte.

    ``text`` ends in a semicolon. The rows of ``work`` are stacks: the finished nodes that wait for their
    parent, how many of them were waiting at each open bracket, and where that bracket stands.

    ``kept`` is where the current label ends, without the spaces after it.

    Returns:
        The fault and its position, then the number of nodes and of bytes in ``labels`` and ``lengths``.
    """
    last = len(text) - 1
    at = nodes = waiting = depth = label_end = length_end = label_start = kept = 0
    in_length = has_children = is_quoted = False
    while True:
        sign = text[at]
        if nodes + depth >= len(parent):
            return _TOO_LARGE, at, 0, 0, 0
        if sign == COMMENT:
            opened, level = at, 1
            while level and at < last:
                at += 1
                level += (text[at] == COMMENT) - (text[at] == UNCOMMENT)
            if level:
                return _OPEN_COMMENT, opened, 0, 0, 0
        elif sign == OPEN:
            if has_children or in_length or is_quoted or label_end > label_start:
                return _UNEXPECTED, at, 0, 0, 0
            work[1, depth], work[2, depth] = waiting, at
            depth += 1
        elif sign in (COMMA, CLOSE, END):
            label_end = label_start = kept = kept + 1
            labels[label_end - 1] = lengths[length_end] = 0
            length_end += 1
            parent[nodes], work[0, waiting] = -1, nodes
            nodes, waiting = nodes + 1, waiting + 1
            if sign == END:
                return (_UNCLOSED, work[2, depth - 1], 0, 0, 0) if depth else (0, 0, nodes, kept, length_end)
            if depth == 0:
                return _UNOPENED, at, 0, 0, 0
            in_length, has_children, is_quoted = False, sign == CLOSE, False
            if has_children:
                depth -= 1
                while waiting > work[1, depth]:
                    waiting -= 1
                    parent[work[0, waiting]] = nodes
        elif sign == COLON and not in_length:
            in_length = True
        elif in_length:
            if sign > SPACE or (length_end and lengths[length_end - 1]):
                lengths[length_end] = sign
                length_end += 1
        elif sign <= SPACE:
            if label_end > label_start:
                labels[label_end] = SPACE
                label_end += 1
        elif is_quoted or sign == UNCOMMENT:
            return _UNEXPECTED, at, 0, 0, 0
        elif sign in (QUOTE, DOUBLE_QUOTE) and label_end == label_start:
            opened, is_quoted = at, True
            at += 1
            while at < last and (text[at] != sign or text[at + 1] == sign):
                labels[label_end] = text[at]
                label_end = kept = label_end + 1
                at += 1 + (text[at] == sign)
            if at >= last:
                return _OPEN_QUOTE, opened, 0, 0, 0
        else:
            labels[label_end] = sign
            label_end = kept = label_end + 1
        at += 1
