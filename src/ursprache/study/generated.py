"""What the tree builder needs to know of the data: ages, the sizes of families, and features."""

import re
from collections.abc import Mapping, Sequence

from ursprache.core.clades import clade_called
from ursprache.core.data_options import DEFAULT_NUM_TREES, DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.forest import TreeSample
from ursprache.core.languages import Languages
from ursprache.phylogeny.ages import Age
from ursprache.phylogeny.constants import shipped_constants
from ursprache.phylogeny.generate import generate_trees
from ursprache.study.selection import Selection
from ursprache.study.supplied.timing import OLDEST, YOUNGEST

_YEARS = r"\s*(\d{1,3}(?:,\d{3})+|\d+(?:\.\d*)?)\s*"
_AGE = re.compile(rf"\s*,?([^=]+)={_YEARS}(?:(?:\+/?-|±){_YEARS})?(?=,|$)")


def generate(
    languages: Languages,
    selection: Selection,
    method: str,
    options: DataOptions,
    seed: int,
    ages: Mapping[str, Age],
    features: Sequence[str] | None,
    with_features: bool,
) -> TreeSample:
    """Build trees for some languages of the selection."""
    dataset = selection.dataset
    if features is None:
        features = _default_features(selection) if method == "feature" or with_features else ()
    return generate_trees(
        languages,
        method,
        options.num_trees or DEFAULT_NUM_TREES,
        seed,
        ages=ages,
        glottolog=dataset.glottolog,
        rate_spread=options.rate_spread,
        features=dataset.traits_of(languages, features),
        with_features=with_features,
    )


def read_ages(texts: Sequence[str], roots: Sequence[str], languages: Languages) -> dict[str, Age]:
    """Read ``--ages``, whose names must be those of roots or of clades above the languages.

    An age without a deviation is exact.
    """
    if not texts:
        return {}
    known = sorted(set(roots).union(*languages.lineage))
    ages = {}
    for text in texts:
        if not text or _AGE.sub("", text):
            raise UrspracheError(f"--ages {text!r} should read NAME=6000 or NAME=6000+-500, in years.")
        for name, mean, deviation in _AGE.findall(text):
            if not (clade := clade_called(name, known)):
                hint = suggest(name, known)
                raise UrspracheError(f"--ages {name.strip()!r} names no family or clade of the data.{hint}")
            years = float(mean.replace(",", ""))
            if not YOUNGEST <= years <= OLDEST:
                raise UrspracheError(f"--ages takes years, from {YOUNGEST} to {OLDEST:,}, and not {mean}.")
            ages[clade] = Age(years, float(deviation.replace(",", "") or 0))
    return ages


def _default_features(selection: Selection) -> list[str]:
    """Choose the traits that the distances were calibrated on, or else all others that can be read."""
    dataset = selection.dataset
    studied = {_chapter(trait.id) for trait in selection.traits}
    others = [key for key in dataset.trait_ids if _chapter(key) not in studied]
    calibrated = {key for name in ("wals", "uriel") for key in shipped_constants(name).feature_weights}
    return [key for key in others if key in calibrated and dataset.is_database] or others


def _chapter(key: str) -> str:
    """Return the chapter of a WALS feature, all of whose features restate each other, or any other ID."""
    return key[:-1] if re.fullmatch(r"\d+[A-Z]", key) else key
