"""Samples of trees for languages that come without any."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.errors import UrspracheError, choose
from ursprache.core.forest import Forest, TreeSample
from ursprache.core.languages import Languages
from ursprache.core.limits import MAX_SAMPLED_TIPS, MAX_TREES
from ursprache.core.progress import report_progress
from ursprache.core.trait import Trait
from ursprache.phylogeny.ages import PUBLISHED, Age
from ursprache.phylogeny.batch import Batch, draw_rates
from ursprache.phylogeny.classification import Classification, classify
from ursprache.phylogeny.constants import Branching, Constants, shipped_branching, shipped_constants
from ursprache.phylogeny.dated.draw import dated_trees, draw_ages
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
    family_sizes: Mapping[str, int] = MappingProxyType({}),
    rate_spread: float = 0.25,
    features: Sequence[Trait] = (),
    with_features: bool = False,
    constants: Constants | None = None,
    branching: Branching | None = None,
) -> TreeSample:
    """Draw ``count`` forests with one tree per family, in the order of ``languages.by_family()``.

    Each root is the family's ancestor. Where the sample holds only a part of the family, a single branch
    leads from the root down to that part. A family's trees depend on neither the other families nor the order
    of the rows.

    Args:
        languages: The tips.
        method: One of ``METHODS``.
        count: The number of forests.
        seed: The same seed gives the same trees.
        ages: By the name of a family or clade. Other families have a published age, or one by their size.
        family_sizes: The number of languages, sampled or not, in each family and clade, by name.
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
        family_sizes,
        rate_spread,
        constants or _constants_for(features, with_features),
        branching or shipped_branching(),
    )
    batches, done = [], 0
    for family, rows in families.items():
        rows = np.array(sorted(rows.tolist(), key=languages.label.__getitem__))
        digest = hashlib.sha256(f"{seed} {family}".encode()).digest()
        traits = [feature.take(rows) for feature in features if uses_features]
        batch = recipe.draw(languages.take(rows), traits, np.random.default_rng(int.from_bytes(digest)))
        batches.append(batch._replace(language=np.append(rows, -1).astype(np.int32)[batch.language]))
        done += len(rows)
        report_progress("Building trees", done, len(languages))
    distinct = tuple(count if batch.parent.shape[1] > 1 else 1 for batch in batches)
    return TreeSample(_side_by_side(batches), tuple(families), distinct, (method,) * len(families))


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
    return next(
        (one for one in sets if ids and ids <= one.feature_weights.keys()), shipped_constants("uriel")
    )


@dataclass(frozen=True)
class _Recipe:
    """The settings that all families share."""

    method: str
    count: int
    ages: Mapping[str, Age]
    sizes: Mapping[str, int]
    rate_spread: float
    constants: Constants
    branching: Branching

    def draw(self, members: Languages, features: Sequence[Trait], generator: np.random.Generator) -> Batch:
        """Draw the versions of one family's tree."""
        is_isolate = (
            len(members) == 1 and not members.lineage[0] and self.sizes.get(members.family[0], 1) <= 1
        )
        if is_isolate:
            return Batch.blank(self.count, 1)._replace(language=np.zeros((self.count, 1), np.int32))
        tree = classify(members, self.sizes, {*self.ages, *PUBLISHED})
        years = draw_ages(members, tree, self.ages, generator, self.count)
        if self.method == "dated" or len(members) == 1:
            batch = dated_trees(tree, years, self.branching, generator)
            batch.rate[:, :-1] = draw_rates(self.rate_spread, generator, batch.rate[:, :-1].shape)
            return batch
        base = base_matrix(members, features, self.method, self.constants)
        age, stem = self._age_and_stem(tree, years, generator)
        batch = noisy_trees(base, age - stem, self.rate_spread, generator)
        return _hang(batch, stem) if stem.any() else batch

    def _age_and_stem(
        self, tree: Classification, years: Floats, generator: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return the root's age and the time from there to the sample's first split, in millennia.

        A sample that spans most of its family splits at the root, as in the paper. Others split when they
        would in a dated tree.
        """
        spans_family = 2 * tree.size[tree.crown] > tree.size[tree.root]
        age, stem = years[:, tree.root] / 1000, np.zeros(self.count)
        if not (spans_family and age.all()):
            dated = dated_trees(tree, years, self.branching, generator)
            age = years[:, 0] / 1000 + [version.depth[0] for version in dated.versions()]
            if not spans_family:
                stem = dated.time[:, tree.crown - tree.root - 1 :].sum(axis=1)
        return age, stem


def _hang(batch: Batch, stem: Floats) -> Batch:
    """Add a root above each version, on a branch of the given time."""
    batch.parent[:, -1], batch.time[:, -1] = batch.parent.shape[1], stem
    return Batch.beside([batch, Batch.blank(len(stem), 1)])


def _side_by_side(batches: Sequence[Batch]) -> tuple[Forest, ...]:
    """Join the families' versions into forests."""
    sizes = [batch.parent.shape[1] for batch in batches]
    whole = Batch.beside(batches)
    whole.parent[:] += (whole.parent >= 0) * np.repeat(np.cumsum(sizes) - sizes, sizes).astype(np.int32)
    return whole.versions()
