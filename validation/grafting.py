"""Hide tips of published trees, graft them back, and compare their places with the published ones.

Run as ``python -m validation.grafting``, with ``URSPRACHE_DATA`` set. A fifth of the classified tips is hidden at a
time. The columns are described in docs/supplied-trees.md.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from ursprache.core.arrays import Bools, Floats
from ursprache.core.data_options import DataOptions
from ursprache.core.forest import Forest, path_sums
from ursprache.core.study import Study
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.trees.supplied import read_supplied
from ursprache.formats.trees.writer import newick
from ursprache.phylogeny.subtrees import ancestor, count_below, prune
from ursprache.study.prepare import prepare
from ursprache.study.supplied.rooting import main_family

NAMES = (
    *("gray_et_al2009", "bouckaert_et_al2012", "grollemund_et_al2015", "bouckaert_et_al2018"),
    *("sagart_et_al2019", "kitchen_et_al2009", "kolipakam_et_al2018", "honkola_et_al2013"),
)
FOLDS, VERSIONS = 5, 40


def parting_ages(forest: Forest, hidden: Bools) -> Floats:
    """Return the age at which each hidden language parts from each of the others."""
    tips, depth = forest.tips_by_language, forest.depth
    ages = []
    for row in np.flatnonzero(hidden):
        is_on_path = count_below(forest, np.arange(len(hidden)) == row) > 0
        ages.append(depth.max() - path_sums(forest.parent, forest.time * is_on_path)[tips[~hidden]])
    return np.array(ages)


def score(name: str, folder: Path) -> str:
    """Return the table's row for one Phlorest dataset."""
    (supplied,) = read_supplied(f"phlorest:{name}", DataOptions(num_trees=1), embedded_glottolog())
    codes, tips = supplied.tips.glottocode, supplied.tips
    usable = np.array([family == main_family(tips.family) for family in tips.family])
    usable &= [codes.index(code) == tip for tip, code in enumerate(codes)]
    data = {"glottocode": sorted(np.array(codes)[usable].tolist())}
    data["trait"] = ["xy"[row % 2] for row in range(usable.sum())]
    rows = np.where(usable, np.searchsorted(data["glottocode"], codes), -1)
    truth = prune(supplied.trees[0], rows, ancestor(supplied.trees[0], usable))
    unit = {"years": 1e-3, "centuries": 0.1, "millennia": 1}[supplied.unit]

    def study(*trees: str) -> Study:
        prepared = prepare(
            DataOptions(
                data=data, trees=trees, unit=(supplied.unit,), num_trees=VERSIONS, include_creoles=True
            ),
            1,
        )
        assert list(prepared.languages.label) == data["glottocode"]
        return prepared

    generated, fold = study("dated"), np.random.default_rng(0).permutation(usable.sum()) % FOLDS
    correlations, ratios, is_covered = [], [], []
    for hidden in (fold == number for number in range(FOLDS)):
        rest = prune(truth, np.where(hidden, -1, np.arange(len(hidden))), ancestor(truth, ~hidden))
        (folder / "rest.nwk").write_text(newick(rest, data["glottocode"])[0])
        true = parting_ages(truth, hidden) * unit
        grafted, unaided = (
            np.array([parting_ages(forest, hidden) for forest in sample.trees.forests])
            for sample in (study(str(folder / "rest.nwk"), "dated"), generated)
        )
        correlations.append(
            [np.corrcoef(true.ravel(), ages.mean(axis=0).ravel())[0, 1] for ages in (grafted, unaided)]
        )
        low, middle, high = np.quantile(grafted.min(axis=2), [0.05, 0.5, 0.95], axis=0)
        ratios += list(middle / true.min(axis=1))
        is_covered += list((low - 1e-6 <= true.min(axis=1)) & (true.min(axis=1) <= high + 1e-6))
    figures = [*np.mean(correlations, axis=0), np.median(ratios), np.mean(is_covered)]
    return f"| `{name}` | {usable.sum()} | {' | '.join(f'{figure:.2f}' for figure in figures)} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for dataset in sys.argv[1:] or NAMES:
            print(score(dataset, Path(scratch)), flush=True)
