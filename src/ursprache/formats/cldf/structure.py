"""CLDF StructureDatasets, such as WALS and Grambank."""

import functools
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.formats.cldf.reader import FILES, Cldf, open_cldf
from ursprache.formats.cldf.table import Table
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, namesake_notes, place
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.tables.cells import trait_from_cells
from ursprache.formats.text import digest, tidy

if TYPE_CHECKING:
    import pandas as pd

_TERMS = ("languageReference", "parameterReference", "value", "codeReference")


class Code(NamedTuple):
    """A value that a parameter may have: the name of its state, and its description."""

    state: str
    description: str


def read_structure(
    path: Path, glottolog: Glottolog, missing: Collection[str] = (), name: str = ""
) -> Dataset:
    """Read a dataset. States are the names of its codes, or without codes the values themselves."""
    cldf = open_cldf(path, "ValueTable")
    table = cldf.table("ValueTable")
    values = table.frame(*_TERMS)
    if not set(_TERMS[:2]) < set(values.columns):
        raise table.lacking(*_TERMS[:3])
    value, code = values.reindex(columns=_TERMS[2:], fill_value="").to_numpy(dtype=object).T
    language, labels = _references(values["languageReference"])
    parameter, keys = _references(values["parameterReference"])
    groups = np.split(np.argsort(parameter, kind="stable"), np.cumsum(np.bincount(parameter))[:-1])
    entries = {key: group for key, group in zip(keys, groups, strict=False) if key}
    if not entries:
        raise UrspracheError(f"{table.path} holds no values.")
    if "" in labels and any(keys[number] for number in set(parameter[language == labels.index("")])):
        raise UrspracheError(f"{table.path} has values without a {table.title('languageReference')}.")
    is_database = cldf.repository in {source.repository for source in DATABASES.values()}
    given = _records(cldf, set(labels) - {""}, glottolog, is_database)
    records = given if is_database else identify(given, glottolog)
    row_of = {record.label: row for row, record in enumerate(records)}
    rows = np.array([row_of.get(label, -1) for label in labels], dtype=int)[language]
    codes = _codes(cldf)

    def read(key: str, title: str) -> Trait:
        pairs = list(zip(code[entries[key]], value[entries[key]], strict=True))
        states_of, declared, nulls = _interpret(key, Counter(pairs), table, codes.get(key, {}), missing)
        cells = [state for pair in pairs for state in states_of[pair]]
        owners = np.repeat(rows[entries[key]], [len(states_of[pair]) for pair in pairs])
        trait = trait_from_cells(key, title, cells, owners, len(records), missing, declared)
        meanings = _meanings(trait, codes.get(key, {}).values())
        return replace(trait, meanings=meanings, missing=dict(nulls + Counter(trait.missing)))

    parameters = cldf.tables.get("ParameterTable")
    titles = {row[0]: row[1] for row in parameters.rows("id", "name")} if parameters else {}
    titles = {key: titles.get(key) or key for key in (*titles, *sorted(entries)) if key in entries}
    name = name or cldf.name
    return Dataset(
        name,
        place(records, glottolog),
        {key: Column(title, functools.partial(read, key, title)) for key, title in titles.items()},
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
    key: str,
    tally: Counter[tuple[str, str]],
    table: Table,
    codes: Mapping[str, Code],
    missing: Collection[str],
) -> tuple[dict[tuple[str, str], list[str]], list[str], Counter[str]]:
    """Read one parameter's pairs of Code_ID and Value.

    Returns:
        The states of each pair, the states that the codes declare, and how often each text was no value.
    """
    parse_ids, parse_values = table.parser("codeReference"), table.parser("value")
    ids = {pair: parse_ids(pair[0]) for pair in tally}
    values = {pair: parse_values(pair[1]) for pair in tally}
    # A code stands for no value if it says so, or if it only goes with an empty Value, as in D-PLACE.
    marks = {*(mark.casefold() for mark in missing or ["?"]), "missing data"}
    blank = {code_id for code_id, code in codes.items() if code.state.casefold() in marks}
    if any(values.values()):
        with_value = {code_id for pair in tally if values[pair] for code_id in ids[pair]}
        blank |= {code_id for pair in tally for code_id in ids[pair]} - with_value
    states_of: dict[tuple[str, str], list[str]] = {}
    nulls: Counter[str] = Counter()
    for pair, count in tally.items():
        # Datasets that give no Code_ID have the code's ID, name or number as the value.
        words = [f"{key}-{text}" if f"{key}-{text}" in codes else text for text in values[pair]]
        is_null = bool(pair[1].strip()) and not words
        if not is_null and ids[pair] and len(ids[pair]) >= len(words) and set(ids[pair]) <= set(codes):
            words = ids[pair]
        states = [codes[word].state if word in codes else tidy(word) for word in words]
        states_of[pair] = [state for word, state in zip(words, states, strict=True) if word not in blank]
        if not states_of[pair]:
            nulls[states[0] if states else pair[1].strip()] += count
    return states_of, [code.state for code_id, code in codes.items() if code_id not in blank], nulls


def _meanings(trait: Trait, codes: Collection[Code]) -> dict[str, str]:
    """Return the description of each state that is a bare number, if these tell the states apart."""
    numbered = (code for code in codes if code.state.isdigit() and code.state in trait.states)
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
    records = [by_label[label] for label in sorted(coded if is_database else by_label)]
    if not is_database:
        return records
    return [
        record._replace(family="", glottocode=record.glottocode or glottolog.code_of_iso(record.iso))
        for record in records
    ]


def _codes(cldf: Cldf) -> dict[str, dict[str, Code]]:
    """Return each parameter's codes, by their IDs."""
    codes: dict[str, dict[str, Code]] = {}
    if table := cldf.tables.get("CodeTable"):
        for key, parameter, name, text in table.rows("id", "parameterReference", "name", "description"):
            siblings = codes.setdefault(parameter, {})
            state = name or text or key
            is_taken = any(state == code.state for code in siblings.values())
            siblings[key] = Code(f"{state} ({key})" if is_taken else state, text.removesuffix("."))
    return codes
