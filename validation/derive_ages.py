"""Derive the shipped table of published ages from its sources.

Run as ``python -m validation.derive_ages [--write]``, with ``URSPRACHE_DATA`` set to a folder that holds the
datasets named below. Without ``--write``, the verdict asks that the shipped table is what the sources give.
"""

import functools
import itertools
import os
import sys
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from ursprache.core.data_options import DataOptions
from ursprache.core.forest import clade_sums
from ursprache.formats.languages.glottolog import embedded_glottolog
from ursprache.formats.languages.history import contact_origins
from ursprache.formats.trees.supplied import read_supplied
from ursprache.phylogeny.ages import GLOBAL_TREE, Estimate
from ursprache.phylogeny.classification import classify, languages_by_family
from ursprache.phylogeny.dated.fit_branching import sample_of
from ursprache.phylogeny.dated.known import consistent_ages
from ursprache.study.supplied.timing import YEARS

PHYLOGENIES = {
    "phlorest/bouckaert_et_al2012": "Bouckaert et al. 2012",
    "phlorest/bouckaert_et_al2018": "Bouckaert et al. 2018",
    "phlorest/chang_et_al2015": "Chang et al. 2015",
    "phlorest/gray_et_al2009": "Gray et al. 2009",
    "phlorest/grollemund_et_al2015": "Grollemund et al. 2015",
    "phlorest/honkola_et_al2013": "Honkola et al. 2013",
    "phlorest/kitchen_et_al2009": "Kitchen et al. 2009",
    "phlorest/kolipakam_et_al2018": "Kolipakam et al. 2018",
    "phlorest/sagart_et_al2019": "Sagart et al. 2019",
    "phlorest-more/atkinson2006": "Atkinson 2006",
    "phlorest-more/birchall_et_al2016": "Birchall et al. 2016",
    "phlorest-more/greenhill_et_al2023": "Greenhill et al. 2023",
    "phlorest-more/hruschka_et_al2015": "Hruschka et al. 2015",
    "phlorest-more/lee2015": "Lee 2015",
    "phlorest-more/lee_and_hasegawa2011": "Lee & Hasegawa 2011",
    "phlorest-more/zhang_et_al2019": "Zhang et al. 2019",
}
GLOBAL_FILE, CALIBRATIONS_FILE = "global-tree/wrangled.tree", "family-ages/calibrations.csv"
CODES_FILE = "glottolog-5.1/cldf/languages.csv"
CALIBRATIONS = "Bouckaert et al. 2022 (calibration)"
TABLES = Path(str(files("ursprache") / "phylogeny" / "known"))

TREES = 200
SPANS_FIRST_SPLIT = 2 / 3
"""The least probability that a tree's sample of a clade reaches back to the clade's first split."""
PURITY = 0.8
"""The least share, in the median tree, that a clade's tips are of the tips below their common ancestor."""
SMALLEST_GLOBAL = 10
"""The fewest languages of a subgroup that the global tree alone may date."""

# Standard deviations of the logarithm: added to a posterior's own, of a summary tree, and of the global tree.
EXTRA_SD, SUMMARY_SD, GLOBAL_SD = 0.1, 0.2, 0.25


def data_folder() -> Path:
    return Path(os.environ["URSPRACHE_DATA"])


@functools.cache
def classification() -> tuple[dict[str, set[str]], dict[str, tuple[str, ...]]]:
    """Return each clade's classified children in Glottolog, and its path from its family down to itself."""
    children, paths = defaultdict(set), {}
    for language in itertools.chain(*languages_by_family(embedded_glottolog()).values()):
        path = (*language.lineage, language.name)
        for level, (clade, child) in enumerate(itertools.pairwise(path), 1):
            paths[clade] = path[:level]
            if "Unclassified" not in clade + child:
                children[clade].add(child)
    return dict(children), paths


def ages_in_trees(path: Path, source: str) -> dict[str, Estimate]:
    """Date the Glottolog clades that a published sample of trees both recovers and spans."""
    glottolog, (children, paths) = embedded_glottolog(), classification()
    supplied = read_supplied(str(path), DataOptions(num_trees=TREES, burn_in=0.1), glottolog)[0]
    tips, years = supplied.tips, YEARS[supplied.unit or "millennia"]
    rows_of, sampled_children, counts = defaultdict(list), defaultdict(set), np.zeros(len(tips) + 1)
    for row, (code, contact) in enumerate(zip(tips.glottocode, contact_origins(tips), strict=True)):
        if code in glottolog.language_of and not contact:
            counts[row] = 1
            for clade, child in itertools.pairwise((*tips.lineage[row], glottolog.languoids[code].name)):
                rows_of[clade].append(row)
                sampled_children[clade] |= {child} & children.get(clade, set())
    trees = [
        (tree, years * (tree.heights[0] - tree.depth), clade_sums(tree.parent, counts[tree.language]))
        for tree in supplied.trees
    ]
    ages: dict[str, Estimate] = {}
    for clade, rows in rows_of.items():
        some, every = len(sampled_children[clade]), len(children.get(clade, ()))
        # Under pure birth, j of k lineages span their root with the probability (j - 1)(k + 1) / ((j + 1)(k - 1)).
        if some < 2 or (some - 1) * (every + 1) < SPANS_FIRST_SPLIT * (some + 1) * (every - 1):
            continue
        is_member = np.bincount(rows, minlength=len(counts)).astype(float)
        logs, purities = [], []
        for tree, node_years, tips_below in trees:
            node = clade_sums(tree.parent, is_member[tree.language]).argmax()
            logs.append(np.log(max(node_years[node], 1)))
            purities.append(len(rows) / tips_below[node])
        median = float(np.exp(np.median(logs)))
        is_ancestors_node = any(
            abs(ages[above].median / median - 1) < 0.01 for above in paths[clade] if above in ages
        )
        if np.median(purities) >= PURITY and not is_ancestors_node:
            single_sd = GLOBAL_SD if source == GLOBAL_TREE else SUMMARY_SD
            sd = np.hypot(np.std(logs), EXTRA_SD) if len(trees) > 1 else single_sd
            ages[clade] = _lognormal(median, sd, source)
    return ages


def _lognormal(median: float, sd: float, source: str) -> Estimate:
    return Estimate(median, median * np.exp(-1.96 * sd), median * np.exp(1.96 * sd), source)


def pooled(estimates: list[Estimate]) -> Estimate:
    """Take the geometric mean of the sources, with a range that covers all of theirs."""
    medians, lows, highs, sources = zip(*estimates, strict=True)
    return Estimate(float(np.exp(np.log(medians).mean())), min(lows), max(highs), "; ".join(sources))


@functools.cache
def phylogeny_ages() -> dict[str, Estimate]:
    """Pool the dated phylogenies of single families."""
    estimates = defaultdict(list)
    for folder, source in PHYLOGENIES.items():
        for clade, estimate in ages_in_trees(data_folder() / folder, source).items():
            estimates[clade].append(estimate)
    return {clade: pooled(several) for clade, several in estimates.items()}


def calibration_ages() -> dict[str, Estimate]:
    """Read the normal priors that Bouckaert et al. collected for their global tree."""
    table = pd.read_csv(data_folder() / CALIBRATIONS_FILE).dropna(subset=["Glottolog51_Name", "Mean_Years"])
    return {
        name: _lognormal(mean, np.hypot(sd / mean, EXTRA_SD), CALIBRATIONS)
        for name, mean, sd in table[["Glottolog51_Name", "Mean_Years", "SD_Years"]].to_numpy()
        if name in classification()[1]
    }


def derive(recorded: dict[str, Estimate]) -> dict[str, Estimate]:
    """Date each clade that has no recorded age by its best sources, and keep the ages that are in order.

    Within a family the global tree rests on words only where a phylogeny of that family went into it.
    Elsewhere its branching process alone dates the subgroups, so those are left to our own model.
    """
    glottolog, paths = embedded_glottolog(), classification()[1]
    studied, calibrated = phylogeny_ages(), calibration_ages()
    in_global = ages_in_trees(data_folder() / GLOBAL_FILE, GLOBAL_TREE)
    ages = dict(calibrated)
    for clade, estimate in in_global.items():
        if clade in calibrated and len(paths[clade]) == 1:
            ages[clade] = pooled(
                [calibrated[clade], estimate._replace(low=estimate.median, high=estimate.median)]
            )
        elif glottolog.sizes[clade] >= SMALLEST_GLOBAL and studied.keys() & set(paths[clade]):
            ages.setdefault(clade, estimate)
    ages |= studied
    holding = {}
    for family in {paths[clade][0] for clade in ages}:
        top = classify(sample_of([family], glottolog), glottolog, ages | recorded, {}).top
        holding |= {node.name: age for node, age in consistent_ages(top).items()}
    for clade in recorded:
        if paths[clade][0] in holding and holding.get(clade) != recorded[clade]:
            print(f"The recorded age of {clade} does not hold: see the ages above and below it.")
    return {clade: age for clade, age in ages.items() if holding.get(clade) == age}


def main() -> int:
    """Derive the table, and write it or compare it with the shipped one."""
    rows = pd.read_csv(TABLES / "recorded.csv").itertuples()
    recorded = {row.name: Estimate(row.age, row.low, row.high, row.source) for row in rows}
    codes = {languoid.name: code for code, languoid in embedded_glottolog().languoids.items()}
    codes |= pd.read_csv(data_folder() / CODES_FILE).set_index("Name")["ID"].to_dict()
    table = pd.DataFrame(
        [
            (codes[clade], clade, *(int(round(years, -1)) for years in age[:3]), age.source)
            for clade, age in sorted(derive(recorded).items())
            if clade in codes
        ],
        columns=["glottocode", "name", "age", "low", "high", "source"],
    )
    print(
        table["source"].value_counts().to_string(),
        f"\n{len(table)} published and {len(recorded)} recorded ages",
    )
    if "--write" in sys.argv:
        table.to_csv(TABLES / "published.csv", index=False)
    passed = table.equals(pd.read_csv(TABLES / "published.csv"))
    print("PASS" if passed else "FAIL")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
