"""Trees that the user supplies: tree files and Phlorest datasets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.data_options import DEFAULT_NUM_TREES, DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.study import Citation
from ursprache.core.words import counted, listing
from ursprache.formats.cldf.reader import open_cldf
from ursprache.formats.languages.glottolog import Glottolog
from ursprache.formats.languages.placing import Record, identify, place
from ursprache.formats.sources.catalog import PHLOREST, PHYLOGENIES
from ursprache.formats.sources.downloads import obtain_phylogeny
from ursprache.formats.tables.grids import grid_from_text
from ursprache.formats.tables.records import read_records
from ursprache.formats.tables.roles import find_roles
from ursprache.formats.text import digest, read_text
from ursprache.formats.trees.reader import FORMATS, TreeSet, read_trees

NEGATIVE_SHARE = 0.02
LONGEST = 1e15
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_TAXA = "taxa.csv"
_UNDATED = ("change", "arbitrary", "none")


@dataclass(eq=False, kw_only=True)
class Supplied(TreeSet):
    """Alternative trees of known languages, with no negative or missing lengths.

    Attributes:
        origin: The source or file, to show to people.
        stem: The name of the root if nothing gives a better one.
        family: The name of the root that a published dataset gives.
        tips: The languages that ``Forest.language`` counts.
        inner_nodes: For each inner label that all the trees have, its node in each of them.
        is_guessed: For each tip, whether only its name tells which language it is.
        unit: The unit that a published dataset states.
    """

    origin: str
    stem: str
    tips: Languages
    hash: str
    inner_nodes: Mapping[str, Ints]
    is_guessed: Bools
    family: str = ""
    unit: str = ""
    citations: tuple[Citation, ...] = ()


def tree_files_in(given: str) -> list[str]:
    """Return the tree files of a plain folder. Anything else stands for itself.

    A folder of D-PLACE has a posterior sample and its summary, of which the sample is used.
    """
    path = Path(given).expanduser()
    if not path.is_dir() or (path / "cldf").is_dir() or any(path.glob("*-metadata.json")):
        return [given]
    files = [file for file in sorted(path.glob("[!.]*")) if _without_packing(file).suffix.lower() in FORMATS]
    if not files:
        raise UrspracheError(
            f"{given} holds no Phlorest dataset and no file that ends in {', '.join(FORMATS)}."
        )
    if any(file.name.startswith("posterior.") for file in files):
        files = [file for file in files if not file.name.startswith("summary.")]
    return list(map(str, files))


def read_supplied(given: str, options: DataOptions, glottolog: Glottolog) -> list[Supplied]:
    """Read ``phlorest:NAME``, a Phlorest folder or a tree file."""
    if given.lower().startswith(PHLOREST):
        return _read_phlorest(obtain_phylogeny(given[len(PHLOREST) :]), options, glottolog)
    path = Path(given).expanduser()
    if path.is_dir() or path.suffix == ".json":
        return _read_phlorest(path, options, glottolog)
    if not (taxa := path.with_name(_TAXA)).is_file():
        return list(_read_file(path, options, glottolog, []))
    grid = grid_from_text(read_text(taxa), _TAXA)
    records = read_records(grid.lines, find_roles(grid.header), _TAXA)
    coded = {record.label for record in records if record.glottocode}
    sets = list(_read_file(path, options, glottolog, records))
    if count := sum(label in coded for supplied in sets for label in supplied.tips.label):
        sets[0].notes += (f"{_TAXA} gave Glottocodes to {counted(count, 'tip')} of {path.name}.",)
        sets[0].hash = digest(path, taxa)
    return sets


def _without_packing(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path


def _read_file(
    path: Path, options: DataOptions, glottolog: Glottolog, known: list[Record]
) -> Iterator[Supplied]:
    """Read a file of trees, of whose tips the ``known`` records may tell more than their labels do."""
    record_of = {record.label: record._replace(family="") for record in known}
    origin, stem, content = path.name, _without_packing(path).stem, digest(path)
    if stem in ("posterior", "summary"):
        stem = path.resolve().parent.name
        origin = f"{stem}/{origin}"
    for sample in read_trees(path, options.num_trees or DEFAULT_NUM_TREES, options.burn_in, options.thin):
        records = [record_of.get(label) or Record(label) for label in sample.labels]
        _mend_lengths(sample, origin)
        _drop_unsettled_start(sample, origin)
        everywhere = sorted(set(sample.labelled[0]).intersection(*sample.labelled))
        is_coded = [bool(record.glottocode or glottolog.code_in(record.label)) for record in records]
        yield Supplied(
            **vars(sample),
            origin=origin,
            stem=stem,
            tips=place(identify(records, glottolog), glottolog),
            hash=content,
            inner_nodes={
                label: np.array([nodes[label] for nodes in sample.labelled]) for label in everywhere
            },
            is_guessed=~np.array(is_coded),
        )


def _read_phlorest(path: Path, options: DataOptions, glottolog: Glottolog) -> list[Supplied]:
    """Read the posterior sample if there is one, and else the summary tree."""
    cldf = open_cldf(path, "TreeTable")
    trees = cldf.table("TreeTable").rows("mediaReference", "treeType", "treeBranchLengthUnit")
    media, _, unit = max(trees, key=lambda row: row[1] == "sample", default=("", "", ""))
    urls = [url for key, url in cldf.table("MediaTable").rows("id", "downloadUrl") if key == media]
    file = cldf.folder / unquote(urlparse(urls[0] if urls else "").path).lstrip("/")
    if not file.is_file():
        raise UrspracheError(f"{cldf.folder} lacks the file that holds its trees, {file.name}.")
    records = cldf.table("LanguageTable").records()
    subject = cldf.metadata.get("dc:subject")
    subject = subject if isinstance(subject, dict) else {}
    origin, unit = PHLOREST + cldf.name, unit or str(subject.get("scaling") or "")
    listed = PHYLOGENIES.get(cldf.repository.replace("/", ":"))
    true_unit = (listed and listed.true_unit) or unit
    notes = [f"{origin} states {unit} but is in {true_unit}: corrected."] if true_unit != unit else []
    return [
        replace(
            part,
            origin=origin,
            stem=cldf.name,
            family=(listed and listed.true_family) or str(subject.get("family") or ""),
            unit="substitutions" if true_unit in _UNDATED else true_unit,
            notes=(*notes, *(note.replace(part.origin, origin) for note in part.notes)),
            citations=cldf.citations,
        )
        for part in _read_file(file, options, glottolog, records)
    ]


def _mend_lengths(trees: TreeSet, name: str) -> None:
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
    if mended:
        trees.notes += (f"Set {counted(mended, 'negative branch', 'negative branches')} of {name} to zero.",)


def _drop_unsettled_start(sample: TreeSet, name: str) -> None:
    """Drop the trees at the start of a chain that are unlike those of its second half, and say so.

    Such a tree's height or total length is more than four standard deviations from their mean.
    """
    if not sample.starts_chain or len(sample.trees) < 10:
        return
    sizes = np.array([(tree.heights[0], tree.time.sum()) for tree in sample.trees])
    settled = sizes[len(sizes) // 2 :]
    is_usual = (abs(sizes - settled.mean(axis=0)) <= 4 * settled.std(axis=0) + 1e-9 * sizes).all(axis=1)
    start = int(is_usual.argmax())
    done = f"Left out {counted(start, 'early tree')} of an unsettled size. "
    sample.notes += (
        f"{name} starts where its chain does. {done if start else ''}"
        "If it still holds its burn-in, give --burn-in 0.1 or what the run needs.",
    )
    del sample.trees[:start], sample.titles[:start], sample.labelled[:start]


def _branch(tree: Forest, node: int, labels: Sequence[str]) -> str:
    """Name a branch by the tips below it, which are the run of nodes that ends in it."""
    start = node
    while start and tree.parent[start - 1] <= node:
        start -= 1
    rows = tree.language[start : node + 1]
    return f"the branch above {listing((labels[row] for row in rows[rows >= 0]), 3)}"
