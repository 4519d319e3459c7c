"""Character matrices in NEXUS files."""

import io
import itertools
import re
from collections.abc import Mapping, Sequence

from ursprache.core.errors import UrspracheError
from ursprache.formats.tables.grids import Grid
from ursprache.formats.text import tidy
from ursprache.formats.trees.statements import split_statements, unquote, words

_BRACKETS = {"(": ")", "{": "}"}


def grid_from_nexus(text: str, name: str) -> Grid:
    """Read the first matrix. Characters and states have their labels, or else their numbers and symbols."""
    settings: dict[str, str] = {}
    titles: dict[int, str] = {}
    states: dict[int, list[str]] = {}
    for statement in split_statements(io.StringIO(text, newline=None), name):
        keyword, start = statement.opening
        body = statement.text[start:].removesuffix(";")
        if keyword in ("dimensions", "format"):
            settings |= _settings(words(body))
        elif keyword == "charlabels":
            titles |= dict(enumerate(map(unquote, words(body)), 1))
        elif keyword in ("charstatelabels", "statelabels"):
            _read_labels(words(body), titles if keyword == "charstatelabels" else None, states)
        elif keyword == "matrix":
            return _grid(_rows(body, settings, name), settings, titles, states)
    raise UrspracheError(f"{name} has no MATRIX of characters. If it holds trees, give it to --trees.")


def _settings(parts: Sequence[str]) -> dict[str, str]:
    """Read ``KEY=VALUE`` pairs. A key that stands alone is on."""
    padded = ["", *parts, "", ""]
    return {
        key.lower(): unquote(padded[i + 3]) if padded[i + 2] == "=" else "yes"
        for i, key in enumerate(parts)
        if "=" not in (key, padded[i])
    }


def _read_labels(parts: Sequence[str], titles: dict[int, str] | None, states: dict[int, list[str]]) -> None:
    """Read entries such as ``1 order / SOV SVO``, or without ``titles`` such as ``1 SOV SVO``."""
    pieces = (piece for part in parts for piece in ([part] if part[0] in "'\"" else re.split("(/)", part)))
    for _, group in itertools.groupby(filter(None, pieces), ",".__eq__):
        number, *rest = group
        if number.isdecimal() and len(number) < 10:
            if titles is not None and rest:
                titles |= {} if rest[0] == "/" else {int(number): unquote(rest[0])}
                rest = rest[rest.index("/") + 1 :] if "/" in rest else []
            states[int(number)] = list(map(unquote, rest))


def _rows(body: str, settings: Mapping[str, str], name: str) -> dict[str, list[list[str]]]:
    """Return each taxon's symbols for each character. Rows may be wrapped or interleaved."""
    width = settings.get("nchar", "")
    if not (width.isdecimal() and len(width) < 10):
        raise UrspracheError(f"{name} does not say how many characters it has, as in DIMENSIONS NCHAR=3.")
    if "transpose" in settings or settings.get("datatype", "").lower() == "continuous":
        raise UrspracheError(
            f"{name} is transposed or continuous. Give a row of discrete states per language."
        )
    is_interleaved = settings.get("interleave", "no").lower() != "no"
    rows: dict[str, list[list[str]]] = {}
    row: list[list[str]] | None = None
    closer = ""
    for word in words(re.sub(r"\n", " ;\n", body) if is_interleaved else body):
        if word == ";":
            row = None
        elif row is None or (len(row) >= int(width) and not closer and not is_interleaved):
            row = rows.setdefault(tidy(unquote(word)), [])
        elif word in _BRACKETS or word == closer:
            closer = _BRACKETS.get(word, "")
            row += [[]] if closer else []
        elif word != ",":
            symbols = [unquote(word)] if "tokens" in settings else list(word)
            if closer:
                row[-1] += symbols
            else:
                row += ([symbol] for symbol in symbols)
    for label, row in rows.items():
        if len(row) != int(width):
            raise UrspracheError(
                f"{name}: {label[:80]!r} has {len(row):,} characters, and NCHAR says {width}. "
                "A label with a space needs quotation marks."
            )
    return rows


def _grid(
    rows: Mapping[str, list[list[str]]],
    settings: Mapping[str, str],
    titles: Mapping[int, str],
    states: Mapping[int, list[str]],
) -> Grid:
    symbols = "".join(settings.get("symbols", "0123456789").split())
    blanks = {settings.get("missing", "?"), settings.get("gap", "?"), "?"}
    first = next(iter(rows.values()), [])
    names = [dict(zip(symbols, states.get(i + 1, ()), strict=False)) for i in range(len(first))]

    def cell(given: list[str], position: int) -> str:
        given = first[position] if given == [settings.get("matchchar")] else given
        if not blanks.isdisjoint(given):
            return ""
        return "|".join(tidy(names[position].get(symbol, symbol)) for symbol in given)

    header = ["language", *(tidy(titles.get(i + 1, str(i + 1))) for i in range(len(first)))]
    cells = ([label, *map(cell, row, itertools.count())] for label, row in rows.items())
    return Grid(header, list(enumerate(cells, 1)))
