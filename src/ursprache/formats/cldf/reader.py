"""Finding a CLDF dataset, and reading its metadata."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ursprache.core.errors import UrspracheError
from ursprache.core.study import Citation
from ursprache.formats.citations import cite_dataset
from ursprache.formats.cldf.table import Table, term_of
from ursprache.formats.text import read_text, tidy

# The files of a dataset without metadata.
FILES = {f"{kind}Table": f"{kind.lower()}s.csv" for kind in ("Value", "Language", "Parameter", "Code")}
_CREDIT = ("dc:bibliographicCitation", "dc:license")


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
        """The reference that the dataset asks for, with its licence."""
        text, licence = (tidy(str(self.metadata.get(key) or "")) for key in _CREDIT)
        return (cite_dataset(self.name, text, licence),) if text else ()

    def table(self, component: str) -> Table:
        """Return a table that must be there."""
        if component not in self.tables:
            raise UrspracheError(f"{self.folder} has no {component}, so it is another kind of dataset.")
        return self.tables[component]

    def rows(self, component: str, *terms: str) -> list[tuple[str, ...]]:
        """Read some columns of a table that need not be there."""
        return self.tables[component].rows(*terms) if component in self.tables else []


def open_cldf(path: Path, component: str) -> Cldf:
    """Open a metadata file, or the dataset in a folder, preferring one that has the given component."""
    if not path.is_dir():
        return _open(path)
    folder = path / "cldf" if (path / "cldf").is_dir() else path
    datasets = [_open(file) for file in sorted(folder.glob("*metadata.json")) if file.name[0] != "."]
    if not any(dataset.tables for dataset in datasets):
        present = {name: file for name, file in FILES.items() if (folder / file).is_file()}
        if not present:
            raise UrspracheError(f"{path} is a folder, but holds no CLDF dataset. Name a file in it.")
        tables = [{"url": file, "dc:conformsTo": f"#{name}"} for name, file in present.items()]
        return _describe(folder, {"tables": tables})
    return max(datasets, key=lambda dataset: component in dataset.tables)


def _open(path: Path) -> Cldf:
    try:
        return _describe(path.parent, json.loads(read_text(path)))
    # csvw checks some properties by assertions.
    except (ValueError, KeyError, TypeError, AttributeError, AssertionError, RecursionError) as error:
        raise UrspracheError(f"{path} is not CLDF metadata ({type(error).__name__}: {error}).") from None


def _describe(folder: Path, metadata: dict[str, Any]) -> Cldf:
    import csvw

    # A schema or a dialect may be a link. csvw would look for it in the working folder, or download it.
    for part in (metadata, *metadata.get("tables", ())):
        for key in ("tableSchema", "dialect"):
            if isinstance(part.get(key), str):
                part[key] = json.loads(read_text(folder / part[key]))
    with warnings.catch_warnings(action="ignore"):
        group = csvw.TableGroup.fromvalue(metadata)
    tables = {
        component: Table(folder, table, table.dialect or group.dialect or csvw.Dialect())
        for table in group.tables
        if (component := term_of(table.common_props.get("dc:conformsTo")))
    }
    return Cldf(folder, metadata, tables)
