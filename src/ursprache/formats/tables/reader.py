"""Turning a table into languages and traits."""

import functools
import hashlib
import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ursprache.core.errors import UrspracheError
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, means_no_family, namesake_notes, place
from ursprache.formats.tables.cells import MISSING, trait_from_cells
from ursprache.formats.tables.coordinates import read_number
from ursprache.formats.tables.grids import Grid
from ursprache.formats.tables.layouts import NEXT_VALUE, one_row_per_language
from ursprache.formats.tables.lines import Line
from ursprache.formats.tables.roles import NAMING_ROLES, PLACES, REMARKS, settle_roles

_FOOTERS = frozenset({"total", "totals", "grandtotal", "sum", "count"})
_NUMBERS = ("latitude", "longitude", "years_ago")
_UNKNOWN = MISSING | {"unknown", "not known"}
# These are also names or ISO codes of languages.
_NAMES_LIKE_MARKS = frozenset({"nan", "Na"})


def read_table(grid: Grid, name: str, glottolog: Glottolog, missing: Collection[str] = ()) -> Dataset:
    """Turn a grid into languages and traits. Rows that name the same language merge."""
    lines = [line for line in grid.lines if line[1] != grid.header and not _is_comment(line[1])]
    grid = one_row_per_language(grid._replace(lines=lines), name, glottolog)
    roles = grid.roles or settle_roles(grid.header, grid.rows)
    records, lines, skipped = [], [], []
    for record, line in zip(read_records(grid.lines, roles, name), grid.lines, strict=True):
        if _is_language(record):
            records.append(record)
            lines.append(line)
        else:
            skipped.append(Fate(record.label or f"line {line[0]}", "row", "dropped", "names no language"))
    if not records:
        raise UrspracheError(f"{name} has no rows with a language below its header.")
    if "family" in roles:
        records = _filled_down(records, [cells[roles["family"]] for _, cells in lines], name, glottolog)
    merged, rows = _merged(records)
    notes = [*grid.notes, *namesake_notes(merged, glottolog)]
    if repeats := [
        merged[row].label for row, count in sorted(Counter(rows).items()) for _ in range(1, count)
    ]:
        reason = "repeats another row; where they disagree, the language has either value"
        skipped += [Fate(label, "row", "dropped", reason) for label in repeats]
        names = listing(dict.fromkeys(repeats))
        notes.append(f"Merged {counted(len(repeats), 'row')} with another of the same language: {names}.")

    def read(key: str, title: str, position: int) -> Trait:
        values = [cells[position].split(NEXT_VALUE) for _, cells in lines]
        cells, owners = list(itertools.chain(*values)), np.repeat(rows, list(map(len, values)))
        return trait_from_cells(key, title, cells, owners, len(merged), (*grid.missing, *missing))

    columns = {}
    for key, position, is_remark in _trait_columns(grid._replace(lines=lines), roles):
        title = grid.names.get(key) or key
        columns[key] = Column(title, functools.partial(read, key, title, position), is_remark=is_remark)
    naming = next(roles[role] for role in NAMING_ROLES if role in roles)
    return Dataset(
        name,
        place(identify(merged, glottolog), glottolog),
        columns,
        glottolog,
        tuple(record.groups for record in merged),
        has_families=any(record.family for record in merged),
        skipped=tuple(skipped),
        notes=tuple(notes),
        hashes={name: hashlib.sha256(repr((grid.header, sorted(grid.rows))).encode()).hexdigest()},
        language_column=(grid.header[naming] or f"column {naming + 1}") if grid.is_titled else "",
        sheet=grid.sheet,
    )


def read_records(lines: Sequence[Line], roles: Mapping[str, int], name: str) -> list[Record]:
    """Read what each line says of its language. All cells that are no number are reported together."""
    records, problems = [], []
    for number, cells in lines:
        given = {role: cells[position] for role, position in roles.items()}
        text = {
            role: cell
            for role, cell in given.items()
            if cell.casefold() not in _UNKNOWN or (role in NAMING_ROLES and cell in _NAMES_LIKE_MARKS)
        }
        label = given.get("label") or next((text[role] for role in NAMING_ROLES if text.get(role)), "")
        numbers = []
        for role in _NUMBERS:
            try:
                numbers.append(read_number(given.get(role, ""), role))
            except ValueError as error:
                if _is_language(Record(label)):
                    problems.append(f"line {number}: {error}")
        family, subfamily, genus = (text.get(role, "") for role in ("family", "subfamily", "genus"))
        glottocode, iso = (text.get(role, "").lower() for role in ("glottocode", "iso"))
        groups = family, subfamily, genus
        records.append(Record(label, text.get("name", ""), glottocode, iso, family, groups, *numbers))
    if problems:
        raise UrspracheError(f"{name}, {listing(problems)}.")
    return _with_one_spelling(records)


def _merged(records: Sequence[Record]) -> tuple[list[Record], list[int]]:
    """Return one record per language, sorted by label, and the position there of each given record.

    Records are of one language if their labels differ at most in case, a final full stop or underscores for spaces,
    and they do not give different codes or families. Namesakes are told apart by a suffix.
    """
    namesakes: dict[str, list[int]] = {}
    for index, record in enumerate(records):
        is_word = len(record.label) > 2
        key = record.label.casefold().replace("_", " ").removesuffix(".") if is_word else record.label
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
            # The first row to know a field gives it. Only NaN differs from itself.
            pairs = zip(merged.get(label, record), record, strict=True)
            merged[label] = Record._make(old if old != "" and old == old else new for old, new in pairs)
    row_of = {label: row for row, label in enumerate(sorted(merged))}
    return [merged[label] for label in row_of], [row_of[label] for label in labels]


def _filled_down(records: list[Record], cells: list[str], name: str, glottolog: Glottolog) -> list[Record]:
    """Where each family is typed only on the first row of its group, give it to the rows below too.

    An empty cell may also mean Glottolog's family. So Glottolog must agree, or else the user is asked.
    """
    typed = [cell for cell in cells if cell]
    if not records[0].family or len(set(typed)) < len(typed) or any(map(means_no_family, typed)):
        return records
    completed, blank = list(records), []
    for index, record in enumerate(records):
        if not cells[index]:
            family = completed[index - 1].family
            completed[index] = record._replace(family=family, groups=(family, *record.groups[1:]))
            blank.append(completed[index])
    for record in identify(blank, glottolog):
        languoid = glottolog.languoids.get(record.glottocode)
        if record.family and (languoid is None or record.family not in languoid.lineage):
            if len(typed) == 1:
                return records
            raise UrspracheError(
                f"{name} gives {record.label} no family. Is it {record.family}, as above it? "
                "Type the family on every row, or ? where it is to be Glottolog's."
            )
    return completed


def _trait_columns(grid: Grid, roles: Mapping[str, int]) -> list[tuple[str, int, bool]]:
    """Return the ID and position of each column without a role, and whether it is only a remark.

    Columns that share a title are numbered, so that none is taken for another.
    """
    titles = {at: title for at, title in enumerate(grid.header) if at not in roles.values()}
    coded = [
        at
        for at in titles
        if titles[at] and any(cells[at].casefold() not in MISSING for _, cells in grid.lines)
    ]
    traits = {at for at in coded if fold(titles[at]) not in REMARKS}
    traits = traits or {at for at in coded if fold(titles[at]) in PLACES}
    sharing, seen = Counter(titles.values()), Counter[str]()
    columns = []
    for position, title in titles.items():
        seen[title] += 1
        key = f"{title} ({seen[title]})" if sharing[title] > 1 else title
        columns.append((key if title else f"column {position + 1}", position, position not in traits))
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
