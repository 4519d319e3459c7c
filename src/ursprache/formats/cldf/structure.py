"""CLDF StructureDatasets, such as WALS and Grambank."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.formats.cldf.reader import FILES, Cldf, open_cldf
from ursprache.formats.cldf.table import Table
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, namesake_notes, place
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.tables.cells import trait_from_cells
from ursprache.formats.tables.numbers import numbers_from_cells
from ursprache.formats.text import digest, tidy

if TYPE_CHECKING:
    import pandas as pd


# A code's name, which is its state, and its description, by the code's ID.
Codes = Mapping[str, tuple[str, str]]
# A row's Code_ID and Value.
Pair = tuple[str, str]
_FREQUENCY = re.compile(r" *(\d+\.?\d*|\.\d+) *%? *")


def read_structure(path: Path, glottolog: Glottolog, missing: Collection[str], name: str = "") -> Dataset:
    """Read a dataset. States are the names of its codes, or without codes the values themselves."""
    cldf = open_cldf(path, "ValueTable")
    table = cldf.table("ValueTable")
    values = table.frame("languageReference", "parameterReference", "codeReference", "value", "Frequency")
    language, labels = _references(values["languageReference"])
    parameter, keys = _references(values["parameterReference"])
    pairs = values[["codeReference", "value"]].to_numpy()
    if not (any(keys) and pairs.any()):
        raise UrspracheError(f"{table.path} holds no values.")
    if "" in labels and any(keys[number] for number in set(parameter[language == labels.index("")])):
        raise UrspracheError(f"{table.path} has values without a {table.title('languageReference')}.")
    is_database = cldf.repository in {source.repository for source in DATABASES.values()}
    given = _records(cldf, set(labels) - {""}, glottolog, is_database)
    records = given if is_database else identify(given, glottolog)
    row_of = {record.label: row for row, record in enumerate(records)}
    rows = np.array([row_of.get(label, -1) for label in labels], dtype=int)[language]
    codes, has_frequencies = _codes(cldf), values["Frequency"].any()

    def interpret(key: str, entries: Ints) -> tuple[dict[str, list[int]], list[str], Counter[str]]:
        rows_of = defaultdict(list)
        for row, code, value in zip(rows[entries].tolist(), *pairs[entries].T.tolist(), strict=True):
            rows_of[code, value].append(row)
        return _interpret(key, rows_of, table, codes[key], missing)

    def read_numbers(key: str) -> Floats | None:
        cells, declared, _ = interpret(key, np.flatnonzero(parameter == keys.index(key)))
        return None if declared else numbers_from_cells(key, cells, len(records), missing)

    def with_frequencies(trait: Trait, entries: Ints) -> Trait:
        """Give their shares to the languages whose every state has a frequency, as in APiCS."""
        weights, frequencies = np.zeros(trait.allowed.shape), values["Frequency"].to_numpy()[entries]
        for text in filter(_FREQUENCY.fullmatch, set(frequencies)):
            for state, some in interpret(trait.id, entries[frequencies == text])[0].items():
                if state in trait.states:
                    weights[some, trait.states.index(state)] += float(text.strip("% "))
        is_whole = ((weights > 0) == trait.allowed).all(axis=1, keepdims=True)
        return trait.with_values(trait.allowed, weights * is_whole)

    def read(key: str, title: str) -> Trait:
        entries = np.flatnonzero(parameter == keys.index(key))
        cells, declared, nulls = interpret(key, entries)
        trait = trait_from_cells(key, title, cells, len(records), missing, declared)
        if has_frequencies:
            trait = with_frequencies(trait, entries)
        meanings = _meanings(trait, codes[key])
        return replace(trait, meanings=meanings, missing=dict(nulls + Counter(trait.missing)))

    titles = {row[0]: row[1] for row in cldf.rows("ParameterTable", "id", "name")}
    titles = {key: titles.get(key) or key for key in (*titles, *keys) if key and key in keys}
    name = name or cldf.name
    return Dataset(
        name,
        place(records, glottolog),
        {
            key: Column(title, partial(read, key, title), numbers=partial(read_numbers, key))
            for key, title in titles.items()
        },
        glottolog,
        tuple(record.groups for record in records),
        is_database=is_database,
        has_families=any(record.family for record in records),
        default_trait="81A" if is_database and "81A" in titles else "",
        notes=() if is_database else tuple(namesake_notes(given, glottolog)),
        citations=cldf.citations,
        hashes={name: digest(*(cldf.tables[part].path for part in FILES if part in cldf.tables))},
        language_column=table.title("languageReference"),
    )


def _interpret(
    key: str, rows_of: Mapping[Pair, list[int]], table: Table, codes: Codes, missing: Collection[str]
) -> tuple[dict[str, list[int]], list[str], Counter[str]]:
    """Return the languages in each state of a parameter, its declared states, and how often each text was no value."""
    names = {code: name for code, (name, _) in codes.items()}
    parse_ids, parse_values = table.parser("codeReference"), table.parser("value")
    ids = {pair: parse_ids(pair[0]) for pair in rows_of}
    values = {pair: parse_values(pair[1]) for pair in rows_of}
    # A code stands for no value if it says so, or if it only goes with an empty Value, as in D-PLACE.
    marks = {*(mark.casefold() for mark in missing or ["?", "unknown", "no data"]), "missing data"}
    blank = {code for code, name in names.items() if name.casefold() in marks}
    if any(values.values()):
        with_value = {code_id for pair in rows_of if values[pair] for code_id in ids[pair]}
        blank |= {code_id for pair in rows_of for code_id in ids[pair]} - with_value
    cells, nulls = defaultdict[str, list[int]](list), Counter[str]()
    for pair, rows in rows_of.items():
        # Datasets that give no Code_ID have the code's ID, name or number as the value.
        words = [f"{key}-{text}" if f"{key}-{text}" in codes else text for text in values[pair]]
        is_null = bool(pair[1].strip()) and not words
        if not is_null and ids[pair] and len(ids[pair]) >= len(words) and set(ids[pair]) <= set(codes):
            words = ids[pair]
        for word in sorted(set(words) - blank):
            cells[names.get(word, word)] += rows
        if blank.issuperset(words):
            nulls[names.get(words[0], words[0]) if words else pair[1].strip()] += len(rows)
    return cells, [name for code, name in names.items() if code not in blank], nulls


def _meanings(trait: Trait, codes: Codes) -> dict[str, str]:
    """Return the description of each state that is a bare number, if these tell the states apart."""
    numbered = ((name, text) for name, text in codes.values() if name.isdigit() and name in trait.states)
    meanings = {state: text for state, text in numbered if text not in ("", *trait.states)}
    return meanings if len(set(meanings.values())) == len(meanings) else {}


def _references(column: "pd.Series") -> tuple[Ints, list[str]]:
    """Return the number of the ID in each cell, and the IDs, without what nobody sees."""
    numbers, spellings = column.factorize()
    ids, merged = np.unique(np.array([tidy(text) for text in spellings], dtype=object), return_inverse=True)
    return merged[numbers], ids.tolist()


def _records(cldf: Cldf, coded: set[str], glottolog: Glottolog, is_database: bool) -> list[Record]:
    """Read the languages, sorted by ID. A database's own families give way to Glottolog's."""
    listed = cldf.tables["LanguageTable"].records() if "LanguageTable" in cldf.tables else []
    by_label = {label: Record(label) for label in coded} | {record.label: record for record in listed}
    if not is_database:
        return [by_label[label] for label in sorted(by_label)]
    return [
        record._replace(family="", glottocode=record.glottocode or glottolog.code_of_iso(record.iso))
        for record in map(by_label.__getitem__, sorted(coded))
    ]


def _codes(cldf: Cldf) -> Mapping[str, Codes]:
    """Return each parameter's codes. Those that share a name get their ID as well."""
    codes: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for key, owner, name, text in cldf.rows("CodeTable", "id", "parameterReference", "name", "description"):
        state = name or text or key
        is_taken = any(state == other for other, _ in codes[owner].values())
        codes[owner][key] = (f"{state} ({key})" if is_taken else state, text.removesuffix("."))
    return codes
