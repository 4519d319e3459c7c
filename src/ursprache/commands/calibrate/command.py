"""Deriving the constants of the tree generators from two published phylogenies and the known ages."""

import re
from collections import namedtuple
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd

from ursprache.commands.calibrate.options import CalibrateCommand
from ursprache.commands.interface import command, record
from ursprache.commands.outcome import Tabular
from ursprache.commands.session import open_session
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.languages import Languages
from ursprache.core.progress import report_progress
from ursprache.formats.dataset import Dataset
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.loading import load_dataset
from ursprache.formats.sources.catalog import PHLOREST, PHYLOGENIES
from ursprache.formats.sources.downloads import obtain
from ursprache.formats.trees.reader import read_trees
from ursprache.formats.trees.supplied import read_supplied
from ursprache.phylogeny.ages import known_ages
from ursprache.phylogeny.comparison import Phylogeny, common_ancestors, pairs, path_lengths
from ursprache.phylogeny.constants import Branching, Constants, shipped_branching, shipped_constants, to_json
from ursprache.phylogeny.dated.fit_branching import fit_ages, fit_closeness
from ursprache.phylogeny.distances.fit_distances import Reference, correlations, fit_constants
from ursprache.phylogeny.subtrees import ancestor, prune
from ursprache.runs.folder import read_record, text_writer
from ursprache.study.supplied.timing import YEARS, scaled

REFERENCES = {"Austronesian": "gray_et_al2009", "Indo-European": "bouckaert_et_al2012"}
POSTERIOR_TREES, BURN_IN = 12, 0.1

SOURCES = {"paper": ("wals-2011", "81A"), "wals": ("wals", "81A"), "uriel": ("uriel", "word_order")}
"""For each set of constants, the data and its word order. Only languages with a word order count."""

PAPER_ALPHA = 0.69
PAPER_FEATURES = ("87A", "88A", "90C", "93A", "37A", "112A", "129A", "143E", "143F", "144B")
PAPER_MIX = (0.18, 0.77, 0.08)

# Trees built from these would restate word order: the IDs in WALS, then those of the embedded data.
_RESTATES_WORD_ORDER = re.compile(
    r"(8[1-4]|9[5-7])[A-Z]|144[AC-Z]|word_order"
    r"|(GB_)?S_([SVOX]{3}|(SUBJECT|OBJECT|OBLIQUE|NEGATIVE_WORD)_(BEFORE|AFTER)_(SUBJECT|OBJECT)"
    r"|(SUBJECT|OBJECT|OBLIQUE)_(BEFORE|AFTER)_VERB)"
)
_CONSTANTS = "constants.json"


class Calibration(Tabular):
    """The constants of the tree generators, and how well they fit.

    Attributes:
        constants: Those of the distances, by source.
        branching: The model of dated trees.
        correlations: For each ``source``, ``method`` and ``reference`` tree, the number of ``languages`` that
            they share, and the ``correlation`` of the method's distances with those along the tree.
    """

    kind = "calibrate"
    patterns = (_CONSTANTS, "correlations.csv")
    stems: ClassVar = {"correlations": "correlations"}
    constants: Mapping[str, Constants]
    branching: Branching
    correlations: pd.DataFrame

    @classmethod
    def read(cls, folder: Path, summary: dict[str, Any]) -> Self:
        result, stored = super().read(folder, summary), read_record(folder / _CONSTANTS)
        result.constants = msgspec.convert(stored["distances"], dict[str, Constants])
        # A folder names its own constants, which need not be those of today's model.
        result.branching = namedtuple("Branching", stored["branching"])(**stored["branching"])  # type: ignore[assignment]
        return result


@command(CalibrateCommand)
def calibrate(options: CalibrateCommand) -> Calibration:
    if not options.sources:
        raise UrspracheError("Calibration needs at least one source.")
    with open_session(Calibration, options) as session:
        constants, branching, table = _calibrate(options.sources, options.shipped, options.seed)
        exports = {_CONSTANTS: text_writer(lambda: [to_json(constants, branching)])}
        result = Calibration({"settings": record("calibrate", options)}, exports, correlations=table)
        result.constants, result.branching = constants, branching
        return session.keep(result)


def _calibrate(
    names: Sequence[str], shipped: bool, seed: int
) -> tuple[dict[str, Constants], Branching, pd.DataFrame]:
    phylogenies = {
        family: load_phylogeny(name, family, POSTERIOR_TREES) for family, name in REFERENCES.items()
    }
    summaries = [_summary(name, phylogenies[family].languages) for family, name in REFERENCES.items()]
    constants, rows = {}, []
    for name in dict.fromkeys(names):
        data, word_order = SOURCES[name]
        dataset = load_dataset(DataOptions(data=data))
        known = shipped_constants(name) if shipped else None
        features = list(known.feature_weights) if known else _candidates(dataset, name)
        references = [_match(dataset, word_order, features, summary) for summary in summaries]
        constants[name] = known or _fit(references, name, seed)
        rows += [
            (name, method, family, len(reference.languages), value)
            for family, reference in zip(phylogenies, references, strict=True)
            for method, value in correlations(reference, constants[name]).items()
        ]
        report_progress("Calibrating distances", len(constants), len(set(names)))
    branching, glottolog = shipped_branching(), embedded_glottolog()
    if not shipped:
        closeness = fit_closeness(list(phylogenies.values()), glottolog, seed)
        branching = fit_ages(known_ages(glottolog), glottolog, closeness, seed)
    table = pd.DataFrame(rows, columns=["source", "method", "reference", "languages", "correlation"])
    return constants, branching, table


def load_phylogeny(name: str, clade: str, count: int) -> Phylogeny:
    """Read up to ``count`` trees of a Phlorest dataset, cut down to the tips in a Glottolog clade."""
    options = DataOptions(num_trees=count, burn_in=BURN_IN)
    supplied = read_supplied(PHLOREST + name, options, embedded_glottolog())[0]
    languages = supplied.tips.take(np.flatnonzero([clade in lineage for lineage in supplied.tips.lineage]))
    trees = _cut(supplied.trees, supplied.tips.label, languages)
    factors = np.full(len(trees), YEARS.get(supplied.unit, 1000) / 1000)
    return Phylogeny(replace(languages, family=(clade,) * len(languages)), scaled(trees, factors))


def _summary(name: str, languages: Languages) -> Phylogeny:
    """Read the one tree that a study published, which is what the paper measured distances on."""
    published = read_trees(obtain(PHYLOGENIES[PHLOREST + name]) / "cldf" / "summary.trees")[0]
    return Phylogeny(languages, _cut(published.trees, published.labels, languages))


def _cut(trees: Sequence[Forest], labels: Sequence[str], languages: Languages) -> list[Forest]:
    rows = pd.Index(languages.label).get_indexer(pd.Index(labels))
    return [prune(tree, rows, ancestor(tree, rows >= 0)) for tree in trees]


def _candidates(dataset: Dataset, name: str) -> Sequence[str]:
    if name == "paper":
        return PAPER_FEATURES
    return [key for key in dataset.trait_ids if not _RESTATES_WORD_ORDER.fullmatch(key)]


def _fit(references: Sequence[Reference], name: str, seed: int) -> Constants:
    if name != "paper":
        return fit_constants(references, seed)
    return replace(fit_constants(references, seed, alpha=PAPER_ALPHA, features=PAPER_FEATURES), mix=PAPER_MIX)


def _match(dataset: Dataset, word_order: str, features: Sequence[str], summary: Phylogeny) -> Reference:
    """Pair the first tip and the first coded language of each Glottocode that has both."""
    coded = np.flatnonzero(dataset.trait(word_order).has_value)
    _, rows, tips = np.intersect1d(
        np.array(dataset.languages.glottocode)[coded], summary.languages.glottocode, return_indices=True
    )
    languages, tree, shared = dataset.languages.take(coded[rows]), summary.trees[0], np.ix_(tips, tips)
    distances, meeting = pairs(path_lengths(tree)[shared]), pairs(common_ancestors(tree)[shared])
    return Reference(languages, dataset.traits_of(languages, features), distances / distances.max(), meeting)
