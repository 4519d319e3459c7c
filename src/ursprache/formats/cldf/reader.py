"""The tables of a CLDF dataset, with their columns found by ontology term."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ursprache.core.errors import UrspracheError
from ursprache.core.study import Citation
from ursprache.core.words import fold
from ursprache.formats.citations import GRAMBANK, cite
from ursprache.formats.languages.placing import Record
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.tables.grids import Grid
from ursprache.formats.tables.reader import find_roles, read_records
from ursprache.formats.text import DAMAGE, read_text, tidy

if TYPE_CHECKING:
    import pandas as pd

# The standard's own names, which hold where the metadata gives no others or there is none.
_FILES = {
    "ValueTable": "values.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "CodeTable": "codes.csv",
}
_TITLES = {
    "id": "ID", "name": "Name", "description": "Description", "value": "Value",
    "languageReference": "Language_ID", "parameterReference": "Parameter_ID", "codeReference": "Code_ID",
    "mediaReference": "Media_ID", "downloadUrl": "Download_URL", "treeType": "Tree_Type",
    "treeBranchLengthUnit": "Tree_Branch_Length_Unit",
}  # fmt: skip
_LANGUAGE_TERMS = {
    "id": "label", "name": "name", "glottocode": "glottocode", "iso639P3code": "iso",
    "latitude": "latitude", "longitude": "longitude",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """One table: its file, the title of the column for each term, and how the file is written."""

    path: Path
    titles: Mapping[str, str]
    delimiter: str = ","
    nulls: tuple[str, ...] = ()

    def grid(self) -> Grid:
        """Read all cells."""
        with self._reading():
            reader = csv.reader(io.StringIO(self._text(), newline=""), delimiter=self.delimiter)
            header = list(map(tidy, next(reader, [])))
            filler = [""] * len(header)
            lines = [(number, row + filler[len(row) :]) for number, row in enumerate(reader, 2) if any(row)]
        return Grid(header, lines)

    def rows(self, *terms: str) -> Iterator[tuple[str, ...]]:
        """Yield the cells under the given terms or titles. A column that is not there is empty."""
        header, lines = self.grid()
        titles = [self.titles.get(term, term) for term in terms]
        positions = [header.index(title) if title in header else None for title in titles]
        return (tuple("" if at is None else cells[at].strip() for at in positions) for _, cells in lines)

    def frame(self, *terms: str) -> "pd.DataFrame":
        """Read those of the given terms that a long table has."""
        import pandas as pd

        term_of = {fold(self.titles[term]): term for term in terms}
        with self._reading():
            frame = pd.read_csv(
                self.path,
                sep=self.delimiter,
                usecols=lambda title: fold(str(title)) in term_of,
                index_col=False,
                dtype=object,
                na_filter=False,
            )
        frame = frame.rename(columns=lambda title: term_of[fold(title)])
        return frame.loc[:, ~frame.columns.duplicated()]

    def lacking(self, *terms: str) -> UrspracheError:
        """Make the error for a table in which needed columns are not found."""
        titles = ", ".join(self.titles[term] for term in terms)
        return UrspracheError(
            f"{self.path} must have {titles} in its first line, and {self.delimiter!r} between its cells."
        )

    def records(self) -> list[Record]:
        """Read a table of languages."""
        header, lines = self.grid()
        roles = find_roles(header)
        for term, role in _LANGUAGE_TERMS.items():
            if self.titles.get(term) in header:
                roles[role] = header.index(self.titles[term])
        if "label" not in roles:
            raise self.lacking("id")
        for _, cells in lines:
            for position in roles.values():
                cells[position] = tidy(cells[position])
        return read_records([line for line in lines if line[1][roles["label"]]], roles, self.path.name)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (csv.Error, *DAMAGE) as error:
            raise UrspracheError(f"Cannot read {self.path}: {error}.") from None

    def _text(self) -> str:
        if self.path.suffix != ".zip":
            return read_text(self.path)
        with zipfile.ZipFile(self.path) as archive:
            (member,) = archive.namelist()
            return archive.read(member).decode("utf-8-sig")


@dataclass(frozen=True)
class Cldf:
    """A dataset: the folder of its tables, its metadata, and the tables by component."""

    folder: Path
    metadata: Mapping[str, Any]
    tables: Mapping[str, Table]

    @property
    def name(self) -> str:
        """The name of the dataset's own folder."""
        folder = self.folder.resolve()
        return (folder.parent if folder.name == "cldf" else folder).name

    @property
    def repository(self) -> str:
        """The owner and name of the repository in which the dataset is published."""
        return "/".join(str(self.metadata.get("dcat:accessURL", "")).lower().split("/")[-2:])

    @property
    def citations(self) -> tuple[Citation, ...]:
        """The reference that the dataset asks for."""
        if self.repository == DATABASES["grambank"].repository:
            # Its own reference lists a hundred authors of an article that was still in press.
            return (GRAMBANK,)
        text = self.metadata.get("dc:bibliographicCitation")
        return (cite(self.name, tidy(text)),) if isinstance(text, str) and text else ()

    def table(self, component: str) -> Table:
        """Return a table that must be there."""
        if component not in self.tables:
            raise UrspracheError(
                f"{self.folder} has no {component}, so it is not the kind of dataset needed."
            )
        return self.tables[component]


def open_cldf(path: Path, component: str) -> Cldf:
    """Open a metadata file, or the dataset in a folder, preferring one that has the given component."""
    folder = path if path.is_dir() else path.parent
    if path.is_dir() and (path / "cldf").is_dir():
        folder = path / "cldf"
    found = [_open(file) for file in (sorted(folder.glob("*-metadata.json")) if path.is_dir() else [path])]
    if not found:
        files = {name: folder / file for name, file in _FILES.items()}
        found = [
            Cldf(folder, {}, {name: Table(file, _TITLES) for name, file in files.items() if file.is_file()})
        ]
        if not found[0].tables:
            raise UrspracheError(f"{path} is a folder, but holds no CLDF dataset. Name a file in it.")
    return next((dataset for dataset in found if component in dataset.tables), found[0])


def _open(path: Path) -> Cldf:
    try:
        metadata = json.loads(read_text(path))
        tables = {}
        for table in metadata["tables"]:
            if component := _term(table.get("dc:conformsTo")):
                tables[component] = _table(path.parent, table, metadata.get("dialect") or {})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UrspracheError(f"{path} is not CLDF metadata ({type(error).__name__}: {error}).") from None
    return Cldf(path.parent, metadata, tables)


def _term(url: str | None) -> str:
    return (url or "").partition("#")[2]


def _table(folder: Path, description: Mapping[str, Any], dialect: Mapping[str, Any]) -> Table:
    columns = {_term(column.get("propertyUrl")): column for column in description["tableSchema"]["columns"]}
    path = folder / description["url"]
    zipped = path.with_name(f"{path.name}.zip")
    nulls = columns.get("value", {}).get("null", [])
    delimiter = (description.get("dialect") or dialect).get("delimiter", ",")
    if len(delimiter) != 1:
        raise ValueError("the delimiter must be one character")
    return Table(
        zipped if zipped.is_file() and not path.is_file() else path,
        _TITLES | {term: str(column["name"]) for term, column in columns.items()},
        delimiter,
        (nulls,) if isinstance(nulls, str) else tuple(nulls),
    )
