"""Do generated trees agree with history?

Run as ``python -m validation.clade_ages``, with ``URSPRACHE_DATA`` set as for ``validation.derive_ages``.

1. With all of a family's ages left out of the table and the fit, the model dates its subgroups within a factor
   of 1.3 of the published phylogenies at the median, and its 90% intervals hold 85% to 95% of them.
2. With the table, well-dated groups lie within their accepted ranges, whichever data is on the trees.
3. Latin's state decides that of Imperial Latin.
4. 100 forests of all Glottolog's languages take under 10 CPU seconds.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import ursprache
from ursprache.core.data_options import DataOptions
from ursprache.formats.languages.glottolog import PSEUDO_FAMILIES, embedded_glottolog
from ursprache.formats.languages.placing import Record, place
from ursprache.phylogeny.ages import known_ages
from ursprache.phylogeny.classification import classify, languages_by_family
from ursprache.phylogeny.constants import shipped_branching
from ursprache.phylogeny.dated.fit_branching import clade_years, fit_ages, sample_of
from ursprache.phylogeny.generate import generate_trees
from ursprache.study.prepare import prepare
from validation.derive_ages import classification, phylogeny_ages

CHOSEN_ON = ("Indo-European", "Austronesian", "Sino-Tibetan", "Mayan", "Turkic", "Dravidian")
"""The families on which the form of the model was chosen. The others confirm it."""

# Years before the present within which handbooks put each group's first split. Model-labelled.
ACCEPTED = {
    "Indo-European": (5500, 9000), "Romance": (1400, 2100), "Germanic": (1900, 2700), "Slavic": (1200, 1800),
    "North Germanic": (900, 1400), "West Germanic": (1400, 1900), "Anglo-Frisian": (1400, 1700),
    "Celtic": (2500, 3300), "Brythonic": (1200, 1600), "Indo-Iranian": (3700, 4700), "Iranian": (3000, 4000),
    "Balto-Slavic": (2500, 3600), "East Slavic": (600, 1100), "Semitic": (5000, 6500), "Arabic": (1200, 1800),
    "Ethiosemitic": (2000, 3000), "Austronesian": (4800, 6000), "Malayo-Polynesian": (3800, 4500),
    "Oceanic": (3000, 3600), "Polynesian": (1500, 2600), "East Polynesian": (750, 1200), "Turkic": (1900, 2600),
    "Mongolic": (650, 900), "Sinitic": (2000, 3000), "Japonic": (1700, 2600), "Finnic": (1200, 2300),
    "Saami": (1200, 2200), "Narrow Bantu": (4000, 5500), "Inuit": (700, 1100), "Mayan": (3800, 4800),
}  # fmt: skip
TUTORIAL = {
    "word": "English,German,Dutch,Irish,Welsh,French,Spanish,Portuguese,Italian,Modern Greek",
    "suffix": "Swedish,Danish,Icelandic,Romanian,Bulgarian,Macedonian,Eastern Armenian",
    "none": "Latin,Russian,Polish,Czech,Slovenian,Lithuanian,Hindi,Sanskrit,Hittite",
    "?": "Catalan",
}
DRAWS = 400


def held_out_errors() -> pd.DataFrame:
    """Date each published subgroup without any age of its family, and then with that of the root alone."""
    glottolog, paths, published = embedded_glottolog(), classification()[1], phylogeny_ages()
    known, rows = known_ages(glottolog), []
    for family in sorted({paths[clade][0] for clade in published if len(paths[clade]) > 1}):
        clades = [clade for clade in published if paths[clade][0] == family and clade != family]
        others = {clade: age for clade, age in known.items() if paths[clade][0] != family}
        model = fit_ages(others, glottolog, shipped_branching().closeness, 0)
        for given, ages in {"nothing": {}, "root": {family: known[family]}}.items():
            tree = classify(sample_of(clades, glottolog), glottolog, ages, {}, with_splits=False)
            for clade, years in zip(clades, clade_years(tree, clades, model, 1, DRAWS).T, strict=True):
                truth, (low, median, high) = published[clade].median, np.quantile(years, [0.05, 0.5, 0.95])
                rows.append((given, family, clade, median, median / truth, low <= truth <= high))
    return pd.DataFrame(rows, columns=["given", "family", "clade", "median", "ratio", "is_inside"])


def check_held_out() -> bool:
    passed = True
    for given, errors in held_out_errors().groupby("given"):
        is_confirming = ~errors["family"].isin(CHOSEN_ON)
        totals = {"chosen on": errors[~is_confirming], "confirming": errors[is_confirming], "all": errors}
        totals["dated under 1,000"] = errors[errors["median"] < 1000]
        print(f"\n{'Given ' + given:22}{'clades':>7}{'ratio':>7}{'typical error':>15}{'inside 90%':>12}")
        for name, part in (*errors.groupby("family"), *totals.items()):
            ratio, error = part["ratio"].median(), np.exp(np.log(part["ratio"]).abs().median())
            print(f"{name:22}{len(part):7}{ratio:7.2f}{error:15.2f}{part['is_inside'].mean():12.0%}")
        passed &= all(1 / 1.3 <= part["ratio"].median() <= 1.3 for part in totals.values())
        passed &= given != "nothing" or 0.85 <= errors["is_inside"].mean() <= 0.95
    return bool(passed)


def write_tutorial(folder: str, latin: str = "none") -> str:
    states = {name: state for state, names in TUTORIAL.items() for name in names.split(",")} | {
        "Latin": latin
    }
    path = Path(folder) / "articles.csv"
    path.write_text("language,article\n" + "".join(f"{name},{state}\n" for name, state in states.items()))
    return str(path)


def median_ages(data: str) -> dict[str, float]:
    """Return the median age of each accepted group in the generated trees of a source's languages."""
    study = prepare(DataOptions(data=data), 0, every_trait=True)
    languages, sample, medians = study.languages, study.trees, {}
    depths = [(forest.depth, forest.tips_by_language) for forest in sample.forests]
    for clade in ACCEPTED.keys() & sample.clades.keys():
        row = next(row for row, lineage in enumerate(languages.lineage) if clade in lineage)
        spans = [
            depth[tips[row]] - depth[node]
            for (depth, tips), node in zip(depths, sample.clades[clade], strict=True)
        ]
        medians[clade] = languages.years_ago[row] + 1000 * np.median(spans)
    return medians


def check_accepted(folder: str) -> bool:
    sources = {"uriel": "uriel", "wals": "wals", "grambank": "grambank", "tutorial": write_tutorial(folder)}
    table = pd.DataFrame(ACCEPTED, index=["from", "to"]).T
    ages = pd.DataFrame({name: median_ages(data) for name, data in sources.items()}).reindex(table.index)
    outside = int((ages.lt(table["from"], axis=0) | ages.gt(table["to"], axis=0)).sum().sum())
    print("", table.join(ages).to_string(float_format="%.0f", na_rep="–"), sep="\n")
    print(f"{outside} of {ages.count().sum()} ages lie outside their range")
    return outside == 0 and ages.count(axis=1).min() >= 3


def check_latin(folder: str) -> bool:
    probabilities = []
    for state in ("none", "word", "suffix"):
        result = ursprache.fit(data=write_tutorial(folder, state))
        probabilities.append(result.ancestor("Imperial Latin")[state])
        print(
            f"If Latin is coded {state}, Imperial Latin is {state} with probability {probabilities[-1]:.3f}"
        )
    return min(probabilities) > 0.9


def check_speed() -> bool:
    glottolog = embedded_glottolog()
    every = itertools.chain(*languages_by_family(glottolog).values())
    codes = [language.code for language in every if language.family not in PSEUDO_FAMILIES]
    languages, start = (
        place([Record(code, glottocode=code) for code in codes], glottolog),
        time.process_time(),
    )
    nodes = len(generate_trees(languages, "dated", 100, 0).forests[0])
    seconds = time.process_time() - start
    print(
        f"100 forests of {len(languages):,} languages, with about {nodes:,} nodes, take {seconds:.1f} CPU s"
    )
    return seconds < 10


def main() -> int:
    """Run the four checks, and return 1 unless all pass."""
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [check_held_out(), check_accepted(folder), check_latin(folder), check_speed()]
    print("PASS" if all(verdicts) else f"FAIL: {[number for number, ok in enumerate(verdicts, 1) if not ok]}")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
