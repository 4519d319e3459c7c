"""The options of ``trees``."""

from typing import Annotated

from ursprache.core.data_options import DataOptions
from ursprache.core.options import FolderOptions, SeedOptions
from ursprache.core.parsing import one_of


class TreesCommand(FolderOptions, SeedOptions, DataOptions):
    """Write a sample of trees as Newick or NEXUS, with lengths in millennia.

    They are the trees that a fit with the same options and seed uses. Where the data has no default trait and
    none is named, the tips are the languages of all its traits.

    Example: ursprache trees --families Uralic --num-trees 10 --out uralic.nex

    Attributes:
        format: newick or nexus. By default as the file's ending says, or Newick.
        out: A file that ends in .nwk, .nex or the like, or a folder for a file per family. Without it the
            command makes a new folder, and the Python function writes nothing.
        overwrite: Replace that file, or the trees that the folder already holds.
    """

    format: Annotated[str | None, one_of("format", "newick", "nexus")] = None
