"""Joining a user's table to a source by language, and reading covariates from either."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.covariate import Covariate
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import counted, fold, listing, split_names
from ursprache.formats.dataset import Column, Dataset
from ursprache.study.supplied.matching import match

_MOST_SKEW = 2.0
"""A column without negative numbers that is more skewed than this is taken on the log scale."""


def join(dataset: Dataset, table: Dataset) -> Dataset:
    """Add a table's columns to a dataset. Rows are matched as tips are, but one may serve several languages."""
    languages, given = dataset.languages, table.languages
    matches = match(languages, np.zeros(len(languages), int), given, np.ones(len(given), bool), dataset)
    row_of = matches.row_rival | {int(row): at for at, row in enumerate(matches.row) if row >= 0}
    rows = np.array([row_of.get(language, -1) for language in range(len(languages))])
    if not row_of:
        raise UrspracheError(
            f"No row of {table.name} matches a language of {dataset.name}, by label, Glottocode, ISO code or name. "
            f"Its rows are {listing(given.label)}. A column called glottocode is the surest way."
        )
    notes = [f"Joined {table.name}: its rows match {len(row_of):,} of {counted(len(languages), 'language')}."]
    if unused := [given.label[at] for at in np.setdiff1d(np.arange(len(given)), rows)]:
        notes[0] += f" Rows that match none: {listing(unused, 3)}."
    columns = dict(dataset.columns)
    for key, column in table.columns.items():
        new_key = f"{key} ({table.name})" if key in dataset.columns else key
        if new_key != key and not column.is_remark:
            notes.append(f"Both tables have a column {key!r}. The joined one is called {new_key!r}.")
        read, numbers = partial(_joined_trait, new_key, column, rows), partial(_joined_numbers, column, rows)
        columns[new_key] = Column(new_key, read, is_remark=True, numbers=numbers)
    hashes = {**dataset.hashes, **{f"{name} (joined)": digest for name, digest in table.hashes.items()}}
    return replace(dataset, columns=columns, notes=(*dataset.notes, *notes), hashes=hashes)


def _joined_trait(key: str, column: Column, rows: Ints) -> Trait:
    trait = column.read().take(rows).without(rows < 0)
    return replace(trait, id=key, coded=int(trait.has_value.sum()))


def _joined_numbers(column: Column, rows: Ints) -> Floats | None:
    numbers = column.numbers()
    return None if numbers is None else np.where(rows < 0, np.nan, numbers[rows])


def with_covariates(study: Study, dataset: Dataset, words: Sequence[str]) -> Study:
    """Read the named columns for the study's languages, and say how each was taken."""
    row_of = {label: row for row, label in enumerate(dataset.languages.label)}
    rows = np.array([row_of[label] for label in study.languages.label])
    names = split_names(words, {fold(key) for key in dataset.columns})
    keys = {name: dataset.trait_id(name) for name in names}
    covariates = {name: read_covariate(dataset, key, rows) for name, key in keys.items()}
    notes = dict.fromkeys(map(_describe, covariates.values()))
    return replace(study, covariates=covariates, notes=(*study.notes, *notes))


def read_covariate(dataset: Dataset, key: str, rows: Ints) -> Covariate:
    """Read a column for some languages. Numbers are categories if there are only two different ones."""
    column = dataset.columns[key]
    numbers = column.numbers()
    if numbers is None:
        trait = column.read().take(rows)
        states = np.where(trait.allowed.sum(axis=1) == 1, trait.allowed.argmax(axis=1), np.nan)
        covariate = _categorical(key, states, {float(at): label for at, label in enumerate(trait.labels)})
    elif len(seen := np.unique(numbers[np.isfinite(numbers)])) <= 2:
        covariate = _categorical(key, numbers[rows], {number: f"{number:g}" for number in seen})
    else:
        covariate = Covariate(key, numbers[rows])
    known = covariate.values[covariate.has_value]
    if len(np.unique(known)) < 2:
        sameness = ", and is the same for all of those" if len(known) > 1 else ""
        raise UrspracheError(
            f"{key} is known for {len(known):,} of the {counted(len(rows), 'chosen language')}{sameness}. "
            "So it cannot explain anything."
        )
    if numbers is not None and not covariate.levels and _is_skewed(numbers[np.isfinite(numbers)]):
        smallest = numbers[numbers > 0].min()
        return Covariate(key, np.log10(np.maximum(covariate.values, smallest)), is_logarithmic=True)
    return covariate


def _categorical(key: str, codes: Floats, labels: dict[float, str]) -> Covariate:
    """Number the categories that occur."""
    seen = np.unique(codes[np.isfinite(codes)])
    values = np.where(np.isfinite(codes), np.searchsorted(seen, codes), np.nan)
    return Covariate(key, values, tuple(labels[code] for code in seen))


def _is_skewed(numbers: Floats) -> bool:
    """Tell a long upper tail. A short column cannot be very skewed, so a mean far above the median counts too."""
    if numbers.min() < 0 or len(np.unique(numbers[numbers > 0])) < 2:
        return False
    skew = np.mean(((numbers - numbers.mean()) / numbers.std()) ** 3)
    is_wide = numbers.max() >= 100 * numbers[numbers > 0].min()
    return bool(is_wide and (skew > _MOST_SKEW or numbers.mean() > 2 * np.median(numbers)))


def _describe(covariate: Covariate) -> str:
    known = covariate.values[covariate.has_value]
    if covariate.levels:
        counts = zip(covariate.levels, np.bincount(known.astype(int)), strict=True)
        kind = f"categories: {listing((f'{level} ({count:,})' for level, count in counts), 8)}"
    elif covariate.is_logarithmic:
        low, high = (f"{10**value:,.10g}" for value in (known.min(), known.max()))
        kind = f"numbers up to {high}, so skewed that they are taken on the log scale, from {low} on"
    else:
        kind = f"numbers from {known.min():,.10g} to {known.max():,.10g}"
    return f"{covariate.id} is known for {len(known):,} of {counted(len(covariate.values), 'language')}. It has {kind}."
