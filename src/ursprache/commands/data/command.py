"""Listing the sources of data and trees, and searching their traits."""

from collections.abc import Iterator

import pandas as pd

from ursprache.commands.data.options import DataCommand
from ursprache.commands.interface import command
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.words import fold
from ursprache.formats.citations import reference
from ursprache.formats.dataset import Dataset
from ursprache.formats.loading import load_dataset
from ursprache.formats.sources.catalog import DATABASES, SOURCES
from ursprache.formats.sources.downloads import find_folder


@command(DataCommand)
def sources(options: DataCommand) -> pd.DataFrame:
    """List the named sources, or the traits of one, or search for traits.

    Returns:
        Without arguments, each source's ``name``, the ``option`` that takes it, what it is ``about``, its
        ``place``, ``licence`` and ``citation``.
        Otherwise each trait's ``source``, ID as ``trait``, ``name``, the number of ``languages``
        with a value, and ``states``: a dict of counts, in which an ambiguous language is split evenly.
        A column that cannot be a trait has neither, but a ``note`` that says why.
    """
    data, search = options.data, options.search
    if data is None and not search:
        return pd.DataFrame(
            list(_catalogue()), columns=["name", "option", "about", "place", "licence", "citation"]
        )
    on_disk = ["uriel", *(name for name, source in DATABASES.items() if find_folder(source.folder))]
    rows = []
    for source in on_disk if data is None else [data]:
        reading = DataOptions(
            data=source, missing=options.missing, sheet=options.sheet, glottolog=options.glottolog
        )
        dataset = load_dataset(reading)
        for key in dataset.trait_ids:
            name = dataset.columns[key].name
            languages, states, note = _tally(dataset, key)
            text = " ".join(map(fold, (key, name, *states)))
            if all(fold(word) in text for word in search.split()):
                rows.append((dataset.name, key, name, languages, states, note))
    table = pd.DataFrame(rows, columns=["source", "trait", "name", "languages", "states", "note"])
    return table.astype({"languages": "Int64"})


def _catalogue() -> Iterator[tuple[str, ...]]:
    about, work = "Word order and flags from WALS and Grambank, in URIEL+", reference("urielplus")
    yield "uriel", "--data", about, "embedded", work.licence, work.text
    for source in SOURCES:
        place, work = "on disk" if find_folder(source.folder) else "to download", reference(source.reference)
        yield source.name, source.option, source.about, place, work.licence, work.text


def _tally(dataset: Dataset, key: str) -> tuple[int | None, dict[str, float], str]:
    """Count a trait's languages and states, or say why it cannot be read."""
    try:
        trait = dataset.trait(key)
    except UrspracheError as error:
        return None, {}, str(error)
    names = [
        f"{state} ({trait.meanings[state]})" if state in trait.meanings else state for state in trait.states
    ]
    if len(names) == 1:
        return trait.coded, {names[0]: trait.coded}, ""
    return int(trait.has_value.sum()), dict(zip(names, trait.counts.tolist(), strict=True)), ""
