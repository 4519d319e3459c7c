"""Turning a table into languages and traits."""

import functools
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Fate
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, means_no_family, namesake_notes, place
from ursprache.formats.tables.cells import MISSING, trait_from_cells, trait_from_probabilities
from ursprache.formats.tables.grids import Grid
from ursprache.formats.tables.layouts import NEXT_VALUE, one_row_per_language
from ursprache.formats.tables.numbers import numbers_from_cells
from ursprache.formats.tables.records import is_known, read_records, with_family
from ursprache.formats.tables.roles import NAMING_ROLES, PLACES, REMARKS, settle_roles

# The labels of rows that are no languages.
_FOOTERS = frozenset({"", "total", "totals", "grandtotal", "sum", "count"})


def read_table(grid: Grid, name: str, glottolog: Glottolog, missing: Collection[str] = ()) -> Dataset:
    """Turn a grid into languages and traits. Rows that name the same language merge."""
    lines = [line for line in grid.lines if line[1] != grid.header and not _is_comment(line[1])]
    grid = one_row_per_language(grid._replace(lines=lines), name, glottolog)
    roles = grid.roles or settle_roles(grid.header, grid.rows)
    naming = {role: roles[role] for role in NAMING_ROLES if role in roles}
    lines, skipped = [], []
    for number, cells in grid.lines:
        label = next((cells[at] for role, at in naming.items() if is_known(cells[at], role)), "")
        # In lower case, "sum" is a code of WALS and of ISO.
        if label == "sum" or fold(label) not in _FOOTERS:
            lines.append((number, cells))
        else:
            skipped.append(Fate(label or f"line {number}", "row", "dropped", "names no language"))
    if not lines:
        raise UrspracheError(f"{name} has no rows with a language below its header.")
    records = read_records(lines, roles, name)
    if "family" in roles:
        records = _filled_down(records, [cells[roles["family"]] for _, cells in lines], name, glottolog)
    merged, rows = _merged(records)
    notes = [*grid.notes, *namesake_notes(merged, glottolog)]
    if repeats := [merged[row].label for row in sorted((Counter(rows) - Counter(set(rows))).elements())]:
        reason = "repeats another row; where they disagree, the language has either value"
        skipped += [Fate(label, "row", "dropped", reason) for label in repeats]
        names = listing(dict.fromkeys(repeats))
        notes.append(f"Merged {counted(len(repeats), 'row')} with another of the same language: {names}.")

    def rows_by_cell(position: int) -> dict[str, list[int]]:
        rows_of = defaultdict(list)
        for row, (_, cells) in zip(rows, lines, strict=True):
            for cell in cells[position].split(NEXT_VALUE):
                rows_of[cell].append(row)
        return rows_of

    def read(key: str, title: str, position: int) -> Trait:
        if key in grid.states:
            return trait_from_probabilities(key, rows_by_cell(position), len(merged), grid.states[key])
        return trait_from_cells(key, title, rows_by_cell(position), len(merged), (*grid.missing, *missing))

    def read_numbers(key: str, position: int) -> Floats | None:
        return numbers_from_cells(key, rows_by_cell(position), len(merged), (*grid.missing, *missing))

    columns = {}
    for key, position, is_remark in _trait_columns(grid._replace(lines=lines), roles):
        title, numbers = grid.names.get(key) or key, functools.partial(read_numbers, key, position)
        columns[key] = Column(
            title, functools.partial(read, key, title, position), is_remark, numbers=numbers
        )
    position, *_ = naming.values()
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
        language_column=(grid.header[position] or f"column {position + 1}") if grid.is_titled else "",
        sheet=grid.sheet,
    )


def _merged(records: Sequence[Record]) -> tuple[list[Record], list[int]]:
    """Return one record per language, sorted by label, and the position there of each given record.

    Records are of one language if their labels differ at most in case, a final full stop or underscores for spaces,
    and they do not give different codes or families. Namesakes are told apart by a suffix.
    """
    namesakes = defaultdict(list)
    for record in records:
        spelling = record.label.casefold().replace("_", " ").removesuffix(".")
        namesakes[spelling if len(record.label) > 2 else record.label].append(record)
    merged: dict[str, Record] = {}
    label_of = {}
    for group in namesakes.values():
        if len(group) == 1:
            merged[group[0].label] = group[0]
            continue
        given = {key: {getattr(record, key) for record in group} for key in ("glottocode", "iso", "family")}
        field = next((key for key, values in given.items() if len(values - {""}) > 1), None)
        plain = min(record.label for record in group)
        for record in sorted(group, key=repr):
            label = label_of[record] = f"{plain} [{getattr(record, field)}]" if field else plain
            record = record._replace(label=label, name=record.name or (plain if field else ""))
            # The first row to know a field gives it. Only NaN differs from itself.
            pairs = zip(merged.get(label, record), record, strict=True)
            merged[label] = Record._make(old if old != "" and old == old else new for old, new in pairs)
    row_of = {label: row for row, label in enumerate(sorted(merged))}
    rows = [row_of[label_of.get(record, record.label)] for record in records]
    return [merged[label] for label in row_of], rows


def _filled_down(records: list[Record], cells: list[str], name: str, glottolog: Glottolog) -> list[Record]:
    """Where each family is typed only on the first row of its group, give it to the rows below too.

    An empty cell may also mean Glottolog's family. So Glottolog must agree, or else the user is asked.
    """
    typed = [cell for cell in cells if cell]
    if not records[0].family or len(set(typed)) < len(typed) or any(map(means_no_family, typed)):
        return records
    completed = records[:1]
    for record, cell in zip(records[1:], cells[1:], strict=True):
        completed.append(record if cell else with_family(record, completed[-1].family))
    blank = [record for record, cell in zip(completed, cells, strict=True) if not cell]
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


def _trait_columns(grid: Grid, roles: Mapping[str, int]) -> Iterator[tuple[str, int, bool]]:
    """Yield the ID and position of each column without a role, and whether it is only a remark.

    Columns that share a title are numbered, so that none is taken for another.
    """
    titles, rows = {at: title for at, title in enumerate(grid.header) if at not in roles.values()}, grid.rows
    coded = [at for at in titles if titles[at] and any(row[at].casefold() not in MISSING for row in rows)]
    states = {state for states in grid.states.values() for state in states}
    traits = {at for at in coded if fold(titles[at]) not in REMARKS and titles[at] not in states}
    traits = traits or {at for at in coded if fold(titles[at]) in PLACES}
    sharing, seen = Counter(titles.values()), Counter[str]()
    for position, title in titles.items():
        seen[title] += 1
        key = f"{title} ({seen[title]})" if sharing[title] > 1 else title
        yield key if title else f"column {position + 1}", position, position not in traits


def _is_comment(cells: Sequence[str]) -> bool:
    """Tell a comment, or the fence or the rule of a table in Markdown."""
    if all(re.fullmatch("(:?--+:?)?", cell) for cell in cells):
        return True
    return cells[0].startswith(("# ", "```")) or (cells[0].startswith("#") and not any(cells[1:]))
