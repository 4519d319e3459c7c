"""From the options to a study: read the data, choose traits and languages, and give them trees."""

import re

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.formats import loading
from ursprache.formats.dataset import Dataset
from ursprache.study.attach import attach_trees
from ursprache.study.covariates import join, with_covariates
from ursprache.study.selection import select

__all__ = ["attach_trees", "load_dataset", "prepare", "select"]

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")


def load_dataset(options: DataOptions) -> Dataset:
    """Read the data, and join to it the table of ``--with``."""
    dataset = loading.load_dataset(options)
    if options.with_ is None:
        return dataset
    return join(dataset, loading.load_joined_table(options, dataset.glottolog))


def prepare(options: DataOptions, seed: int, *, every_trait: bool = False) -> Study:
    """Run ``load_dataset``, ``select`` and ``attach_trees``, and refuse a trait that cannot be fitted.

    Args:
        options: The data and the trees. If they are also a model's options, the covariates that it names are read.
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
    if isinstance(options, ModelOptions) and options.covariates:
        return with_covariates(study, selection.dataset, options.covariates)
    return study


def check_varies(trait: Trait, where: str = "") -> None:
    """Refuse a trait for which one state would explain every language, or that is a count or a measure."""
    if len(trait.states) != 1 and not trait.has_value.any():
        raise UrspracheError(f"No language{where} has a value for {trait.id}.")
    fits_all = (trait.evidence == 1).all(axis=0) & (not trait.uses_several.any())
    fitting = [state for state, fits in zip(trait.labels, fits_all, strict=True) if fits]
    if fitting:
        raise UrspracheError(
            f"{trait.id} is constant: every language{where} with a value has the state {listing(fitting)}. "
            "There is no change to infer."
        )
    seen = [state for state, count in zip(trait.labels, trait.counts, strict=True) if count]
    coded = int(trait.has_value.sum())
    # Numbers of one digit are mostly codes, of which a small table may well have many.
    are_many = len(seen) == coded or (len(seen) > 0.6 * coded and max(map(len, seen)) > 1)
    if len(seen) > 4 and are_many and all(map(_NUMBER.fullmatch, seen)):
        raise UrspracheError(
            f"{trait.id} has {len(seen)} different numbers for {coded} languages{where}, so it is not categorical. "
            f"Group them into a few classes, in the table or as in --recode '{seen[0]},{seen[1]}=low'."
        )
