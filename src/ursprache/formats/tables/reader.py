"""Tables with one row per language."""

import functools
import hashlib
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ursprache.core.errors import UrspracheError
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, place
from ursprache.formats.tables.cells import MISSING, trait_from_cells
from ursprache.formats.tables.coordinates import read_number
from ursprache.formats.tables.grids import NAMING_ROLES, ROLES, Grid, Line

_REMARKS = frozenset(
    {"note", "notes", "comment", "comments", "remark", "remarks", "source", "sources", "reference"}
    | {"references", "macroarea", "area", "country", "walscode", "index", "no", "nr", "unnamed0", "#"}
    | {title for titles in ROLES.values() for title in titles}
)
_FOOTERS = frozenset({"total", "totals", "grandtotal", "sum", "count"})
_FEATURE_TITLES = ("parameterid", "featureid", "parameter", "feature", "variable", "trait")
_UNITS = re.compile(r" ?\(.*\)$")
_NUMBERS = ("latitude", "longitude", "years_ago")


def read_table(grid: Grid, name: str, glottolog: Glottolog, missing: Collection[str] = ()) -> Dataset:
    """Turn a grid into languages and traits. Rows that name the same language merge."""
    grid = _widened(grid)
    roles = _roles(grid)
    lines = [line for line in grid.lines if line[1] != grid.header and not _is_comment(line[1])]
    records = read_records(lines, roles, name)
    skipped = [
        Fate(record.label or f"line {number}", "row", "dropped", "names no language")
        for record, (number, _) in zip(records, lines, strict=True)
        if not _is_language(record)
    ]
    kept = [
        (record, cells) for record, (_, cells) in zip(records, lines, strict=True) if _is_language(record)
    ]
    if not kept:
        raise UrspracheError(f"{name} has no rows with a language below its header.")
    merged, rows = merge_records([record for record, _ in kept])
    repeated = [merged[row].label for row, count in sorted(Counter(rows).items()) for _ in range(count - 1)]
    reason = "repeats another row; where they disagree, the language has either value"
    skipped += [Fate(label, "row", "dropped", reason) for label in repeated]
    notes = [
        f"Merged {counted(len(repeated), 'row')} with another of the same language: {listing(repeated)}."
    ]

    def read(title: str, position: int) -> Trait:
        cells = [cells[position] for _, cells in kept]
        return trait_from_cells(title, title, cells, np.array(rows), len(merged), missing)

    columns = {
        title: Column(title, functools.partial(read, title, position), is_remark=is_remark)
        for title, position, is_remark in _trait_columns(grid.header, [cells for _, cells in kept], roles)
    }
    content = repr((grid.header, sorted(cells for _, cells in lines))).encode()
    return Dataset(
        name,
        place(identify(merged, glottolog), glottolog),
        columns,
        glottolog,
        tuple(record.groups for record in merged),
        has_families=any(record.family for record in merged),
        skipped=tuple(skipped),
        notes=tuple(notes) if repeated else (),
        hashes={name: hashlib.sha256(content).hexdigest()},
    )


def read_records(lines: Sequence[Line], roles: Mapping[str, int], name: str) -> list[Record]:
    """Read what each line says of its language. All cells that are no number are reported together."""
    records, problems = [], []
    for number, cells in lines:
        given = {role: cells[position] for role, position in roles.items()}
        text = {role: "" if cell in ("?", "-", "NA", "N/A", "#N/A") else cell for role, cell in given.items()}
        label = given.get("label") or next((text[role] for role in NAMING_ROLES if text.get(role)), "")
        numbers = []
        for role in _NUMBERS:
            try:
                numbers.append(read_number(given.get(role, ""), role))
            except ValueError as error:
                problems += [f"line {number}: {error}"] if _is_language(Record(label)) else []
        family, subfamily, genus = (text.get(role, "") for role in ("family", "subfamily", "genus"))
        glottocode, iso = (text.get(role, "").lower() for role in ("glottocode", "iso"))
        groups = family, subfamily, genus
        records.append(Record(label, text.get("name", ""), glottocode, iso, family, groups, *numbers))
    if problems:
        raise UrspracheError(f"{name}, {listing(problems)}.")
    return _with_one_spelling(records)


def merge_records(records: Sequence[Record]) -> tuple[list[Record], list[int]]:
    """Return one record per language, sorted by label, and the position there of each given record.

    Records are of one language if their labels differ at most in case or in underscores for spaces, and they
    do not give different codes or families. Namesakes are told apart by a suffix.
    """
    namesakes: dict[str, list[int]] = {}
    for index, record in enumerate(records):
        is_word = len(record.label) > 2
        key = record.label.casefold().replace("_", " ") if is_word else record.label
        namesakes.setdefault(key, []).append(index)
    merged: dict[str, Record] = {}
    labels = [record.label for record in records]
    for indices in namesakes.values():
        if len(indices) == 1:
            merged[labels[indices[0]]] = records[indices[0]]
            continue
        differing = (
            field
            for field in ("glottocode", "iso", "family")
            if len({getattr(records[index], field) for index in indices} - {""}) > 1
        )
        field = next(differing, None)
        plain = min(labels[index] for index in indices)
        for index in sorted(indices, key=lambda index: repr(records[index])):
            record = records[index]
            label = labels[index] = f"{plain} [{getattr(record, field)}]" if field else plain
            record = record._replace(label=label, name=record.name or (plain if field else ""))
            pairs = zip(merged.get(label, record), record, strict=True)
            merged[label] = Record._make(old if old != "" and old == old else new for old, new in pairs)
    row_of = {label: row for row, label in enumerate(sorted(merged))}
    return [merged[label] for label in row_of], [row_of[label] for label in labels]


def find_roles(header: Sequence[str]) -> dict[str, int]:
    """Find the position of each column that is no trait, by its title."""
    titles = [fold(_UNITS.sub("", title)) for title in header]
    found = {role: [titles.index(one) for one in known if one in titles] for role, known in ROLES.items()}
    return {role: positions[0] for role, positions in found.items() if positions}


def _widened(grid: Grid) -> Grid:
    """Give a long table, with a row for each language and feature, a column for each feature."""
    titles = list(map(fold, grid.header))
    feature = next((titles.index(title) for title in _FEATURE_TITLES if title in titles), None)
    if feature is None or "value" not in titles:
        return grid
    kept, value = sorted(_roles(grid).values()), titles.index("value")
    languages: dict[tuple[str, ...], tuple[int, dict[str, list[str]]]] = {}
    for number, cells in grid.lines:
        if cells != grid.header:
            _, found = languages.setdefault(tuple(cells[position] for position in kept), (number, {}))
            found.setdefault(cells[feature], []).append(cells[value])
    features = sorted({name for _, found in languages.values() for name in found} - {""})
    lines = [
        (number, [*known, *("|".join(sorted(found.get(name, ()))) for name in features)])
        for known, (number, found) in languages.items()
    ]
    return Grid([*(grid.header[position] for position in kept), *features], lines)


def _roles(grid: Grid) -> dict[str, int]:
    """Find the roles, and decide which column labels the languages where the titles leave it open."""
    roles = find_roles(grid.header)
    columns = {position: [cells[position] for _, cells in grid.lines] for position in roles.values()}
    if "label" in roles and fold(grid.header[roles["label"]]) == "id":
        is_serial = all(cell.isdigit() for cell in columns[roles["label"]] if cell)
        if is_serial and not roles.keys().isdisjoint(NAMING_ROLES[1:]):
            del roles["label"]
    for role in ("latitude", "longitude"):
        # A trait may be called "long" or "lat".
        is_short = role in roles and len(grid.header[roles[role]]) <= 4
        if is_short and not {"latitude", "longitude"} <= roles.keys():
            del roles[role]
    if roles.keys().isdisjoint(NAMING_ROLES):
        free = (position for position in range(len(grid.header)) if position not in roles.values())
        filled = (position for position in free if any(cells[position] for _, cells in grid.lines))
        roles["label"] = next(filled, 0)
    return roles


def _trait_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], roles: Mapping[str, int]
) -> list[tuple[str, int, bool]]:
    """Return the title and position of each other column, and whether it is only a remark."""
    columns = []
    seen: Counter[str] = Counter()
    for position, title in enumerate(header):
        if position not in roles.values():
            is_empty = all(cells[position].casefold() in MISSING for cells in rows)
            is_remark = not title or is_empty or fold(title) in _REMARKS
            title = title or f"column {position + 1}"
            seen[title] += 1
            if seen[title] > 1 and not is_remark:
                raise UrspracheError(f"The table has two columns called {title!r}. Rename one of them.")
            if seen[title] == 1:
                columns.append((title, position, is_remark))
    return columns


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith(("# ", "```")) or (cells[0].startswith("#") and not any(cells[1:]))


def _is_language(record: Record) -> bool:
    # In lower case, "sum" is a code of WALS and of ISO.
    return record.label == "sum" or (bool(record.label) and fold(record.label) not in _FOOTERS)


def _with_one_spelling(records: list[Record]) -> list[Record]:
    """Spell each family as most of its rows do."""
    spelling: dict[str, str] = {}
    for family, _ in Counter(sorted(record.family for record in records)).most_common():
        spelling.setdefault(fold(family), family)
    usual = {family: spelling[fold(family)] for family in {record.family for record in records}}
    return [
        record._replace(family=usual[record.family], groups=(usual[record.family], *record.groups[1:]))
        for record in records
    ]
