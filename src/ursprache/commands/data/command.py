"""Listing the sources of data and trees, and searching their traits."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ursprache.core.data_options import Data, DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold
from ursprache.formats.dataset import Column, Dataset
from ursprache.formats.loading import load_dataset
from ursprache.formats.sources.catalog import CLASSIFICATIONS, DATABASES, PHYLOGENIES
from ursprache.formats.sources.downloads import find_folder


def sources(data: Data | None = None, search: str = "", **options: Any) -> pd.DataFrame:
    """List the named sources, or the traits of one, or search for traits.

    Args:
        data: A source, as ``fit`` takes it.
        search: Words that a trait's ID, name or states must all hold. Without ``data``, every source that is
            on disk is searched.
        options: ``missing``, ``sheet`` and ``glottolog``, as ``fit`` takes them.

    Returns:
        Without arguments, each source's ``name``, the ``option`` that takes it, what it is ``about`` and its
        ``place``. Otherwise each trait's ``source``, ID as ``trait``, ``name``, the number of ``languages``
        with a value, and ``states``: a dict of counts, in which an ambiguous language is split evenly.
    """
    if data is None and not search:
        return pd.DataFrame(list(_catalogue()), columns=["name", "option", "about", "place"])
    on_disk = ["uriel", *(name for name, source in DATABASES.items() if find_folder(source.folder))]
    datasets = (
        load_dataset(DataOptions(data=one, **options)) for one in (on_disk if data is None else [data])
    )
    rows = [row for dataset in datasets for row in _traits(dataset, search)]
    return pd.DataFrame(rows, columns=["source", "trait", "name", "languages", "states"])


def _catalogue() -> Iterator[tuple[str, str, str, str]]:
    yield "uriel", "--data", "Word order and flags from WALS and Grambank, in URIEL+", "embedded"
    for option, named in (("--data", DATABASES), ("--trees", PHYLOGENIES), ("--glottolog", CLASSIFICATIONS)):
        for name, source in named.items():
            yield name, option, source.about, "on disk" if find_folder(source.folder) else "to download"


def _traits(dataset: Dataset, search: str) -> Iterator[tuple[str, str, str, int, dict[str, float]]]:
    for key in dataset.trait_ids:
        column = dataset.columns[key]
        languages, states = _tally(column)
        text = " ".join(map(fold, (key, column.name, *states)))
        if all(fold(word) in text for word in search.split()):
            yield dataset.name, key, column.name, languages, states


def _tally(column: Column) -> tuple[int, dict[str, float]]:
    """Count a trait's languages and states. A column with too many states for a trait has neither."""
    try:
        trait = column.read()
    except UrspracheError:
        return 0, {}
    names = [
        f"{state} ({column.legend[state]})" if state in column.legend else state for state in trait.states
    ]
    return int(trait.has_value.sum()), dict(zip(names, trait.counts.tolist(), strict=True))
