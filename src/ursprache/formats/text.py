"""Turning files into text, and tidying that text. Every reader starts here."""

import hashlib
import itertools
import lzma
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from ursprache.core.errors import UrspracheError

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
MAX_BYTES = 1 << 31
_PIECE = 1 << 20

# What reading raises for a file that is absent, cut short or damaged, packed or not.
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def tidy(cell: str) -> str:
    """Remove the differences that nobody sees: outer and repeated spaces, and how accents are encoded."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell).translate(_FULL_WIDTH))
    return " ".join(cell.split())


def encoding_of(content: bytes) -> str | None:
    """Return the codec of text in UTF-8, UTF-16 or Windows-1252, or None for bytes that are no text."""
    import chardet

    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]


def decode(content: bytes, name: str, declared: str | None = None) -> str:
    """Turn the bytes of the file called ``name`` into text, in the encoding that it declares if it has one."""
    try:
        return content.decode(declared or str(encoding_of(content)))
    # The encoding of a binary file is None, which is no codec.
    except (LookupError, UnicodeDecodeError):
        raise UrspracheError(f"{name} is not text that can be read. Save it as text in UTF-8.") from None


def read_text(path: Path) -> str:
    """Read a text file, which may be compressed with gzip, bzip2, xz or Zstandard. Line ends stay."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as file:
            # In pieces, since a single read would reserve the whole limit.
            pieces = iter(lambda: file.read(_PIECE), b"")
            content = b"".join(itertools.islice(pieces, MAX_BYTES // _PIECE + 1))
    # Each library that xopen may unpack with has errors of its own.
    except Exception as error:
        raise UrspracheError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(content) > MAX_BYTES:
        raise UrspracheError(f"{path.name} holds more than {MAX_BYTES:,} bytes, which is the limit.")
    return decode(content, path.name)


def digest(*paths: Path) -> str:
    """Return the SHA-256 of the files' contents, one after the other."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest()
