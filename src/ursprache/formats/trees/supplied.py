"""Trees that the user supplies: tree files and Phlorest datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np

from ursprache.core.data_options import DEFAULT_NUM_TREES, DataOptions
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.study import Citation
from ursprache.core.words import counted, listing
from ursprache.formats.cldf.reader import open_cldf
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, place
from ursprache.formats.sources.catalog import PHLOREST, PHYLOGENIES, TRUE_UNITS
from ursprache.formats.sources.downloads import find_folder, obtain
from ursprache.formats.text import digest
from ursprache.formats.trees.reader import FORMATS, TreeSet, read_trees

NEGATIVE_SHARE = 0.02
LONGEST = 1e15
_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True, eq=False)
class Supplied:
    """Alternative trees of one set of tips, with no negative or missing lengths.

    Attributes:
        origin: The source or file, to show to people.
        stem: The name of the root if nothing gives a better one.
        family: The name of the root that a published dataset gives.
        tips: The languages that ``Forest.language`` counts.
        trees: With times in the unit of the file.
        available: How many trees the file has.
        unit: The unit that a published dataset states.
    """

    origin: str
    stem: str
    tips: Languages
    trees: Sequence[Forest]
    available: int
    hash: str
    family: str = ""
    unit: str = ""
    is_published: bool = False
    notes: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()


def tree_files_in(given: str) -> list[str]:
    """Return the tree files of a plain folder. Anything else stands for itself."""
    path = Path(given).expanduser()
    if not path.is_dir() or (path / "cldf").is_dir() or any(path.glob("*-metadata.json")):
        return [given]
    files = [file for file in sorted(path.glob("[!.]*")) if _unpacked(file).suffix.lower() in FORMATS]
    if not files:
        raise UrspracheError(
            f"{given} holds no Phlorest dataset and no file that ends in {', '.join(FORMATS)}."
        )
    return list(map(str, files))


def read_supplied(given: str, options: DataOptions, glottolog: Glottolog) -> list[Supplied]:
    """Read ``phlorest:NAME``, a Phlorest folder or a tree file."""
    if given.lower().startswith(PHLOREST):
        name = given[len(PHLOREST) :]
        folder = find_folder(f"phlorest/{name}") if name else None
        if folder is None:
            name = choose(name, [key.removeprefix(PHLOREST) for key in PHYLOGENIES], "Phlorest dataset")
        return _read_phlorest(folder or obtain(PHYLOGENIES[PHLOREST + name]), options, glottolog)
    path = Path(given).expanduser()
    if path.is_dir() or path.suffix == ".json":
        return _read_phlorest(path, options, glottolog)
    return _read_file(path, options, glottolog, [])


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path


def _read_file(path: Path, options: DataOptions, glottolog: Glottolog, known: list[Record]) -> list[Supplied]:
    record_of = {record.label: record for record in known}
    stem = _unpacked(path).stem
    content = digest(path)
    found = []
    for trees in read_trees(path, options.num_trees or DEFAULT_NUM_TREES, options.burn_in, options.thin):
        records = [record_of.get(label) or Record(label) for label in trees.labels]
        tips = place(identify(records, glottolog), glottolog)
        notes = _mend_lengths(trees, path.name)
        found.append(Supplied(path.name, stem, tips, trees.trees, trees.available, content, notes=notes))
    return found


def _read_phlorest(path: Path, options: DataOptions, glottolog: Glottolog) -> list[Supplied]:
    """Read the posterior sample if there is one, and else the summary tree."""
    cldf = open_cldf(path, "TreeTable")
    trees = list(cldf.table("TreeTable").rows("treeType", "mediaReference", "treeBranchLengthUnit"))
    _, media, unit = max(trees, key=lambda row: row[0] == "sample", default=("", "", ""))
    urls = [url for key, url in cldf.table("MediaTable").rows("id", "downloadUrl") if key == media]
    file = cldf.folder / unquote(urlparse(urls[0] if urls else "").path).lstrip("/")
    if not file.is_file():
        raise UrspracheError(f"{cldf.folder} lacks the file that holds its trees, {file.name}.")
    records = [record._replace(family="") for record in cldf.table("LanguageTable").records()]
    subject = cldf.metadata.get("dc:subject")
    origin = PHLOREST + cldf.name
    true_unit = TRUE_UNITS.get(cldf.repository, unit)
    notes = [f"{origin} states {unit} but is in {true_unit}: corrected."] if true_unit != unit else []
    return [
        replace(
            part,
            origin=origin,
            stem=cldf.name,
            family=str(subject.get("family") or "") if isinstance(subject, dict) else "",
            unit="substitutions" if true_unit == "change" else true_unit,
            is_published=True,
            notes=(*notes, *(note.replace(file.name, origin) for note in part.notes)),
            citations=cldf.citations,
        )
        for part in _read_file(file, options, glottolog, records)
    ]


def _mend_lengths(trees: TreeSet, name: str) -> tuple[str, ...]:
    """Refuse missing lengths and large negative ones, and set small negative ones to zero."""
    mended = 0
    for tree, title in zip(trees.trees, trees.titles, strict=True):
        if (absent := np.flatnonzero(~np.isfinite(tree.time))).size:
            which = "its branches" if len(absent) == len(tree) - 1 else _branch(tree, absent[0], trees.labels)
            raise UrspracheError(
                f"{title} gives no length for {which}. Supply a tree with branch lengths, or let "
                "--trees dated build trees from the classification."
            )
        if tree.time.max() > LONGEST:
            branch = _branch(tree, int(tree.time.argmax()), trees.labels)
            raise UrspracheError(f"{title}: {branch} is too long for any unit, at {tree.time.max():g}.")
        if tree.time.min() < 0:
            node, height = int(tree.time.argmin()), tree.heights[0]
            if tree.time[node] < -NEGATIVE_SHARE * height:
                raise UrspracheError(
                    f"{title}: {_branch(tree, node, trees.labels)} has the negative length "
                    f"{tree.time[node]:g}, more than {NEGATIVE_SHARE:.0%} of the tree's height, {height:g}."
                )
            mended += int((tree.time < 0).sum())
            tree.time.clip(min=0, out=tree.time)
    return (
        (f"Set {counted(mended, 'negative branch', 'negative branches')} of {name} to zero.",)
        if mended
        else ()
    )


def _branch(tree: Forest, node: int, labels: Sequence[str]) -> str:
    """Name a branch by the tips below it, which are the run of nodes that ends in it."""
    first = node
    while first and tree.parent[first - 1] <= node:
        first -= 1
    rows = tree.language[first : node + 1]
    return f"the branch above {listing((labels[row] for row in rows[rows >= 0]), 3)}"
