"""Small things that every reader does with text and files."""

import hashlib
import lzma
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from ursprache.core.errors import UrspracheError

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# What reading raises for a file that is absent, cut short or damaged, packed or not.
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def tidy(cell: str) -> str:
    """Remove the differences that nobody sees: outer and repeated spaces, and how accents are encoded."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell).translate(_FULL_WIDTH))
    return " ".join(cell.split())


def read_text(path: Path) -> str:
    """Read a file in any of the encodings that spreadsheets save."""
    from charset_normalizer import from_bytes

    readings = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=9, language_threshold=9)
    # Names of languages look like noise to the library's own ranking, which then garbles sound UTF-8.
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise UrspracheError(f"{path.name} is not text that can be read. Save it as CSV UTF-8 or as xlsx.")
    return text


def digest(*paths: Path) -> str:
    """Return the SHA-256 of the files' contents, one after the other."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: total)
    return total.hexdigest()
