"""One table of a CLDF dataset. csvw reads its description, and pandas its rows."""

import csv
import io
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold
from ursprache.formats.languages.placing import Record
from ursprache.formats.tables.records import read_records
from ursprache.formats.tables.roles import ROLES, find_roles
from ursprache.formats.text import read_text, tidy

if TYPE_CHECKING:
    import pandas as pd

# The standard's own titles, which hold where the metadata gives no others or there is none.
_TITLES = {
    "languageReference": "Language_ID", "parameterReference": "Parameter_ID", "codeReference": "Code_ID",
    "mediaReference": "Media_ID", "downloadUrl": "Download_URL", "treeType": "Tree_Type",
    "treeBranchLengthUnit": "Tree_Branch_Length_Unit", "id": "ID", "value": "Value",
}  # fmt: skip
_NEEDED = ("id", "languageReference", "parameterReference")


def term_of(url: object) -> str:
    """Return the term at the end of an address in CLDF's ontology, such as ``ValueTable``."""
    return str(url or "").partition("#")[2].replace("iso639P3code", "iso")


class Table:
    """A table whose columns are asked for by ontology term, such as ``languageReference``, by role, or by title."""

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
        default, separator = column.inherit("default"), column.inherit("separator")
        nulls = {"", *column.inherit_null()}

        def parse(cell: str) -> list[str]:
            cell = cell.strip() or default
            items = map(str.strip, cell.split(separator)) if separator and cell not in nulls else [cell]
            return [tidy(item) for item in items if item not in nulls]

        return parse

    def frame(self, *terms: str) -> "pd.DataFrame":
        """Read columns as they are written. One that the table lacks is empty, unless it holds IDs."""
        try:
            return self._read(terms).reindex(columns=terms, fill_value="")
        except (csv.Error, TypeError, ValueError) as error:
            raise UrspracheError(f"Cannot read {self.path}: {error}.") from None

    def rows(self, *terms: str) -> list[tuple[str, ...]]:
        """Return the first item in the given columns of each row that has one in the first of them."""
        columns = []
        for term, cells in zip(terms, self.frame(*terms).to_numpy().T.tolist(), strict=True):
            parse = self.parser(term)
            first_item = {cell: "".join(parse(cell)[:1]) for cell in set(cells)}
            columns.append(map(first_item.__getitem__, cells))
        return [row for row in zip(*columns, strict=True) if row[0]]

    def records(self) -> list[Record]:
        """Read a table of languages."""
        rows = self.rows(*("id" if role == "label" else role for role in ROLES))
        return read_records(
            enumerate(map(list, rows), 2), {role: at for at, role in enumerate(ROLES)}, self.path.name
        )

    def _read(self, terms: tuple[str, ...]) -> "pd.DataFrame":
        import pandas as pd

        dialect, comment = self._dialect, self._dialect.commentPrefix or ()
        notation = {
            "delimiter": dialect.delimiter,
            "quotechar": dialect.quoteChar or '"',
            "quoting": csv.QUOTE_MINIMAL if dialect.quoteChar else csv.QUOTE_NONE,
            "doublequote": dialect.doubleQuote,
            "escapechar": None if dialect.doubleQuote else dialect.escape_character,
            "skipinitialspace": dialect.skipInitialSpace,
        }
        text = read_text(self.path, None if fold(dialect.encoding) == "utf8" else dialect.python_encoding)
        top = io.StringIO(text[: 1 << 20], newline="")
        rows = csv.reader(top, **notation)
        list(islice(rows, dialect.skipRows))
        filled = (row[dialect.skipColumns :] for row in rows if any(row) and not row[0].startswith(comment))
        headers = list(islice(filled, dialect.headerRowCount if dialect.header else 0))
        header = list(map(tidy, headers[0] if headers else map(str, self._columns)))
        # pandas is given a header of column numbers, since titles may be repeated or absent.
        numbers = dialect.delimiter.join(map(str, range(dialect.skipColumns + len(header))))
        wanted = {term: str(dialect.skipColumns + at) for term, at in self._positions(header, terms).items()}
        # It would cut a line at a comment sign anywhere in it. The standard looks only at its start.
        has_comments = bool(comment) and (f"\n{comment}" in text or f"\r{comment}" in text)
        cells = pd.read_csv(
            io.BytesIO(f"{numbers}\n{text[top.tell() :]}".encode()),
            usecols=list({*wanted.values(), "0"} if has_comments else set(wanted.values())),
            index_col=False,
            dtype=object,
            na_filter=False,
            **notation,
        )
        if has_comments:
            cells = cells[~cells["0"].str.startswith(comment)]
        return pd.DataFrame({term: cells[number] for term, number in wanted.items()})

    def _positions(self, header: list[str], terms: tuple[str, ...]) -> dict[str, int]:
        """Find columns by their names or titles, and else by their place in the schema or by their role."""
        # A first line that fits the schema nowhere is a title or a row, so its places mean nothing.
        fits = len(header) == len(self._columns) and any(
            column.has_title(title) or not (column.name or column.titles)
            for column, title in zip(self._columns, header, strict=True)
        )
        positions, roles = {}, find_roles(header)
        for term in terms:
            column, name = self._column_of.get(term), fold(self.title(term))
            titled = [at for at, title in enumerate(header) if column and column.has_title(title)]
            titled += [at for at, title in enumerate(header) if fold(title) == name]
            if titled or (column and fits):
                positions[term] = titled[0] if titled else self._columns.index(column)
            elif term in roles:
                positions[term] = roles[term]
            elif term in _NEEDED:
                raise UrspracheError(
                    f"{self.path} must have {self.title(term)} in its first line, and "
                    f"{self._dialect.delimiter!r} between its cells."
                )
        return positions
