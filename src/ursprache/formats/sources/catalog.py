"""The published datasets that are known by name, from catalog.csv."""

import csv
from importlib.resources import files
from typing import NamedTuple

PHLOREST = "phlorest:"


class Source(NamedTuple):
    """A CLDF dataset on GitHub, at a fixed commit.

    Attributes:
        option: The option that takes its name.
        folder: Where it is kept, below the cache or URSPRACHE_DATA.
        reference: The key in references.bib of its citation and licence.
        true_family, true_unit: What a phylogeny is of and measured in, if its metadata states that wrongly.
    """

    name: str
    option: str
    folder: str
    repository: str
    commit: str
    about: str
    reference: str
    true_family: str
    true_unit: str


_TABLE = files("ursprache.formats.sources").joinpath("catalog.csv").read_text("utf-8")
SOURCES = [Source(**row) for row in csv.DictReader(_TABLE.splitlines())]
DATABASES, CLASSIFICATIONS, PHYLOGENIES = (
    {source.name: source for source in SOURCES if source.option == option}
    for option in ("--data", "--glottolog", "--trees")
)
