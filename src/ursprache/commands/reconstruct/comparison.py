"""Reading a user's own reconstruction, and setting it beside ours."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ursprache.commands.reconstruct.ancestors import Ancestor
from ursprache.core.clades import clade_called
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.core.words import fold, listing
from ursprache.formats.dataset import Dataset
from ursprache.formats.loading import read_grid
from ursprache.formats.tables.cells import trait_from_cells
from ursprache.formats.tables.grids import Grid, grid_from_frame
from ursprache.formats.tables.layouts import NEXT_VALUE, one_row_per_language
from ursprache.formats.tables.roles import REMARKS

COLUMNS = ("ancestor", "trait", "yours", "ours", "probability_of_yours", "probability_of_ours", "agrees")
_TITLES = dict.fromkeys(("ancestor", "clade", "proto", "protolanguage", "node"), "language") | {
    "state": "value",
    "reconstruction": "value",
}
_SYNONYMS = (("1", "present", "yes", "y", "true", "+"), ("0", "absent", "no", "n", "false", "-"))


class Claim(NamedTuple):
    """The states that a user allows an ancestor. They need not be states of the data."""

    ancestor: str
    trait: str
    states: list[str]


def read_claims(
    table: Any, ancestors: Sequence[Ancestor], traits: Sequence[Trait], dataset: Dataset
) -> tuple[list[Claim], list[str]]:
    """Read a table with the ancestors in its rows, in its columns, or in long form. Also say what was not used."""
    if isinstance(table, str) and not Path(table).expanduser().is_file():
        raise UrspracheError(f"--compare {table!r} is no file.")
    name = Path(table).name if isinstance(table, str) else "the table to compare"
    grid = read_grid(Path(table).expanduser(), None) if isinstance(table, str) else grid_from_frame(table)
    spellings = {word: each.name for each in ancestors for word in (each.clade.name, each.title, each.name)}

    def ancestors_in(cells: Sequence[str]) -> list[str]:
        """Return the ancestor that each cell names, or an empty text."""
        languoids = dataset.glottolog.languoids
        words = (languoids[cell].name if cell in languoids else cell for cell in cells)
        return [spellings.get(clade_called(word, spellings), "") for word in words]

    grid = _by_ancestor(grid, name, [bool(each) for each in ancestors_in(grid.header)], dataset, ancestors)
    columns = [[cells[at] for cells in grid.rows] for at in range(len(grid.header))]
    naming = max(range(len(columns)), key=lambda at: sum(map(bool, ancestors_in(columns[at]))))
    owners, chosen = ancestors_in(columns[naming]), {trait.id: trait for trait in traits}
    claims: list[Claim] = []
    unused = [cell for cell, owner in zip(columns[naming], owners, strict=True) if not owner]
    for at, title in enumerate(grid.header):
        trait = None
        with suppress(UrspracheError):
            trait = chosen.get(dataset.trait_id(title)) if title and at != naming else None
        if trait:
            claims += _claims(trait, owners, columns[at])
        elif at != naming and fold(title) not in REMARKS:
            unused.append(title)
    if not claims:
        raise UrspracheError(
            f"{name} gives no state of these ancestors and traits. It needs a row for each ancestor "
            f"({listing(each.name for each in ancestors)}) and a column for each trait ({listing(chosen, 3)}), or "
            "the columns ancestor, trait and state."
        )
    unused = list(dict.fromkeys(filter(None, unused)))
    notes = [f"These of {name} are no ancestors or traits of this run: {listing(unused, 8)}."]
    return claims, notes if unused else []


def _by_ancestor(
    grid: Grid, name: str, is_ancestor: list[bool], dataset: Dataset, ancestors: Sequence[Ancestor]
) -> Grid:
    """Reshape a table to a row for each ancestor. ``is_ancestor`` tells which of its titles name one."""
    if any(is_ancestor[1:]):
        header, *rows = map(list, zip(grid.header, *grid.rows, strict=True))
        return Grid(header, list(enumerate(rows)))
    header = [_TITLES.get(fold(title), title) for title in grid.header]
    titles = set(map(fold, header))
    if {"language", "trait", "value", "probability"} <= titles:
        return one_row_per_language(_likeliest(grid._replace(header=header)), name, dataset.glottolog)
    if len(header) == 2 and "value" in titles and "language" not in titles and len(ancestors) == 1:
        # A list of traits and their states can only be about the one ancestor.
        header = ["language", *header]
        grid = grid._replace(lines=[(number, [ancestors[0].name, *cells]) for number, cells in grid.lines])
    return one_row_per_language(grid._replace(header=header), name, dataset.glottolog)


def _likeliest(grid: Grid) -> Grid:
    """Keep the likeliest state of each ancestor and trait, from a table such as ``ancestors.csv``."""
    table = pd.DataFrame(grid.rows, columns=list(map(fold, grid.header)))
    shares = pd.to_numeric(table["probability"].str.replace(",", "."), errors="coerce")
    table = table.iloc[shares.fillna(0).argsort()].drop_duplicates(["language", "trait"], keep="last")
    header = ["language", "trait", "value"]
    return Grid(header, list(enumerate(table[header].to_numpy().tolist())))


def _claims(trait: Trait, owners: Sequence[str], cells: Sequence[str]) -> Iterator[Claim]:
    """Read a column, in which a state is given by its code, its meaning, or yes and no."""
    state_of: dict[str, str] = {}
    for state, label in zip(trait.states, trait.labels, strict=True):
        words = next((words for words in _SYNONYMS if label.casefold() in words), ())
        # A dash is a state only where the column has a plus too.
        state_of |= {word: state for word in words if word != "-" or "+" in cells}
    state_of |= dict(zip((*trait.labels, *trait.states), trait.states * 2, strict=True))
    state_of = {word.casefold().removesuffix("."): state for word, state in state_of.items()}
    names = list(dict.fromkeys(filter(None, owners)))
    rows_of: dict[str, list[int]] = {}
    for owner, cell in zip(owners, cells, strict=True):
        for value in cell.split(NEXT_VALUE) if owner else ():
            rows_of.setdefault(value, []).append(names.index(owner))
    # The last state is one that no cell has, so that only a missing value allows them all.
    theirs = trait_from_cells(trait.id, trait.name, rows_of, len(names), declared=(*trait.states, NEXT_VALUE))
    for name, allowed, has_value in zip(names, theirs.allowed, theirs.has_value, strict=True):
        if has_value:
            states = (
                state_of.get(word.casefold().removesuffix("."), word)
                for word in compress(theirs.states, allowed)
            )
            yield Claim(name, trait.id, list(dict.fromkeys(states)))


def compare_claims(claims: Sequence[Claim], table: pd.DataFrame) -> pd.DataFrame:
    """Return what ``comparison.csv`` holds, given ``ancestors.csv``. Without a reconstruction, ours is empty."""
    probabilities: dict[tuple[str, str], dict[str, float]] = {}
    for row in table[table["basis"] != "no descendants"].to_dict("records"):
        probabilities.setdefault((row["ancestor"], row["trait"]), {})[row["state"]] = row["probability"]
    rows: list[list[Any]] = []
    for ancestor, trait, states in claims:
        rows.append([ancestor, trait, "|".join(states), "", None, None, ""])
        if ours := probabilities.get((ancestor, trait)):
            best = max(ours, key=ours.__getitem__)
            share = sum(ours.get(state, 0.0) for state in states)
            rows[-1][3:] = [best, share, ours[best], "yes" if best in states else "no"]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(dict.fromkeys(COLUMNS[4:6], float))
