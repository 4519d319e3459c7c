"""The parts of the study that need a published phylogeny."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ursprache.analysis.findings import Findings
from ursprache.commands.calibrate.command import REFERENCES, SOURCES, calibrate
from ursprache.commands.fit.command import fit
from ursprache.core.errors import UrspracheError
from ursprache.formats.sources.catalog import DATABASES, PHLOREST, PHYLOGENIES, Source
from ursprache.formats.sources.downloads import obtain
from ursprache.paper.stages import Tables

FAMILY = "Indo-European"
ANCIENT = {"Hittite": "hitt1242", "Tocharian A": "tokh1242", "Tocharian B": "tokh1243"}


def compare_with_references(main: Findings, constants: str, seed: int) -> tuple[Tables, list[str]]:
    """Return the tables that can be made, and for each part that cannot, what it lacks and how to get that."""
    phylogenies = {family: PHYLOGENIES[PHLOREST + name] for family, name in REFERENCES.items()}
    edition = DATABASES.get(SOURCES[constants][0])
    lacking = {source: _obstacle(source) for source in filter(None, [*phylogenies.values(), edition])}
    tables, notes = {}, []
    if obstacles := list(filter(None, lacking.values())):
        notes.append(_not_run("The correlation of the distances with the reference trees", obstacles))
    else:
        tables["correlations"] = calibrate(constants, shipped=True).correlations.drop(columns="source")
    if obstacle := lacking[phylogenies[FAMILY]]:
        notes.append(_not_run("The analysis of Indo-European with ancient languages", [obstacle]))
    else:
        tables["ancient"] = with_ancient_languages(main, seed)
    return tables, notes


def _obstacle(source: Source) -> str:
    try:
        obtain(source)
    except UrspracheError as error:
        return str(error)
    return ""


def _not_run(part: str, obstacles: Sequence[str]) -> str:
    return " ".join([f"{part} was not run.", *obstacles])


def with_ancient_languages(main: Findings, seed: int) -> pd.DataFrame:
    """Reconstruct the reference trees' root under the mean rates, without and with three ancient SOV tips."""
    languages, states = main.study.languages, np.array(main.states)
    rows = languages.by_family()[FAMILY]
    modern = [
        (languages.name[row], languages.glottocode[row], states[main.trait.allowed[row]][0])
        for row in rows[languages.years_ago[rows] == 0]
    ]
    roots = []
    for tips, state in (("modern", "?"), ("ancient", "SOV")):
        coded = [*modern, *((name, code, state) for name, code in ANCIENT.items())]
        result = fit(
            data=pd.DataFrame(coded, columns=["language", "glottocode", "order"]),
            states=main.states,
            include_creoles=True,
            trees=PHLOREST + REFERENCES[FAMILY],
            num_trees=len(main.study.trees),
            rates=main.rate_matrix,
            root="uniform",
            seed=seed,
            workers=1,
        )
        facts = {"tips": tips, "languages": int(result.trait.has_value.sum())}
        roots.append(facts | {"age": result.families["age"].iloc[0]} | result.roots.iloc[0].to_dict())
    return pd.DataFrame(roots)
