"""Turning tables of other shapes into one with a row for each language and a column for each trait."""

import re

from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold, listing
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.tables.cells import MISSING
from ursprache.formats.tables.grids import Grid
from ursprache.formats.tables.roles import REMARKS, ROLES, settle_roles
from ursprache.formats.tables.shares import TOLERANCE

# Stands between the values of a language that has several rows for a feature. No tidy cell holds it.
NEXT_VALUE = "\n"
# Titles of columns that say which feature a row is about, from the most like an ID to the most like a name.
_FEATURE_TITLES = (
    *("parameterid", "featureid", "id", "parameter", "feature", "variable", "trait"),
    *("parametername", "featurename", "name"),
)
_OF_LANGUAGES = frozenset(title for titles in ROLES.values() for title in titles) - {"id"}
_PROBABILITY = re.compile(r"|[01]|0?\.\d+|1\.0*|\d(\.\d+)?[eE]-\d+")


def one_row_per_language(grid: Grid, name: str, glottolog: Glottolog) -> Grid:
    """Reshape a long table, one whose languages are in the columns, or one with a column for each state."""
    titles = list(map(fold, grid.header))
    about_features = [titles.index(title) for title in _FEATURE_TITLES if title in titles]
    feature = next((at for at in about_features if titles[at] not in ("id", "name")), None)
    if feature is not None and "value" in titles:
        return _widened(grid, name, feature, about_features, titles.index("value"))
    others = [at for at, title in enumerate(titles) if at and title not in {*REMARKS, *_FEATURE_TITLES}]
    if len(others) > 2 and 2 * sum(glottolog.knows(grid.header[at]) for at in others) > len(others):
        labels = [cells[0] for cells in grid.rows]
        if 2 * sum(map(glottolog.knows, labels)) < len(labels):
            return _transposed(grid, name, others, about_features or [0])
    return grid if grid.roles else _with_probabilities(grid, others)


def _widened(grid: Grid, name: str, feature: int, about_features: list[int], value: int) -> Grid:
    """Give a table with a row for each language and feature a column for each feature."""
    lines, positions = grid.lines, range(len(grid.header))

    def distinct(*columns: int) -> int:
        return len({tuple(cells[at] for at in columns) for _, cells in lines})

    # A column called ID or Name is the feature's if it changes just when the feature does.
    of_feature = [at for at in about_features if distinct(at) == distinct(at, feature) == distinct(feature)]
    # What differs in every row, as a row number does, describes no language, unless its title says so.
    of_row = [at for at in positions if distinct(at) == len(lines) and distinct(feature) > 1]
    of_row = [at for at in of_row if fold(grid.header[at]) not in _OF_LANGUAGES]
    columns = [at for at in positions if at not in (*of_feature, *of_row, value)]
    if not columns:
        raise UrspracheError(f"{name} has features and values, but no column that names their languages.")
    header = [grid.header[at] for at in columns]
    roles = settle_roles(header, [[cells[at] for at in columns] for _, cells in lines])
    kept = [columns[at] for at in sorted(roles.values())]
    languages: dict[tuple[str, ...], tuple[int, dict[str, list[str]]]] = {}
    for number, cells in lines:
        _, values = languages.setdefault(tuple(cells[at] for at in kept), (number, {}))
        values.setdefault(cells[of_feature[0]], []).append(cells[value])
    names = dict(sorted({(cells[of_feature[0]], cells[of_feature[-1]]) for _, cells in lines} - {("", "")}))
    wide = [
        (number, [*described, *(NEXT_VALUE.join(sorted(values.get(key, ()))) for key in names)])
        for described, (number, values) in languages.items()
    ]
    return grid._replace(header=[*(grid.header[at] for at in kept), *names], lines=wide, names=names)


def _transposed(grid: Grid, name: str, languages: list[int], about_features: list[int]) -> Grid:
    """Turn the columns of languages into rows. Each keeps its column's number in place of a line number."""
    rows = grid.rows
    return grid._replace(
        header=["language", *(cells[about_features[0]] for cells in rows)],
        lines=[(at + 1, [grid.header[at], *(cells[at] for cells in rows)]) for at in languages],
        is_titled=False,
        names={cells[about_features[0]]: cells[about_features[-1]] for cells in rows},
        notes=(f"{name} has a column for each language, and a row for each trait.",),
    )


def _with_probabilities(grid: Grid, columns: list[int]) -> Grid:
    """Add a column that joins those of all states, if most of the rows that hold fractions sum to 1.

    Other columns, of words or of larger numbers, may stand beside them.
    """
    rows = [
        ["" if cell.casefold() in MISSING else cell.replace(",", ".") for cell in cells]
        for cells in grid.rows
    ]
    columns = [at for at in columns if all(_PROBABILITY.fullmatch(row[at]) for row in rows)]
    columns = [at for at in columns if any(row[at] for row in rows)]
    numbers = [[float(row[at] or 0) for at in columns] for row in rows]
    fractions = [row for row in numbers if any(0 < number < 1 for number in row)]
    if len(columns) < 2 or 2 * sum(map(_sums_to_one, fractions)) <= len(fractions):
        return grid
    states, filled = tuple(grid.header[at] for at in columns), list(zip(grid.lines, numbers, strict=True))
    if wrong := [line for (line, _), row in filled if any(row) and not _sums_to_one(row)]:
        raise UrspracheError(f"On line {wrong[0]}, the probabilities of {listing(states)} do not sum to 1.")
    title = "state" if "state" not in grid.header else "/".join(states)
    lines = [(line, [*cells, " ".join(map(str, row)) if any(row) else ""]) for (line, cells), row in filled]
    note = (
        f"The columns {listing(states)} were read as the probabilities of the states of one trait, {title!r}."
    )
    header = [*grid.header, title]
    return grid._replace(header=header, lines=lines, states={title: states}, notes=(*grid.notes, note))


def _sums_to_one(row: list[float]) -> bool:
    return abs(sum(row) - 1) <= TOLERANCE
