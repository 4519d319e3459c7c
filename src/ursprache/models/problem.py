"""A model joined to its data, as plain arrays that can travel to a worker."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.clades import locate_clades
from ursprache.core.forest import Forest, clade_sums
from ursprache.core.study import Study
from ursprache.kernels.chain.packing import Marked, Packed, pack
from ursprache.kernels.chain.pruning import new_kernel
from ursprache.kernels.chain.stationary import reachable
from ursprache.models.contact import Contact, new_contact, no_contact
from ursprache.models.density import Density, Roots
from ursprache.models.model import Model, modelled_trait
from ursprache.models.parameters import Layout, new_layout, split_values, value_shapes

_FLOOR = 1e-80
"""What stands for zero in evidence when messages are wanted: the outside message is posterior over evidence."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything from which a worker builds its density.

    Attributes:
        vectors: The kernel's evidence vectors. If ``whole``, language ``l`` has row ``l + 1``.
        versions: How many different versions of each tree there are.
        whole: Whether every node is kept, for its messages. If so, ``places`` has its place in its tree.
    """

    model: Model
    layout: Layout
    shapes: dict[str, tuple[int, ...]]
    contact: Contact
    trees: Packed
    vectors: Floats
    versions: Ints
    whole: bool
    places: list[Ints]

    @property
    def forests(self) -> int:
        """The number of alternative forests."""
        return len(self.trees.start)

    def density(self) -> Density:
        """Allocate a density, for one thread."""
        model, layout = self.model, self.layout
        size, vary = len(model.states), self.whole or model.contact
        # A family's speed does not apply to the switching between hidden classes.
        multiples = (layout.families - layout.detailed) * (model.classes == 1)
        flags = {"vectors_vary": vary, "whole": self.whole}
        kernel = new_kernel(self.trees, size * model.classes, len(self.vectors), multiples=multiples, **flags)
        kernel.inputs.vectors[:, : kernel.size] = self.vectors
        anchor = int(reachable(model.index + 1).all(axis=0).argmax()) if model.root == "stationary" else -1
        shares = np.tile(model.root_shares, (layout.blocks, 1))
        roots = Roots(anchor, shares, np.zeros((layout.blocks, size, size)), np.zeros(size))
        count = sum(map(math.prod, self.shapes.values()))
        values, pull = (split_values(np.zeros(count), self.shapes) for _ in range(2))
        free, slopes = np.zeros((2, len(model.groups), layout.free))
        contact = self.contact._replace(noise=self.contact.noise.copy(), borrows=self.contact.borrows.copy())
        return Density(layout, contact, roots, kernel, np.ones(layout.free), values, pull, free, slopes)


def new_problem(model: Model, study: Study, *, whole: bool = False) -> Problem:
    """Pack a study for sampling or, with ``whole``, for the messages at every node."""
    trait, factors = modelled_trait(study), [len(trait.states) for trait in study.traits]
    rows = np.flatnonzero(trait.has_value | whole)
    allowed, contact = trait.allowed[rows], no_contact()
    if whole or model.contact:
        patterns, pattern = allowed, np.arange(len(rows))
    else:
        patterns, pattern = np.unique(allowed, axis=0, return_inverse=True)
    if model.contact:
        parts = np.unravel_index(np.tile(np.arange(len(model.states)), model.classes), factors)
        own = [factor.allowed[rows] for factor in study.traits]
        inherits = np.stack([shown[:, part] for shown, part in zip(own, parts, strict=True)], axis=1)
        contact = new_contact(
            model.areas, study.languages.points[rows], own, np.ascontiguousarray(inherits, float)
        )

    # The last entry of each serves the inner nodes, whose language is -1.
    vector, state = np.zeros(len(study.languages) + 1, np.int64), np.full(len(study.languages) + 1, -1)
    vector[rows] = pattern.ravel() + 1
    if not (whole or model.contact or model.classes > 1):
        state[rows] = np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), -1)
    vectors = [np.ones(len(model.states), bool), *patterns]
    group = group_of_language(model, study)

    def marked() -> Iterator[Marked]:
        row_of: dict[bytes, int] = {}
        known = locate_clades([clade for clade, _ in model.known], study.trees.forests)[0]
        for forest, nodes in zip(study.trees.forests, known, strict=True):
            marks = vector[forest.language]
            for node, (_, states) in zip(nodes, model.known, strict=True):
                both = vectors[marks[node]] & np.isin(model.states, states)
                marks[node] = row_of.setdefault(both.tobytes(), len(vectors))
                if marks[node] == len(vectors):
                    vectors.append(both)
            yield Marked(forest, marks, state[forest.language], matrix_of_node(model, forest, group))

    trees, places = pack(marked(), len(model.groups), whole=whole)
    evidence = np.maximum(np.tile(vectors, model.classes), _FLOOR * whole)
    layout, shapes, versions = new_layout(model, factors), value_shapes(model, factors), study.trees.distinct
    return Problem(model, layout, shapes, contact, trees, evidence, np.array(versions), whole, places)


def group_of_language(model: Model, study: Study) -> Ints:
    """Return the rate matrix of each language's family."""
    number = {name: number for number, name in enumerate(model.groups)}
    return np.array([number.get(family, 0) for family in study.languages.family])


def matrix_of_node(model: Model, forest: Forest, group: Ints) -> Ints:
    """Return the matrix of the branch above each node, or of a root's prior.

    A branch belongs to a family if all languages under its upper end do. Hierarchical roots are universal.
    """
    if len(model.groups) == 1:
        return np.zeros(len(forest), np.int64)
    is_tip = forest.language >= 0
    count, first, second = (
        clade_sums(forest.parent, is_tip * group[forest.language] ** p * 1.0) for p in range(3)
    )
    below = np.where(first * first == second * count, first / count, 0).astype(np.int64)
    return np.where(forest.parent >= 0, below[forest.parent], below * (model.sharing == "separate"))
