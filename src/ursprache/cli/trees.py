"""``ursprache trees``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ursprache.core.data_options import DataOptions


def trees(
    *,
    options: Annotated[DataOptions | None, Parameter(name="*")] = None,
    seed: int = 1,
    out: Path | None = None,
    format: Literal["newick", "nexus"] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a sample of trees as Newick or NEXUS, with lengths in millennia.

    Example: ursprache trees --families Uralic --num-trees 10 --out uralic.nex

    Args:
        seed: The same seed gives the same trees.
        out: A file that ends in .nwk, .nex or the like, or a folder for a file per family. By default a new
            folder.
        format: By default as the file's ending says, or Newick.
        overwrite: Replace files that are there.
    """
    from ursprache.commands.trees.command import sample_trees
    from ursprache.core.files import new_folder

    given = (options or DataOptions()).recorded()
    sample = sample_trees(seed=seed, out=out, format=format, overwrite=overwrite, **given)
    print(*sample.study.notes, sep="\n")
    print(f"Written to {out or sample.write(new_folder('trees'), format)}")
