"""Drawing a sample of trees, and writing it for other programs."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.files import atomic_file, atomic_folder, check_free, write_csv
from ursprache.core.study import Fate, Study
from ursprache.formats.loading import load_dataset
from ursprache.formats.trees.reader import FORMATS
from ursprache.formats.trees.writer import newick, nexus
from ursprache.study.attach import attach_trees
from ursprache.study.selection import select

_LANGUAGES = "languages.csv"


@dataclass(frozen=True, eq=False)
class Trees:
    """A sample of trees for each family. Lengths are millennia if the trees are dated."""

    study: Study

    @property
    def families(self) -> tuple[str, ...]:
        """The names of the roots."""
        return self.study.trees.names

    def newick(self, family: str) -> list[str]:
        """Return the different trees of one family as Newick text."""
        number = self.families.index(choose(family, self.families, "family"))
        return [text for _, text in self._texts([number], with_rates=False)]

    def write(self, out: str | os.PathLike[str], format: str | None = None, overwrite: bool = False) -> Path:
        """Write to one file if ``out`` ends as tree files do, and else to a folder with a file per family.

        One file holds the first tree of every family, then the second, and so on. ``format`` is ``newick`` or
        ``nexus``, by default as the ending says, or Newick. NEXUS also has the rate of each branch.
        """
        path, format = _target(out, format, overwrite)
        if path.suffix.lower() in FORMATS:
            with atomic_file(path) as scratch:
                self._write(scratch, range(len(self.families)), format)
            return path
        import pandas as pd

        stems = self.file_stems()
        suffix = ".nex" if format == "nexus" else ".nwk"
        check_free(path, overwrite, tuple(stem + suffix for stem in stems))
        with atomic_folder(path, last=_LANGUAGES) as scratch:
            for number, stem in enumerate(stems):
                self._write(scratch / f"{stem}{suffix}", [number], format)
            write_csv(pd.DataFrame(list(self.study.fates), columns=list(Fate._fields)), scratch / _LANGUAGES)
        return path

    def file_stems(self) -> list[str]:
        """Name a file for each family, so that no file system confuses two or leaves the folder."""
        stems: dict[str, str] = {}
        for number, family in enumerate(self.families, 1):
            stem = re.sub(r"[^\w -]+", "_", family)[:60].strip(" -") or "tree"
            while stem.casefold() in stems:
                stem = f"{stem}-{number}"
            stems[stem.casefold()] = stem
        return list(stems.values())

    def _texts(self, numbers: Sequence[int], *, with_rates: bool) -> Iterator[tuple[str, str]]:
        sample = self.study.trees
        for version, forest in enumerate(sample.forests[: max(sample.distinct[k] for k in numbers)], 1):
            for number in numbers:
                tree = forest.tree(number)
                has_rates = with_rates and (tree.rate != 1).any()
                comments = [f"&rate={rate:.4g}" for rate in tree.rate.tolist()] if has_rates else None
                (text,) = newick(tree, self.study.languages.label, comments=comments)
                yield f"{self.families[number]}_{version}", text

    def _write(self, path: Path, numbers: Sequence[int], format: str) -> None:
        texts = self._texts(numbers, with_rates=format == "nexus")
        trees = [self.study.trees.forests[0].tree(number) for number in numbers]
        labels = sorted(self.study.languages.label[row] for tree in trees for row in tree.language[tree.tips])
        remark = "Branch lengths are in millennia." if self.study.trees.dated else ""
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(
                nexus(texts, labels, remark) if format == "nexus" else (f"{t}\n" for _, t in texts)
            )


def sample_trees(
    *,
    seed: int = 1,
    out: str | os.PathLike[str] | None = None,
    format: str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Trees:
    """Return the trees that a fit with the same options and seed uses, and write them to any ``out``.

    Where the data has no default trait and none is named, the tips are the languages of all its traits.
    """
    chosen = DataOptions(**options)
    if out is not None:
        _target(out, format, overwrite)
    dataset = load_dataset(chosen)
    every_trait = bool(chosen.trait) or not dataset.default_trait
    trees = Trees(attach_trees(select(dataset, chosen, every_trait=every_trait), chosen, seed))
    if out is not None:
        trees.write(out, format, overwrite)
    return trees


def _target(out: str | os.PathLike[str], format: str | None, overwrite: bool) -> tuple[Path, str]:
    """Check that a path may be written, and settle the format."""
    path = Path(out).expanduser()
    implied = FORMATS.get(path.suffix.lower())
    if implied and path.is_dir():
        raise UrspracheError(f"{path} is a folder, but is named like a tree file. Give another --out.")
    check_free(path.parent if implied else path, overwrite, (path.name if implied else _LANGUAGES,))
    return path, choose(format or implied or "newick", ("newick", "nexus"), "format")
