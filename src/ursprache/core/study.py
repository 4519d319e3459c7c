"""Everything that a model is fitted to, read, matched and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from ursprache.core.covariate import Covariate
from ursprache.core.forest import TreeSample
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait

if TYPE_CHECKING:
    import pandas as pd


class Fate(NamedTuple):
    """What became of one row of the data or one tip of a supplied tree.

    ``status`` is ``used`` (it has a value and a tip), ``predicted`` (it has a tip but no value) or
    ``dropped``. ``kind`` is ``row``, or ``tip`` for a tip that no row took. ``language`` is the label in
    the data or the tree, and ``name`` is what people call it. ``value`` has the labels of its states.
    """

    language: str
    kind: str
    status: str
    reason: str
    tip: str = ""
    family: str = ""
    glottocode: str = ""
    name: str = ""
    value: str = ""


class Citation(NamedTuple):
    """A work to credit: a BibTeX key, the reference as text, the BibTeX entry, and the licence of its data."""

    key: str
    text: str
    bibtex: str
    licence: str = ""


@dataclass(frozen=True, eq=False)
class Study:
    """Traits on the tips of trees.

    Attributes:
        languages: Exactly the languages that are tips of the trees, with or without a value.
        traits: Their values.
        trees: A language's ``family`` is the name of its tree, unless that tree spans several families.
        present: For each trait's ID, the share of each state among all coded languages of the source, before
            any choice of families.
        source: The name of the data, to show to people.
        notes: What happened to the input, in a few sentences.
        fates: Each row's and tip's fate.
        citations: The data and the trees that were used.
        hashes: The SHA-256 of each input, by name.
        covariates: Other facts about the languages, by the names under which they were asked for.
    """

    languages: Languages
    traits: tuple[Trait, ...]
    trees: TreeSample
    present: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    source: str = ""
    notes: tuple[str, ...] = ()
    fates: tuple[Fate, ...] = ()
    citations: tuple[Citation, ...] = ()
    hashes: Mapping[str, str] = field(default_factory=dict)
    covariates: Mapping[str, Covariate] = field(default_factory=dict)

    def labelled(self) -> "Study":
        """Return the study with each state called by its label, for a page or a figure."""
        return replace(self, traits=tuple(trait.labelled() for trait in self.traits))

    def fate_table(self) -> "pd.DataFrame":
        """Return what ``languages.csv`` holds: what became of each row and each tip, and why."""
        import pandas as pd

        return pd.DataFrame(list(self.fates), columns=list(Fate._fields))
