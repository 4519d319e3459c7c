"""What a model of descent must beat: predicting each language from the frequencies in its family."""

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.languages import Languages
from ursprache.core.trait import Trait

_PSEUDO_COUNTS = 2.0 ** np.arange(-3, 9)


def family_log_score(trait: Trait, languages: Languages) -> float:
    """Return the mean log score of predicting each language from the others of its family.

    The family's frequencies are shrunk towards those of all other languages, and these towards equal shares,
    by whichever two amounts score best.
    """
    shares, allowed = trait.shares[trait.has_value], trait.allowed[trait.has_value]
    family = np.unique(np.array(languages.family)[trait.has_value], return_inverse=True)[1]
    counts: Floats = np.zeros((family.max() + 1, len(trait.states)))
    np.add.at(counts, family, shares)
    relatives, world = counts[family] - shares, shares.sum(axis=0) - shares
    near, wide = _PSEUDO_COUNTS[:, None, None], _PSEUDO_COUNTS[:, None]
    overall = ((world * allowed).sum(axis=1) + wide * allowed.mean(axis=1)) / (len(shares) - 1 + wide)
    chances = ((relatives * allowed).sum(axis=1) + near * overall) / (relatives.sum(axis=1) + near)
    return float(np.log(chances).mean(axis=2).max())
