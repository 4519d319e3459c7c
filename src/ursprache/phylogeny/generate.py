"""Samples of trees for languages that come without any."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import TreeSample, clade_sums
from ursprache.core.languages import Languages
from ursprache.core.limits import MAX_SAMPLED_TIPS, MAX_TREES
from ursprache.core.progress import report_progress
from ursprache.core.trait import Trait
from ursprache.formats.languages.glottolog import Glottolog, embedded_glottolog
from ursprache.phylogeny.ages import Age, known_ages
from ursprache.phylogeny.batch import Batch, draw_rates
from ursprache.phylogeny.classification import classify, lineages, shared_start
from ursprache.phylogeny.constants import Branching, Constants, shipped_branching, shipped_constants
from ursprache.phylogeny.dated.draw import dated_trees
from ursprache.phylogeny.distances.measures import base_matrix
from ursprache.phylogeny.distances.noisy import MAX_JOINED, noisy_trees

METHODS = ("dated", "combination", "geographic", "genetic", "feature")


def generate_trees(
    languages: Languages,
    method: str,
    count: int,
    seed: int,
    *,
    ages: Mapping[str, Age] = MappingProxyType({}),
    glottolog: Glottolog | None = None,
    rate_spread: float = 0.25,
    features: Sequence[Trait] = (),
    with_features: bool = False,
    constants: Constants | None = None,
    branching: Branching | None = None,
) -> TreeSample:
    """Draw ``count`` forests with one tree per family, in the order of ``languages.by_family()``.

    Each root is the family's ancestor, however few of its languages are sampled. Dated trees also have a node
    for every named clade above a language, which ``clades`` of the result locates. A family's trees depend on
    neither the other families nor the order of the rows.

    Args:
        languages: The tips.
        method: One of ``METHODS``.
        count: The number of forests.
        seed: The same seed gives the same trees.
        ages: By the name of a family or clade. They override the shipped ages.
        glottolog: The classification that the languages are a sample of. By default the embedded one.
        rate_spread: The standard deviation of the logarithm of the branches' rates.
        features: Traits of the same languages, for the method ``feature``.
        with_features: Whether ``combination`` uses the features too, as the paper does.
        constants: Those of the distances. By default the shipped ones that suit the features.
        branching: The model of ``dated``. By default the shipped one.
    """
    method = choose(method, METHODS, "tree method")
    families = languages.by_family()
    uses_features = method == "feature" or (method == "combination" and with_features)
    _check(families, method, count, rate_spread)
    if uses_features and not features:
        raise UrspracheError(
            f"{method.capitalize()} trees need other traits to compare languages by, and the data has none. "
            "Choose --trees dated."
        )
    recipe = _Recipe(
        method,
        count,
        ages,
        glottolog or embedded_glottolog(),
        rate_spread,
        constants or _constants_for(features, with_features),
        branching or shipped_branching(),
    )
    clades: dict[str, Ints] = {}
    batches, done, nodes_before = [], 0, np.zeros(count, np.int32)
    for family, rows in families.items():
        rows = np.array(sorted(rows.tolist(), key=languages.label.__getitem__))
        digest = hashlib.sha256(f"{seed} {family}".encode()).digest()
        traits = [feature.take(rows) for feature in features if uses_features]
        batch, nodes = recipe.draw(
            languages.take(rows), traits, np.random.default_rng(int.from_bytes(digest))
        )
        batches.append(batch._replace(language=np.append(rows, -1).astype(np.int32)[batch.language]))
        # A clade that the user's families cut in two is located in the larger of them.
        clades |= {name: nodes_before + node for name, node in nodes.items() if name not in clades}
        nodes_before += batch.sizes
        done += len(rows)
        report_progress("Building trees", done, len(languages))
    distinct = tuple(count if batch.parent.shape[1] > 1 else 1 for batch in batches)
    forests = Batch.side_by_side(batches).versions()
    return TreeSample(forests, tuple(families), distinct, (method,) * len(families), clades=clades)


def _check(families: Mapping[str, Ints], method: str, count: int, rate_spread: float) -> None:
    if not families:
        raise UrspracheError("There are no languages to build trees for.")
    if not 1 <= count <= MAX_TREES:
        raise UrspracheError(f"The number of trees must be from 1 to {MAX_TREES:,}, not {count:,}.")
    if not (math.isfinite(rate_spread) and 0 <= rate_spread <= 3):
        raise UrspracheError(f"The spread of the branches' rates must be from 0 to 3, not {rate_spread}.")
    if count * (tips := sum(map(len, families.values()))) > MAX_SAMPLED_TIPS:
        raise UrspracheError(
            f"{count:,} trees of {tips:,} languages take too much memory. "
            f"Give --num-trees {MAX_SAMPLED_TIPS // tips} or fewer."
        )
    largest, rows = next(iter(families.items()))
    if method != "dated" and len(rows) > MAX_JOINED:
        raise UrspracheError(
            f"{largest} has {len(rows):,} languages, and {method} trees take at most {MAX_JOINED:,} in a "
            "family. Choose --trees dated."
        )


def _constants_for(features: Sequence[Trait], with_features: bool) -> Constants:
    """Choose the first set that has a weight for every feature, or else that of the embedded data."""
    ids = {feature.id for feature in features}
    sets = map(shipped_constants, ("paper", "wals") if with_features else ("wals", "paper"))
    fitting = (constants for constants in sets if ids and ids <= constants.feature_weights.keys())
    return next(fitting, shipped_constants("uriel"))


@dataclass(frozen=True)
class _Recipe:
    """The settings that all families share."""

    method: str
    count: int
    ages: Mapping[str, Age]
    glottolog: Glottolog
    rate_spread: float
    constants: Constants
    branching: Branching

    def draw(
        self, members: Languages, features: Sequence[Trait], generator: np.random.Generator
    ) -> tuple[Batch, dict[str, Ints]]:
        """Draw the versions of one family's tree, and say at which node each has each named clade."""
        if len(members) == 1 and not members.lineage[0] and members.family[0] not in self.glottolog.sizes:
            return Batch.blank(self.count, 1)._replace(language=np.zeros((self.count, 1), np.int32)), {}
        if self.method == "dated" or len(members) == 1:
            batch, clades = self._dated(members, generator)
            rates = draw_rates(self.rate_spread, generator, batch.rate.shape)
            return batch._replace(rate=np.where(batch.parent >= 0, rates, 1)), clades
        base = base_matrix(members, features, self.method, self.constants)
        age, stem = self._age_and_stem(members, generator)
        batch = noisy_trees(base, age - stem, self.rate_spread, generator)
        return _hang(batch, stem) if stem.any() else batch, {}

    def _dated(self, members: Languages, generator: np.random.Generator) -> tuple[Batch, dict[str, Ints]]:
        tree = classify(members, self.glottolog, known_ages(self.glottolog), self.ages)
        return dated_trees(tree, self.branching, generator, self.count)

    def _age_and_stem(self, members: Languages, generator: np.random.Generator) -> tuple[Floats, Floats]:
        """Return the root's age and the time from there to the sample's first split, in millennia.

        A sample that spans most of its family splits at the root, as in the paper. Others split when they
        would in a dated tree.
        """
        family, shared, sizes = members.family[0], shared_start(lineages(members)), self.glottolog.sizes
        spans_family = family not in shared[:-1] or 2 * sizes.get(shared[-1], 1) > sizes.get(family, 0)
        age, stem = np.zeros(self.count), np.zeros(self.count)
        if spans_family and family in self.ages:
            return self.ages[family].draw(generator, self.count) / 1000, stem
        for number, tree in enumerate(self._dated(members, generator)[0].versions()):
            age[number] = members.years_ago[0] / 1000 + tree.depth[0]
            if not spans_family:
                stem[number] = tree.depth[clade_sums(tree.parent, 1.0 * (tree.language >= 0)).argmax()]
        return age, stem


def _hang(batch: Batch, stem: Floats) -> Batch:
    """Add a root above each version, on a branch of the given time."""
    batch.parent[:, -1], batch.time[:, -1] = batch.parent.shape[1], stem
    return Batch.beside([batch, Batch.blank(len(stem), 1)])
