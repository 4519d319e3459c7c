"""Are dated trees closer than combination trees to published phylogenies?

Run as ``python -m validation.dated_trees``. Each generated tree is scored by the correlation of its path
lengths with the mean of the published trees', and by the share of their clades that it has. The verdict asks
that dated trees lead in both: in most families, and on average by more than two standard errors.
The shapes of these phylogenies went into no fit, but many of their dates are among the shipped ages.
"""

import sys

import numpy as np

from ursprache.commands.calibrate.command import load_phylogeny
from ursprache.phylogeny.comparison import Phylogeny, correlation, pairs, path_lengths, share_of_clades
from ursprache.phylogeny.generate import generate_trees

HELD_OUT = {
    "Narrow Bantu": "grollemund_et_al2015",
    "Pama-Nyungan": "bouckaert_et_al2018",
    "Sino-Tibetan": "sagart_et_al2019",
    "Uto-Aztecan": "dunn_et_al2011",
    "Semitic": "kitchen_et_al2009",
    "Dravidian": "kolipakam_et_al2018",
    "Uralic": "honkola_et_al2013",
}
METHODS = ("dated", "combination")
MEASURES = ("correlation", "shared clades")
GENERATED, PUBLISHED = 100, 20


def score(phylogeny: Phylogeny, method: str) -> tuple[float, float]:
    """Return both measures, each averaged over a sample of the method's trees."""
    trees = generate_trees(phylogeny.languages, method, GENERATED, 0).forests
    published = np.mean([pairs(path_lengths(tree)) / tree.heights[0] for tree in phylogeny.trees], axis=0)
    correlations = [correlation(pairs(path_lengths(tree)), published) for tree in trees]
    return float(np.mean(correlations)), share_of_clades(trees, phylogeny.trees)


def main() -> int:
    """Print the comparison, and return 1 unless dated trees lead."""
    print(f"{'':20}" + "".join(f"{measure:>26}" for measure in MEASURES))
    print(f"{'family':15}{'tips':>5}" + 2 * "".join(f"{method:>13}" for method in METHODS))
    tables = []
    for clade, name in HELD_OUT.items():
        phylogeny = load_phylogeny(name, clade, PUBLISHED)
        tables.append(np.array([score(phylogeny, method) for method in METHODS]).T)
        print(f"{clade:15}{len(phylogeny.languages):5}" + "".join(f"{x:13.3f}" for x in tables[-1].flat))
    print(f"{'mean':20}" + "".join(f"{x:13.3f}" for x in np.mean(tables, axis=0).flat))
    passed = True
    for measure, gains in zip(MEASURES, -np.diff(tables)[..., 0].T, strict=True):
        error, wins = gains.std(ddof=1) / np.sqrt(len(gains)), int((gains > 0).sum())
        passed &= gains.mean() > 2 * error and 2 * wins > len(gains)
        print(
            f"{measure}: dated leads by {gains.mean():.3f} ± {error:.3f}, in {wins} of {len(gains)} families"
        )
    print("PASS" if passed else "FAIL")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
