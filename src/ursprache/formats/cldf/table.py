"""One table of a CLDF dataset. csvw reads its description, and pandas its rows."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold
from ursprache.formats.languages.placing import Record
from ursprache.formats.tables.reader import read_records
from ursprache.formats.tables.roles import find_roles
from ursprache.formats.text import DAMAGE, decode, tidy

if TYPE_CHECKING:
    import pandas as pd

# The standard's own titles, which hold where the metadata gives no others or there is none.
_TITLES = {
    "languageReference": "Language_ID", "parameterReference": "Parameter_ID", "codeReference": "Code_ID",
    "mediaReference": "Media_ID", "downloadUrl": "Download_URL", "treeType": "Tree_Type",
    "treeBranchLengthUnit": "Tree_Branch_Length_Unit", "id": "ID", "value": "Value",
}  # fmt: skip
_LANGUAGE_ROLES = {
    "id": "label", "name": "name", "glottocode": "glottocode", "iso639P3code": "iso",
    "latitude": "latitude", "longitude": "longitude",
}  # fmt: skip


def term_of(url: object) -> str:
    """Return the term at the end of an address in CLDF's ontology, such as ``ValueTable``."""
    return str(url or "").partition("#")[2]


class Table:
    """A table whose columns are asked for by ontology term, such as ``languageReference``, or by title."""

    def __init__(self, folder: Path, description: Any, dialect: Any) -> None:
        """Take csvw's ``Table`` and its ``Dialect``."""
        path = folder / str(description.url)
        zipped = path.with_name(f"{path.name}.zip")
        self.path = zipped if zipped.is_file() and not path.is_file() else path
        self._dialect, self._schema = dialect, description.tableSchema
        self._columns = [column for column in self._schema.columns if not column.virtual]
        self._column_of = {term_of(column.propertyUrl): column for column in self._columns}

    def title(self, term: str) -> str:
        """Return what the dataset calls a column."""
        return str(self._column_of.get(term) or _TITLES.get(term, term))

    def parser(self, term: str) -> Callable[[str], list[str]]:
        """Return what reads a column's cells: a null holds nothing, and a separator parts several items."""
        column = self._column_of.get(term, self._schema)
        default, separator, nulls = (
            column.inherit("default"),
            column.inherit("separator"),
            ("", *column.inherit_null()),
        )

        def parse(cell: str) -> list[str]:
            cell = cell.strip() or default
            items = map(str.strip, cell.split(separator)) if separator and cell not in nulls else [cell]
            return [item for item in items if item not in nulls]

        return parse

    def frame(self, *terms: str) -> "pd.DataFrame":
        """Read the cells of those of the columns that the table has, as they are written."""
        header, body = self._split()
        return self._read(header, body, self._positions(header, terms))

    def rows(self, *terms: str) -> Iterator[tuple[str, ...]]:
        """Yield each row's cells in the given columns. Null cells and absent columns are empty."""
        cells = self._first_items(self.frame(*terms)).reindex(columns=terms, fill_value="")
        return filter(any, map(tuple, cells.to_numpy().tolist()))

    def records(self) -> list[Record]:
        """Read a table of languages. Its columns without a term, such as Family, are known by their titles."""
        header, body = self._split()
        positions = self._positions(header, tuple(_LANGUAGE_ROLES))
        positions |= {
            role: position
            for role, position in find_roles(header).items()
            if role not in map(_LANGUAGE_ROLES.get, positions)
        }
        cells = self._first_items(self._read(header, body, positions)).rename(columns=_LANGUAGE_ROLES)
        cells = cells[cells["label"] != ""]
        lines = list(zip(cells.index + 2, cells.to_numpy().tolist(), strict=True))
        return read_records(
            lines, {role: number for number, role in enumerate(cells.columns)}, self.path.name
        )

    def lacking(self, *terms: str) -> UrspracheError:
        """Make the error for a table in which needed columns are not found."""
        return UrspracheError(
            f"{self.path} must have {', '.join(map(self.title, terms))} in its first line, and "
            f"{self._dialect.delimiter!r} between its cells."
        )

    def _first_items(self, cells: "pd.DataFrame") -> "pd.DataFrame":
        for term in cells.columns:
            cells[term] = [
                tidy(items[0]) if items else "" for items in map(self.parser(term), cells[term].tolist())
            ]
        return cells

    def _positions(self, header: list[str], terms: tuple[str, ...]) -> dict[str, int]:
        """Find columns by their names or titles, and else by their place in the schema."""
        position_of = {fold(title): position for position, title in reversed(list(enumerate(header)))}
        # A first line that fits the schema nowhere is a title or a row, so its places mean nothing.
        fits = len(header) == len(self._columns) and any(
            column.has_title(title) or not (column.name or column.titles)
            for column, title in zip(self._columns, header, strict=True)
        )
        positions = {}
        for term in terms:
            column, titles = self._column_of.get(term), [self.title(term)]
            if column and column.titles:
                titles = [*(title for group in column.titles.values() for title in group), *titles]
            if matches := [position_of[fold(title)] for title in titles if fold(title) in position_of]:
                positions[term] = matches[0]
            elif column and fits:
                positions[term] = self._columns.index(column)
            elif term == "id":
                raise self.lacking(term)
        return positions

    @property
    def _format(self) -> dict[str, Any]:
        """The dialect in the keywords that the csv module and pandas share."""
        dialect = self._dialect
        return {
            "delimiter": dialect.delimiter,
            "quotechar": dialect.quoteChar or '"',
            "quoting": csv.QUOTE_MINIMAL if dialect.quoteChar else csv.QUOTE_NONE,
            "doublequote": dialect.doubleQuote,
            "escapechar": None if dialect.doubleQuote else dialect.escape_character,
            "skipinitialspace": dialect.skipInitialSpace,
        }

    def _split(self) -> tuple[list[str], str]:
        """Return the titles of the columns, and the text below them."""
        dialect = self._dialect
        comment = dialect.commentPrefix or ()
        try:
            text = self._text()
            top = io.StringIO(text[: 1 << 20], newline="")
            rows = csv.reader(top, **self._format)
            list(islice(rows, dialect.skipRows))
            filled = (row for row in rows if any(row) and not row[0].startswith(comment))
            headers = list(islice(filled, dialect.headerRowCount if dialect.header else 0))
        except (csv.Error, TypeError, *DAMAGE) as error:
            raise UrspracheError(f"Cannot read {self.path}: {error}.") from None
        header = headers[0][dialect.skipColumns :] if headers else map(str, self._columns)
        return list(map(tidy, header)), text[top.tell() :]

    def _text(self) -> str:
        encoding = self._dialect.python_encoding
        declared = None if fold(encoding) == "utf8" else encoding
        if self.path.suffix != ".zip":
            return decode(self.path.read_bytes(), self.path.name, declared)
        with zipfile.ZipFile(self.path) as archive:
            (member,) = archive.namelist()
            return decode(archive.read(member), self.path.name, declared)

    def _read(self, header: list[str], body: str, positions: dict[str, int]) -> "pd.DataFrame":
        import pandas as pd

        skipped, comment = self._dialect.skipColumns, self._dialect.commentPrefix
        # pandas would cut a line at a comment sign anywhere in it. The standard looks only at its start.
        has_comments = bool(comment) and comment in body
        columns = {term: str(skipped + position) for term, position in positions.items()}
        numbers = self._dialect.delimiter.join(map(str, range(skipped + len(header))))
        wanted = {*columns.values(), "0"} if has_comments else set(columns.values())
        try:
            cells = pd.read_csv(
                io.BytesIO(f"{numbers}\n{body}".encode()),
                usecols=list(wanted),
                index_col=False,
                dtype=object,
                na_filter=False,
                **self._format,
            )
        except ValueError as error:
            raise UrspracheError(f"Cannot read {self.path}: {error}.") from None
        if has_comments:
            cells = cells[~cells["0"].str.startswith(comment)]
        return pd.DataFrame({term: cells[number] for term, number in columns.items()})
