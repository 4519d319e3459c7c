"""Drawing a sample of trees, and writing it for other programs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

import pandas as pd

from ursprache.commands.interface import command, record
from ursprache.commands.outcome import Tabular
from ursprache.commands.session import inputs_of, open_session
from ursprache.commands.trees.options import TreesCommand
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import choose
from ursprache.core.files import atomic_file
from ursprache.core.limits import MAX_TREES
from ursprache.core.study import Study
from ursprache.formats.trees.reader import FORMATS, read_trees
from ursprache.formats.trees.writer import newick, nexus, tip_labels
from ursprache.phylogeny.subtrees import without_single_children
from ursprache.runs.destination import check_file, writing_to
from ursprache.runs.folder import text_writer
from ursprache.study.attach import attach_trees
from ursprache.study.prepare import load_dataset
from ursprache.study.selection import select


class Trees(Tabular):
    """A sample of trees for each family. Lengths are millennia if the trees are dated.

    Attributes:
        languages: What became of each row of the data, and the ``tip`` that stands for it in these trees.
        study: The languages and the trees as arrays. A result that was loaded has only the files.
    """

    kind = "trees"
    stems: ClassVar = {"languages": "languages"}
    languages: pd.DataFrame
    study: Study | None = None

    @property
    def families(self) -> tuple[str, ...]:
        """The names of the roots."""
        return tuple(self.summary["families"])

    def newick(self, family: str) -> list[str]:
        """Return the different trees of one family as Newick text."""
        family = choose(family, self.families, "family")
        if self.study is not None:
            return [line.strip() for line in tree_lines(self.study, "newick", [self.families.index(family)])]
        (stored,) = read_trees(Path(self.folder or "", self.summary["families"][family]), MAX_TREES)
        return [text for tree in stored.trees for text in newick(tree, stored.labels)]


@command(TreesCommand)
def sample_trees(options: TreesCommand) -> Trees:
    path = Path(options.out or "").expanduser()
    if path.suffix.lower() not in FORMATS:
        with open_session(Trees, options) as session:
            return session.keep(_as_result(study_on_trees(options, options.seed), options))
    check_file(path, options.overwrite, inputs_of(options))
    study = study_on_trees(options, options.seed)
    with writing_to(path), atomic_file(path) as scratch:
        text_writer(partial(tree_lines, study, options.format or FORMATS[path.suffix.lower()]))(scratch)
    trees = _as_result(study, options)
    trees.folder = path
    return trees


def study_on_trees(options: DataOptions, seed: int) -> Study:
    """Return the languages and trees of a fit, whether or not their traits could be fitted."""
    dataset = load_dataset(options)
    every_trait = bool(options.trait) or not dataset.default_trait
    return attach_trees(select(dataset, options, every_trait=every_trait), options, seed)


def _as_result(study: Study, options: TreesCommand) -> Trees:
    suffix = ".nex" if options.format == "nexus" else ".nwk"
    names = [stem + suffix for stem in file_stems(study.trees.names)]
    exports = {
        name: text_writer(partial(tree_lines, study, options.format or "newick", [number]))
        for number, name in enumerate(names)
    }
    summary = {
        "families": dict(zip(study.trees.names, names, strict=True)),
        "dated": bool(study.trees.dated),
        "notes": list(study.notes),
        "settings": record("trees", options),
    }
    fates, labels = study.fate_table(), study.languages.label
    tips = fates["language"].map(dict(zip(labels, tip_labels(labels), strict=True)))
    trees = Trees(
        summary, exports, languages=fates.assign(tip=tips.where(fates["status"] != "dropped").fillna(""))
    )
    trees.study = study
    return trees


def file_stems(families: Iterable[str]) -> list[str]:
    """Name a file for each family, so that no file system confuses two or leaves the folder."""
    stems: dict[str, str] = {}
    for number, family in enumerate(families, 1):
        stem = re.sub(r"[^\w -]+", "_", family)[:60].strip(" -") or "tree"
        while stem.casefold() in stems:
            stem = f"{stem}-{number}"
        stems[stem.casefold()] = stem
    return list(stems.values())


def tree_lines(study: Study, format: str, families: Sequence[int] = ()) -> Iterable[str]:
    """Return a file of the trees of the families with these numbers, by default all.

    It holds the first tree of every family, then the second, and so on. NEXUS also has the rate of each branch.
    """
    sample, families = study.trees, families or range(len(study.trees.names))
    rows = [row for number in families for row in sample.forests[0].tree(number).language if row >= 0]
    labels = tip_labels(study.languages.label)

    def named_trees() -> Iterator[tuple[str, str]]:
        for version, forest in enumerate(sample.forests[: max(sample.distinct[k] for k in families)], 1):
            for number in families:
                tree = without_single_children(forest.tree(number))
                has_rates = format == "nexus" and (tree.rate != 1).any()
                comments = [f"&rate={rate:.4g}" for rate in tree.rate.tolist()] if has_rates else None
                (text,) = newick(tree, labels, comments=comments)
                yield f"{sample.names[number]}_{version}", text

    if format == "newick":
        return (f"{text}\n" for _, text in named_trees())
    remark = "Branch lengths are in millennia." if sample.dated else ""
    return nexus(named_trees(), sorted(labels[row] for row in rows), remark)
