"""The sample, the trees and the model of Maurits & Griffiths (2014)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ursprache.commands.calibrate.command import PAPER_FEATURES
from ursprache.core.arrays import Ints
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions
from ursprache.core.parsing import Data
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.formats.tables.cells import WORD_ORDERS
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.constants import shipped_constants
from ursprache.phylogeny.generate import generate_trees
from ursprache.study.prepare import attach_trees, load_dataset, select
from ursprache.study.selection import Selection

MAIN = "combination"
METHODS = (MAIN, "geographic", "genetic", "feature")
DYNAMICS_FIGURES = dict(zip(METHODS, ("1", "S5", "S6", "S7"), strict=True))
SWEEP_FIGURES = dict(zip(METHODS, ("2", "S8", "S9", "S10"), strict=True))
"""The paper's numbers of the figures that it draws for each kind of trees."""
MODEL = ModelOptions(root="uniform", prior="exponential:0.033333", sharing="common", contact=False)
MILLENNIA = 10
"""The paper's rates are per so many millennia."""

AGES = {
    "Afro-Asiatic": Age(25_000),
    "Austronesian": Age(7_000),
    "Indo-European": Age((6_000, 8_750)),
    "Niger-Congo": Age(17_500),
    "Nilo-Saharan": Age(17_500),
    "Sino-Tibetan": Age(7_500),
    "Trans-New Guinea": Age(8_000),
}
FAMILIES = tuple(AGES)

GROUPINGS = (
    "Afro-Asiatic=Afro-Asiatic+Ta-Ne-Omotic+South Omotic",
    "Austronesian",
    "Indo-European",
    "Niger-Congo=Atlantic-Congo+Mande+Kru+Dogon+Ijoid+Katla-Tima+Heibanic+Rashad+Narrow Talodi",
    "Nilo-Saharan=Central Sudanic+Nilotic+Surmic+Saharan+Songhay+Maban+Kresh-Aja+Kuliak+Nubian+Dajuic"
    "+Furan+Gumuz+Eastern Jebel+Koman+Nyimang+Tamaic+Temeinic+Berta+Kunama+Nara",
    "Sino-Tibetan",
    "Trans-New Guinea=Nuclear Trans New Guinea+Koiarian+Angan+East Kutubu+Kunimaipan+Mailuan+Somahai",
)
"""The embedded data lacks WALS's families, so there the seven are these groupings of Glottolog's."""


class Effort(NamedTuple):
    """How much work the study does.

    Attributes:
        trees: For each model.
        draws: For each model but the main one, unless they are to run until they converge.
        trials: For each point of the recovery of roots.
        pairs: Of halves.
    """

    trees: int
    draws: int | None
    trials: int
    pairs: int


FULL, QUICK = Effort(100, None, 60, 100), Effort(10, 300, 7, 4)


@dataclass(frozen=True, eq=False)
class Sample:
    """The languages of the seven families that have one dominant word order.

    Attributes:
        constants: The name of the shipped constants of the distances that suit the data.
    """

    selection: Selection
    options: DataOptions
    constants: str

    @staticmethod
    def read(data: Data, trees: int) -> "Sample":
        """Read the embedded data or an edition of WALS."""
        options = DataOptions(data=data, states=WORD_ORDERS, ambiguous="missing", num_trees=trees)
        dataset = load_dataset(options)
        if dataset.is_database and {"81A", *PAPER_FEATURES} <= dataset.columns.keys():
            options, constants = replace(options, trait=("81A",), families=FAMILIES), "paper"
        elif dataset.is_database and dataset.name == "uriel":
            options, constants = replace(options, families=GROUPINGS), "uriel"
        else:
            raise UrspracheError(
                f"The study needs word order and the features that its trees are built from, which {dataset.name} "
                "lacks. Give --data uriel, wals-2011, wals, or the CLDF folder of an edition of WALS."
            )
        return Sample(select(dataset, options, all_as_daughters=True), options, constants)

    @property
    def features(self) -> list[str]:
        """The IDs of the features that the trees compare languages by."""
        return list(shipped_constants(self.constants).feature_weights)

    def on_trees(self, method: str, seed: int) -> Study:
        """Put the sample on the trees of one method."""
        options = replace(self.options, trees=(method,))
        return attach_trees(
            self.selection, options, seed, ages=AGES, features=self.features, with_features=True
        )


def on_new_trees(study: Study, features: Sequence[Trait], rows: Ints, seed: int) -> Study:
    """Put some of the languages on one new forest of combination trees, as ``split_half`` needs."""
    languages, features = study.languages.take(rows), [feature.take(rows) for feature in features]
    trees = generate_trees(languages, MAIN, 1, seed, ages=AGES, features=features, with_features=True)
    return Study(languages, (study.traits[0].take(rows),), trees, study.present)
