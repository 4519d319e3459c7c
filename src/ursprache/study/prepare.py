"""From the options to a study: read the data, choose traits and languages, and give them trees."""

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.formats.loading import load_dataset
from ursprache.study.attach import attach_trees
from ursprache.study.selection import select

__all__ = ["attach_trees", "load_dataset", "prepare", "select"]


def prepare(options: DataOptions, seed: int, *, every_trait: bool = False) -> Study:
    """Run ``load_dataset``, ``select`` and ``attach_trees``, and refuse a trait that cannot be fitted.

    Args:
        options: The data and the trees.
        seed: For the trees that are generated.
        every_trait: Take all traits unless some are named, and refuse none.
    """
    selection = select(load_dataset(options), options, every_trait=every_trait)
    if not every_trait:
        for trait in selection.traits:
            check_varies(trait)
    study = attach_trees(selection, options, seed)
    if not every_trait:
        for trait in study.traits:
            check_varies(trait, " on the trees")
    return study


def check_varies(trait: Trait, where: str = "") -> None:
    """Refuse a trait for which one state would explain every language."""
    if len(trait.states) != 1 and not trait.has_value.any():
        raise UrspracheError(f"No language{where} has a value for {trait.id}.")
    fitting = [state for state, column in zip(trait.labels, trait.allowed.T, strict=True) if column.all()]
    if fitting:
        raise UrspracheError(
            f"{trait.id} is constant: every language{where} with a value has the state {listing(fitting)}. "
            "There is no change to infer."
        )
