"""The statements and words of NEXUS and Newick files."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from ursprache.core.errors import UrspracheError
from ursprache.formats.text import encoding_of, unpacked

# The start of a file shows its encoding, since the first tree or the table before it has every label.
_START_BYTES = 1 << 22
MAX_STATEMENT = 1 << 28
COMMENT = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
_QUOTED = r"""'(?:[^']++|'')*+'|"(?:[^"]++|"")*+\""""
# A quotation mark opens a quotation only at the start of a word: Ge'ez is one plain word.
_STATEMENT = re.compile(rf"""(?:[^;\['"]++|{COMMENT}|(?<=[^\s(),=;\]])['"]|{_QUOTED})*+;""")
_WORD = re.compile(rf"{COMMENT}|({_QUOTED}|[,=;(){{}}]|[^\s,=;(){{}}\[]+)")
_KEYWORD = re.compile(rf"(?:\s++|#(?i:nexus)|{COMMENT})*+([A-Za-z]*+)")


class Statement(NamedTuple):
    """Text up to a semicolon, and the line on which it starts."""

    text: str
    line: int

    @property
    def opening(self) -> tuple[str, int]:
        """The first word in lower case, empty if a sign comes first, and the position after it."""
        match = _KEYWORD.match(self.text)
        assert match is not None
        return match[1].lower(), match.end()

    def place(self, position: int) -> str:
        """Describe a position in the text."""
        before = self.text[:position]
        line = self.line + before.count("\n")
        return f"line {line}, column {position - before.rfind(chr(10))}"


def split_statements(file: IO[str], name: str) -> Iterator[Statement]:
    """Yield one statement after the other. The last may lack its semicolon."""
    text, line = "", 1
    while more := file.read(max(1 << 20, len(text))):
        text, start = text + more, 0
        while match := _STATEMENT.match(text, start):
            yield Statement(match[0], line)
            line, start = line + match[0].count("\n"), match.end()
        text = text[start:]
        if len(text) > MAX_STATEMENT:
            raise UrspracheError(f"{name}, line {line}: no semicolon in {MAX_STATEMENT:,} characters.")
    if text.strip():
        yield Statement(text, line)


def read_statements(path: Path) -> Iterator[Statement]:
    """Stream the statements of a file, which may be compressed or be the only file in a zip archive."""
    with unpacked(path) as file:
        encoding = encoding_of(file.read(_START_BYTES))
    with unpacked(path) as file:
        yield from split_statements(io.TextIOWrapper(file, encoding), path.name)


def words(text: str) -> list[str]:
    """Split text into words and signs, without comments. Quoted words keep their marks."""
    return [word for word in _WORD.findall(text) if word]


def unquote(word: str) -> str:
    """Remove a word's quotation marks."""
    mark = word[:1]
    is_quoted = len(word) > 1 and mark in "'\"" and word[-1] == mark
    return word[1:-1].replace(mark * 2, mark) if is_quoted else word
