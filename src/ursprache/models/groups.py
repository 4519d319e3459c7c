"""Families as groups of branches that share a rate matrix."""

from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Ints
from ursprache.core.clades import tree_of_language
from ursprache.core.forest import Forest, clade_sums
from ursprache.core.study import Study
from ursprache.models.traits import modelled_trait

OTHERS = "(others)"
"""The group of isolates, and of branches between families."""


def family_sizes(study: Study) -> dict[str, int]:
    """Count the languages with a value in each family that has two or more, the largest first."""
    has_value = modelled_trait(study).has_value
    sizes = {name: int(has_value[rows].sum()) for name, rows in study.languages.by_family().items()}
    return {name: sizes[name] for name in sorted(sizes, key=lambda name: -sizes[name]) if sizes[name] > 1}


def separate_groups(study: Study) -> tuple[str, ...]:
    """Return those families, after ``OTHERS`` if any branch or root lies outside them."""
    families = tuple(family_sizes(study))
    pairs = set(zip(study.languages.family, tree_of_language(study).tolist(), strict=True))
    is_covered = len(pairs) == len(study.trees.names) and set(study.languages.family) == set(families)
    return families if is_covered else (OTHERS, *families)


def group_of_language(groups: Sequence[str], study: Study) -> Ints:
    """Return the number of each language's family among the groups, or 0."""
    number = {name: number for number, name in enumerate(groups)}
    return np.array([number.get(family, 0) for family in study.languages.family])


def group_of_node(forest: Forest, language_group: Ints) -> Ints:
    """Return the group of the branch above each node, or of a root itself.

    A branch belongs to a family if all languages under its upper end do: if their group numbers have no variance.
    """
    if not language_group.any():
        return np.zeros(len(forest), np.int64)
    is_tip, number = forest.language >= 0, language_group[forest.language].astype(float)
    count, total, squares = (clade_sums(forest.parent, is_tip * number**power) for power in range(3))
    below = np.where(total**2 == squares * count, total / count, 0).astype(np.int64)
    return np.where(forest.parent >= 0, below[forest.parent], below)
