"""Character matrices in NEXUS files, as Maddison, Swofford and Maddison (1997) define them."""

import io
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ursprache.core.errors import UrspracheError
from ursprache.formats.tables.grids import Grid
from ursprache.formats.text import tidy
from ursprache.formats.trees.statements import split_statements, unquote, words

_BRACKETS = {"(": ")", "{": "}"}
_RANGE = re.compile(r"(\w)~(\w)")
_EQUATE = re.compile(r"(\S)\s*=\s*(?:[({]([^)}]*)[)}]|(\S))")
_NUCLEOTIDES = "R={AG} Y={CT} M={AC} K={GT} S={CG} W={AT} H={ACT} B={CGT} V={ACG} D={AGT} N=? X=? U=T"
_EQUATES = dict.fromkeys(("dna", "rna", "nucleotide"), _NUCLEOTIDES) | {"protein": "B={DN} Z={EQ} X=?"}

# The symbols of one language for one character: several if it is uncertain or polymorphic.
Entry = list[str]


@dataclass
class _Declarations:
    """What the commands before a MATRIX say. Characters are numbered from 1."""

    settings: dict[str, str] = field(default_factory=dict)
    taxa: list[str] = field(default_factory=list)
    titles: dict[int, str] = field(default_factory=dict)
    states: dict[int, list[str]] = field(default_factory=dict)

    def is_on(self, setting: str) -> bool:
        return self.settings.get(setting, "no").lower() != "no"


def grid_from_nexus(text: str, name: str) -> Grid:
    """Read the first matrix. Characters and states have their labels, or else their numbers and symbols."""
    declared, grid = _Declarations(), None
    for statement in split_statements(io.StringIO(text, newline=None), name):
        keyword, start = statement.opening
        body = statement.text[start:].removesuffix(";")
        if keyword in ("dimensions", "format"):
            declared.settings |= _settings(words(body))
        elif keyword == "taxlabels":
            declared.taxa = list(map(unquote, words(body)))
        elif keyword == "charlabels":
            declared.titles |= dict(enumerate(map(unquote, words(body)), 1))
        elif keyword in ("charstatelabels", "statelabels"):
            _read_labels(words(body), declared, has_titles=keyword == "charstatelabels")
        elif keyword == "matrix":
            if grid:
                return grid._replace(notes=(f"{name} has several matrices, and only the first was read.",))
            grid = _grid(_matrix(body, declared, name), declared)
    if grid is None:
        raise UrspracheError(f"{name} has no MATRIX of characters. If it holds trees, give it to --trees.")
    return grid


def _settings(parts: Sequence[str]) -> dict[str, str]:
    """Read ``KEY=VALUE`` pairs. A key that stands alone is on."""
    padded = ["", *parts, "", ""]
    return {
        key.lower(): unquote(padded[i + 3]) if padded[i + 2] == "=" else "yes"
        for i, key in enumerate(parts)
        if "=" not in (key, padded[i])
    }


def _read_labels(parts: Sequence[str], declared: _Declarations, *, has_titles: bool) -> None:
    """Read entries such as ``1 order / SOV SVO``, or without titles such as ``1 SOV SVO``."""
    pieces = (piece for part in parts for piece in ([part] if part[0] in "'\"" else re.split("(/)", part)))
    for _, group in itertools.groupby(filter(None, pieces), ",".__eq__):
        number, *rest = group
        if number.isdecimal() and len(number) < 10:
            if has_titles and rest:
                if rest[0] != "/":
                    declared.titles[int(number)] = unquote(rest[0])
                rest = rest[rest.index("/") + 1 :] if "/" in rest else []
            declared.states[int(number)] = list(map(unquote, rest))


def _matrix(body: str, declared: _Declarations, name: str) -> dict[str, list[Entry]]:
    """Return each taxon's entries. Rows may be wrapped, interleaved, unlabelled, or one for each character."""
    settings, is_transposed = declared.settings, declared.is_on("transpose")
    for setting, value in (
        ("datatype", "continuous"),
        ("statesformat", "count"),
        ("statesformat", "frequency"),
    ):
        if settings.get(setting, "").lower() == value:
            raise UrspracheError(f"{name} has {setting.upper()}={value.upper()}. Give discrete states.")
    dimension = "ntax" if is_transposed else "nchar"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", settings.get(dimension, "")):
        raise UrspracheError(f"{name} does not give its size, as in DIMENSIONS {dimension.upper()}=3.")
    width, labels = int(settings[dimension]), None
    has_labels = not declared.is_on("nolabels") and settings.get("labels", "").lower() != "no"
    if not has_labels:
        characters = range(1, int(settings["nchar"]) + 1) if settings.get("nchar", "").isdecimal() else ()
        labels = list(map(str, characters[: len(body)])) if is_transposed else declared.taxa
    if (is_transposed and len(declared.taxa) != width) or labels == []:
        raise UrspracheError(f"{name} has no languages beside its rows, so it needs NCHAR and all TAXLABELS.")
    rows = _rows(body, width, labels, declared)
    for label, row in rows.items():
        if len(row) != width:
            raise UrspracheError(
                f"{name}: {label[:80]!r} has {len(row):,} entries, and {dimension.upper()} says {width}. "
                "A label with a space needs quotation marks."
            )
    if not is_transposed:
        return rows
    declared.titles = dict(enumerate(rows, 1)) | declared.titles
    return {taxon: [row[index] for row in rows.values()] for index, taxon in enumerate(declared.taxa)}


def _rows(body: str, width: int, labels: list[str] | None, declared: _Declarations) -> dict[str, list[Entry]]:
    """Split the matrix into rows. They start with their label, unless the ``labels`` are given."""
    is_interleaved, has_tokens = declared.is_on("interleave"), declared.is_on("tokens")
    next_labels = itertools.cycle(labels or ())
    rows: dict[str, list[Entry]] = {}
    row: list[Entry] | None = None
    closer = ""
    # In an interleaved matrix the end of a line ends a row.
    for word in words(body.replace("\n", " ;\n") if is_interleaved else body):
        if word == ";":
            row = None
            continue
        if row is None or (len(row) >= width and not closer and not is_interleaved):
            row = rows.setdefault(tidy(next(next_labels) if labels else unquote(word)), [])
            if not labels:
                continue
        if word in _BRACKETS:
            closer = _BRACKETS[word]
            row.append([])
        elif word == closer:
            closer = ""
        elif word != ",":
            symbols = [unquote(word)] if has_tokens else list(_expanded(word))
            if closer:
                row[-1] += symbols
            else:
                row += ([symbol] for symbol in symbols)
    return rows


def _expanded(symbols: str) -> str:
    """Write a list of symbols out: ``0~2 A`` is ``012A``."""
    packed = "".join(symbols.replace(",", "").split())
    return _RANGE.sub(lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), packed)


def _grid(rows: dict[str, list[Entry]], declared: _Declarations) -> Grid:
    """Put the labels of states in place of their symbols, and ``?`` where there is no value."""
    settings = declared.settings
    same = str if declared.is_on("respectcase") else str.upper
    symbols = _expanded(settings.get("symbols", "0~9"))
    blanks = {same(settings.get("missing", "?")), same(settings.get("gap", "-")), "?"} - set(same(symbols))
    equations = _EQUATES.get(settings.get("datatype", "").lower(), "") + settings.get("equate", "")
    equates = {symbol: _expanded(several or single) for symbol, several, single in _EQUATE.findall(equations)}
    first_row = next(iter(rows.values()), [])
    columns = []
    for index, first_entry in enumerate(first_row):
        # An underscore holds the place of a state without a label.
        labelled = zip(symbols, declared.states.get(index + 1, ()), strict=False)
        label_of = {same(symbol): tidy(label) for symbol, label in labelled if label != "_"}
        cell_of = {}
        for entry in {tuple(row[index]) for row in rows.values()}:
            given = first_entry if entry == (settings.get("matchchar"),) else entry
            meant = [part for symbol in given for part in equates.get(symbol, [symbol])]
            is_blank = not blanks.isdisjoint(map(same, meant))
            cell_of[entry] = "?" if is_blank else "|".join(label_of.get(same(part), part) for part in meant)
        columns.append([cell_of[tuple(row[index])] for row in rows.values()])
    header = ["language", *(tidy(declared.titles.get(n, str(n))) for n in range(1, len(first_row) + 1))]
    lines = list(enumerate(map(list, zip(rows, *columns, strict=True)), 1))
    return Grid(header, lines, is_titled=False, roles={"label": 0}, missing=("?",))
