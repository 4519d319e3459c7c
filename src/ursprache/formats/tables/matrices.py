"""Character matrices in NEXUS files, as Maddison, Swofford and Maddison (1997) define them."""

import io
import itertools
import re

from ursprache.core.errors import UrspracheError
from ursprache.formats.tables.grids import Grid
from ursprache.formats.text import tidy
from ursprache.formats.trees.statements import split_statements, unquote, words

_BRACKETS = {"(": ")", "{": "}"}
_RANGE = re.compile(r"(\w)~(\w)")
# In words that are joined by zero bytes: KEY=VALUE, or a key alone that is on.
_SETTING = re.compile(r"([^\0]+)(?:\0=\0([^\0]+))?")
_AROUND_SLASHES = re.compile(r"""^['"].*|/|[^/]+""", re.DOTALL)
_EQUATE = re.compile(r"(\S)\s*=\s*(?:[({]([^)}]*)[)}]|(\S))")
_NUCLEOTIDES = "R={AG} Y={CT} M={AC} K={GT} S={CG} W={AT} H={ACT} B={CGT} V={ACG} D={AGT} N=? X=? U=T"
_EQUATES = dict.fromkeys(("dna", "rna", "nucleotide"), _NUCLEOTIDES) | {"protein": "B={DN} Z={EQ} X=?"}

# Each row's label, and its entries. An entry has several symbols if it is uncertain or polymorphic.
Rows = dict[str, list[tuple[str, ...]]]


def grid_from_nexus(text: str, name: str) -> Grid:
    """Read the first matrix. Characters and states have their labels, or else their numbers and symbols."""
    block, grid = _Block(name), None
    for statement in split_statements(io.StringIO(text, newline=None), name):
        keyword, start = statement.opening
        body = statement.text[start:].removesuffix(";")
        if keyword != "matrix":
            block.declare(keyword, [] if keyword == "tree" else words(body))
        elif grid:
            return grid._replace(notes=(f"{name} has several matrices, and only the first was read.",))
        else:
            grid = block.grid(body)
    if grid is None:
        raise UrspracheError(f"{name} has no MATRIX of characters. If it holds trees, give it to --trees.")
    return grid


class _Block:
    """Reads a MATRIX as the commands before it say. Characters are known by their numbers, from ``"1"``."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.settings = {"symbols": "0~9", "missing": "?", "gap": "-", "labels": "yes"}
        self.taxa: list[str] = []
        self.titles: dict[str, str] = {}
        self.states: dict[str, list[str]] = {}

    def is_on(self, setting: str) -> bool:
        return self.settings.get(setting, "no").lower() != "no"

    def declare(self, keyword: str, parts: list[str]) -> None:
        """Take note of a command."""
        if keyword in ("dimensions", "format"):
            for key, value in _SETTING.findall("\0".join(parts)):
                self.settings[key.lower()] = unquote(value or "yes")
        elif keyword == "taxlabels":
            self.taxa = list(map(unquote, parts))
        elif keyword == "charlabels":
            self.titles |= {str(number): unquote(part) for number, part in enumerate(parts, 1)}
        elif keyword in ("charstatelabels", "statelabels"):
            # Such as "1 order / SOV SVO,", or without titles "1 SOV SVO,".
            pieces = itertools.chain.from_iterable(map(_AROUND_SLASHES.findall, parts))
            for _, (number, *rest) in itertools.groupby(pieces, ",".__eq__):
                if keyword == "charstatelabels":
                    if rest and rest[0] != "/":
                        self.titles[number.lstrip("0")] = unquote(rest[0])
                    rest = rest[rest.index("/") + 1 :] if "/" in rest else []
                self.states[number.lstrip("0")] = list(map(unquote, rest))

    def grid(self, body: str) -> Grid:
        """Read a matrix, with the labels of states in place of their symbols, and ``?`` for no value."""
        settings, rows = self.settings, self._by_taxon(body)
        same = str if self.is_on("respectcase") else str.upper
        symbols = same(_expanded(settings["symbols"]))
        blanks = {same(settings["missing"]), same(settings["gap"]), "?"} - set(symbols)
        equations = _EQUATES.get(settings.get("datatype", "").lower(), "") + settings.get("equate", "")
        equates = {sign: _expanded(several or single) for sign, several, single in _EQUATE.findall(equations)}
        header, columns = ["language"], []
        for number, entries in enumerate(zip(*rows.values(), strict=True), 1):
            # An underscore holds the place of a state without a label.
            labelled = zip(symbols, self.states.get(str(number), ()), strict=False)
            label_of = {symbol: tidy(label) for symbol, label in labelled if label != "_"}
            cell_of = {}
            for entry in set(entries):
                given = entries[0] if entry == (settings.get("matchchar"),) else entry
                meant = [part for symbol in given for part in equates.get(symbol, [symbol])]
                cell = "|".join(label_of.get(same(part), part) for part in meant)
                cell_of[entry] = cell if blanks.isdisjoint(map(same, meant)) else "?"
            header.append(tidy(self.titles.get(str(number), str(number))))
            columns.append([cell_of[entry] for entry in entries])
        lines = list(enumerate(map(list, zip(rows, *columns, strict=True)), 1))
        return Grid(header, lines, is_titled=False, roles={"label": 0}, missing=("?",))

    def _by_taxon(self, body: str) -> Rows:
        """Return each taxon's entries, whether the rows are taxa or characters, and check them."""
        name, settings, is_transposed = self.name, self.settings, self.is_on("transpose")
        for setting in ("datatype", "statesformat"):
            if (value := settings.get(setting, "").upper()) in ("CONTINUOUS", "COUNT", "FREQUENCY"):
                raise UrspracheError(f"{name} has {setting.upper()}={value}. Give discrete states.")
        if not re.fullmatch(r"[1-9][0-9]{0,6}", settings.get("nchar", "")):
            raise UrspracheError(f"{name} does not give its size, as in DIMENSIONS NCHAR=3.")
        has_labels = self.is_on("labels") and not self.is_on("nolabels")
        if (is_transposed or not has_labels) and not self.taxa:
            raise UrspracheError(f"{name} has no languages beside its rows, so it needs TAXLABELS.")
        characters = list(map(str, range(1, int(settings["nchar"]) + 1)))
        down, across = (characters, self.taxa) if is_transposed else (self.taxa, characters)
        rows = self._rows(body, len(across), [] if has_labels else down)
        for label, row in rows.items():
            if len(row) != len(across):
                raise UrspracheError(
                    f"{name}: {label[:80]!r} has {len(row):,} entries, and {'TAXLABELS' if is_transposed else 'NCHAR'} "
                    f"says {len(across)}. A label with a space needs quotation marks."
                )
        if not is_transposed:
            return rows
        self.titles = dict(zip(characters, rows, strict=False)) | self.titles
        return {taxon: [row[index] for row in rows.values()] for index, taxon in enumerate(self.taxa)}

    def _rows(self, body: str, width: int, labels: list[str]) -> Rows:
        """Split a matrix into rows, which may be wrapped. They start with their label, unless ``labels`` are given."""
        is_interleaved, has_tokens = self.is_on("interleave"), self.is_on("tokens")
        rows: Rows = {}
        row, next_labels = None, itertools.cycle(labels)
        # In an interleaved matrix the end of a line ends a row.
        marked = body.replace("\n", " ;\n") if is_interleaved else body
        parts = (word for word in words(marked) if word != ",")
        for word in parts:
            if word == ";":
                row = None
                continue
            if row is None or (len(row) >= width and not is_interleaved):
                row = rows.setdefault(tidy(next(next_labels) if labels else unquote(word)), [])
                if not labels:
                    continue
            group = list(itertools.takewhile(_BRACKETS[word].__ne__, parts)) if word in _BRACKETS else [word]
            symbols = tuple(map(unquote, group) if has_tokens else _expanded("".join(group)))
            row += [symbols] if word in _BRACKETS else [(symbol,) for symbol in symbols]
        return rows


def _expanded(symbols: str) -> str:
    """Write a list of symbols out: ``0~2 A`` is ``012A``."""
    packed = "".join(symbols.replace(",", "").split())
    return _RANGE.sub(lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), packed)
