"""Comparing names, and putting names and numbers into sentences."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_NOT_A_LETTER = re.compile(r"[\W_ʰ-˿]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def fold(name: str) -> str:
    """Reduce a name to its letters and digits, without case or accents."""
    if name.isascii():
        # The same result, several times faster: all of Glottolog's names are folded in every run.
        return name.encode().translate(None, _ASCII_SIGNS).lower().decode() or name
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", name).casefold()) or name


def listing(names: Iterable[str], most: int = 5) -> str:
    """Join the first few names, and say how many more there are."""
    names = list(names)
    shown = ", ".join(name if len(name) <= 80 else f"{name[:80]}…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, singular: str, plural: str = "") -> str:
    """Put a number before the right form of a noun."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def split_names(texts: Iterable[str], known: Collection[str]) -> list[str]:
    """Split each text at its commas, unless the whole folds to one of the ``known`` names."""
    parts = (part for text in texts for part in ([text] if fold(text) in known else text.split(",")))
    return [part.strip() for part in parts if part.strip()]
