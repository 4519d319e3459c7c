"""Opening the data that the options name, whatever its format."""

from pathlib import Path

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.formats.cldf.releases import load_glottolog
from ursprache.formats.cldf.structure import read_structure
from ursprache.formats.dataset import Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.sources.downloads import obtain
from ursprache.formats.sources.uriel import read_uriel
from ursprache.formats.tables.grids import Grid, grid_from_frame, grid_from_text, grid_from_workbook
from ursprache.formats.tables.lines import WORKBOOKS
from ursprache.formats.tables.matrices import grid_from_nexus
from ursprache.formats.tables.reader import read_table
from ursprache.formats.text import read_text

_NAMES = {name: name for name in DATABASES} | {source.folder: name for name, source in DATABASES.items()}


def load_dataset(options: DataOptions) -> Dataset:
    """Read ``options.data``. Only ``missing``, ``sheet`` and ``glottolog`` bear on the result besides."""
    data, glottolog = options.data, load_glottolog(options.glottolog)
    missing = [mark for text in options.missing for mark in text.split(",")]
    if not isinstance(data, str):
        return read_table(grid_from_frame(data), "the table", glottolog, missing)
    if data.lower() == "uriel":
        return read_uriel(glottolog)
    if name := _NAMES.get(data.lower()):
        return read_structure(obtain(DATABASES[name]), glottolog, missing, name)
    path = Path(data).expanduser()
    if not data or not path.exists():
        raise no_such_file(data, "--data", ["uriel", *DATABASES])
    if path.is_dir() or path.suffix.lower() == ".json":
        return read_structure(path, glottolog, missing)
    grid = read_grid(path, options.sheet)
    if {"Language_ID", "Parameter_ID", "Value"} <= set(grid.header) and path.name == "values.csv":
        return read_structure(path.parent, glottolog, missing)
    return read_table(grid, path.name, glottolog, missing)


def load_joined_table(options: DataOptions, glottolog: Glottolog) -> Dataset:
    """Read ``options.with_``. Its marks for no value are the usual ones, and a workbook must have one such sheet."""
    if not isinstance(options.with_, str):
        return read_table(grid_from_frame(options.with_), "the joined table", glottolog)
    path = Path(options.with_).expanduser()
    if not path.is_file():
        raise UrspracheError(f"--with {options.with_!r} is no file. It takes a CSV, TSV or xlsx table.")
    return read_table(read_grid(path, None), path.name, glottolog)


def no_such_file(given: str, option: str, names: list[str]) -> UrspracheError:
    """Make the error for something that is neither a known name nor a path."""
    folder = Path(given).expanduser().parent
    beside = [str(path) for path in folder.iterdir()] if folder.is_dir() else []
    return UrspracheError(
        f"{option} {given!r} is no file or folder, and none of {', '.join(names)}."
        + suggest(given, [*names, *beside])
    )


def read_grid(path: Path, sheet: str | None) -> Grid:
    """Read the header and rows of a workbook, a NEXUS matrix or a table in text."""
    if path.suffix.lower() in WORKBOOKS:
        return grid_from_workbook(path, sheet)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UrspracheError(f"{path.name} is in a format that cannot be read. Save it as xlsx or CSV.")
    text = read_text(path)
    if text.startswith("(") and text.rstrip().endswith(";") and ":" in text:
        raise UrspracheError(f"{path.name} holds trees. Give it to --trees, and a table to --data.")
    is_nexus = text[:100].lstrip().upper().startswith("#NEXUS")
    return (grid_from_nexus if is_nexus else grid_from_text)(text, path.name)
