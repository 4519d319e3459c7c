"""Turning files into text, and tidying that text. Every reader starts here."""

import hashlib
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ursprache.core.errors import UrspracheError

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
MAX_BYTES = 1 << 31
_PIECE = 1 << 26


def tidy(cell: str) -> str:
    """Remove the differences that nobody sees: outer and repeated spaces, and how accents are encoded."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell).translate(_FULL_WIDTH))
    return " ".join(cell.split())


def encoding_of(content: bytes) -> str:
    """Return the codec of text in UTF-8, UTF-16 or Windows-1252. For other bytes it is ``None``, which is no codec."""
    import chardet

    return str(chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"])


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that may be compressed or be alone in a zip archive. Explain any failure to read or decode it."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as file:
            is_archive = file.read(4) == b"PK\x03\x04"
            file.seek(0)
            if not is_archive:
                yield file
                return
            archive = zipfile.ZipFile(file)
            members = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
            if len(members) != 1:
                raise UrspracheError(f"{path.name} holds {len(members)} files. Unpack it, and name one.")
            yield archive.open(members[0])
    except UrspracheError:
        raise
    except (LookupError, UnicodeError):
        raise UrspracheError(f"{path.name} is not text that can be read. Save it as text in UTF-8.") from None
    # Each of the libraries that xopen may choose has errors of its own.
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"it may be cut short or damaged ({error})"
        raise UrspracheError(f"Cannot read {path}: {cause}.") from None


def read_text(path: Path, declared_encoding: str | None = None) -> str:
    """Read a text file, packed or not. Line ends stay as they are."""
    with unpacked(path) as file:
        # In pieces, since a single read would reserve the whole limit.
        content = b"".join(itertools.islice(iter(lambda: file.read(_PIECE), b""), MAX_BYTES // _PIECE + 1))
        if len(content) > MAX_BYTES:
            raise UrspracheError(f"{path.name} holds more than {MAX_BYTES:,} bytes, which is the limit.")
        return content.decode(declared_encoding or encoding_of(content))


def digest(*paths: Path) -> str:
    """Return the SHA-256 of the files' contents, one after the other."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest()
