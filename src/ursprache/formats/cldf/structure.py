"""CLDF StructureDatasets, such as WALS and Grambank."""

import functools
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait
from ursprache.formats.cldf.reader import Cldf, open_cldf
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, place
from ursprache.formats.sources.catalog import DATABASES
from ursprache.formats.tables.cells import trait_from_cells
from ursprache.formats.text import digest, tidy

if TYPE_CHECKING:
    import pandas as pd

_TERMS = ("languageReference", "parameterReference", "value", "codeReference")
_COMPONENTS = ("ValueTable", "LanguageTable", "ParameterTable", "CodeTable")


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
        raise UrspracheError(f"{table.path} has values without a {table.titles[_TERMS[0]]}.")
    is_database = cldf.repository in {source.repository for source in DATABASES.values()}
    records = _records(cldf, set(labels) - {""}, glottolog, is_database)
    row_of = {record.label: row for row, record in enumerate(records)}
    rows = np.array([row_of.get(label, -1) for label in labels], dtype=int)[language]
    states, legends = _codes(cldf)

    def read(key: str, title: str) -> Trait:
        named, at = states.get(key, {}), entries[key]
        # Datasets that give no Code_ID have the code's ID, name or number as the value.
        cell_of = {
            (given, text): named.get(given) or named.get(text) or named.get(f"{key}-{text}") or tidy(text)
            for given, text in set(zip(code[at], value[at], strict=True))
            if given in named or text not in table.nulls
        }
        cells = [cell_of.get(pair, "") for pair in zip(code[at], value[at], strict=True)]
        blanks = {"", *(missing or ["?"])}
        declared = [state for state in named.values() if state not in blanks]
        return trait_from_cells(key, title, cells, rows[at], len(records), missing, declared)

    parameters = cldf.tables.get("ParameterTable")
    titles = {row[0]: row[1] for row in parameters.rows("id", "name")} if parameters else {}
    titles = {key: tidy(titles.get(key, "")) or key for key in (*titles, *sorted(entries)) if key in entries}
    name = name or cldf.name
    return Dataset(
        name,
        place(records, glottolog),
        {
            key: Column(title, functools.partial(read, key, title), legends.get(key, {}))
            for key, title in titles.items()
        },
        glottolog,
        tuple(record.groups for record in records),
        is_database=is_database,
        has_families=any(record.family for record in records),
        default_trait="81A" if is_database and "81A" in titles else "",
        citations=cldf.citations,
        hashes={name: digest(*(cldf.tables[part].path for part in _COMPONENTS if part in cldf.tables))},
    )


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
        return identify(records, glottolog)
    return [
        record._replace(family="", glottocode=record.glottocode or glottolog.code_of_iso(record.iso))
        for record in records
    ]


def _codes(cldf: Cldf) -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]]]:
    """For each parameter, return the state of each code, and the meaning of each state that is a number."""
    states: dict[str, dict[str, str]] = {}
    legends: dict[str, dict[str, str]] = {}
    table = cldf.tables.get("CodeTable")
    for key, parameter, name, text in (
        table.rows("id", "parameterReference", "name", "description") if table else ()
    ):
        named = states.setdefault(parameter, {})
        state = tidy(name or text) or key
        named[key] = f"{state} ({key})" if state in named.values() else state
        if state.isdigit() and text and text != state:
            legends.setdefault(parameter, {})[state] = tidy(text).removesuffix(".")
    return states, legends
