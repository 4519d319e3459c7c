"""The real ancestors: what a model may see, and what it has to find."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ursprache.core.arrays import Ints
from ursprache.core.clades import Clade, find_clade, tree_of_language
from ursprache.core.data_options import DataOptions
from ursprache.core.study import Study
from ursprache.study.prepare import prepare

SHARED = Path(__file__).resolve().parents[3] / "shared"
YOUNGEST = 500
"""In years. Grambank's languages of this age or more are ancient."""

CHOOSING = {
    *(
        "Indo-European",
        "Austroasiatic",
        "Otomanguean",
        "Mande",
        "Timor-Alor-Pantar",
        "Athabaskan-Eyak-Tlingit",
    ),
    *("Cariban", "Dravidian", "Ijoid", "Koman", "North Halmahera", "Pano-Tacanan", "Siouan", "Turkic"),
    *("Nakh-Daghestanian", "Uto-Aztecan", "Sumerian"),
}
"""The families on which models are chosen. The others confirm the choice.

These are every second family of the sounds, by their number of proto-languages, and three more of Grambank.
"""


@dataclass(frozen=True, eq=False)
class Task:
    """A study without the values that are to be found.

    Attributes:
        ancestors: What is asked about. An ancient language is the ancestor of itself alone.
        families: Of each ancestor.
        relatives: For each ancestor, the languages that counting goes by: its descendants, or else those of
            the smallest clade around it that has any with a value.
        truth: By trait and ancestor, the number of the true state, or -1.
    """

    study: Study
    ancestors: list[Clade]
    families: list[str]
    relatives: list[list[Ints]]
    truth: Ints


def _study(forests: int, **options: object) -> Study:
    return prepare(
        DataOptions(num_trees=forests, glottolog=SHARED / "data" / "glottolog-5.1", **options),
        1,
        every_trait=True,
    )


@cache
def sounds(forests: int) -> Task:
    """The sounds of living languages, and of the proto-languages that specialists have reconstructed."""
    folder = SHARED / "reference" / "ancestors"
    study, protos = _study(forests, data=folder / "sounds.csv"), pd.read_csv(folder / "protos.csv")
    ancestors = [find_clade(study, name) for name in protos["clade"]]
    truth = [pd.Index(trait.states).get_indexer(pd.Index(protos[trait.id])) for trait in study.traits]
    return Task(
        study, ancestors, protos["family"].tolist(), [[np.array(a.rows)] for a in ancestors], np.array(truth)
    )


@cache
def grambank(forests: int) -> Task:
    """Grambank, with its ancient languages and its proto-languages hidden all at once."""
    study = _study(forests, data=SHARED / "data" / "grambank-1.0.3")
    languages, trees = study.languages, tree_of_language(study)
    is_hidden = (languages.years_ago >= YOUNGEST) | languages.is_proto
    hidden = np.flatnonzero(is_hidden).tolist()
    truth = [np.where(t.allowed.sum(axis=1) == 1, t.allowed.argmax(axis=1), -1)[hidden] for t in study.traits]
    traits = tuple(trait.without(is_hidden) for trait in study.traits)
    relatives = [
        [
            np.flatnonzero([clade in lineage for lineage in languages.lineage])
            for clade in languages.lineage[row][::-1]
        ]
        for row in hidden
    ]
    ancestors = [Clade(f"the language {languages.name[row]}", int(trees[row]), (row,)) for row in hidden]
    families = [languages.family[row] for row in hidden]
    return Task(replace(study, traits=traits, present={}), ancestors, families, relatives, np.array(truth))


TASKS = {"sounds": sounds, "grambank": grambank}
