"""Cutting a study of a whole database down to the languages that tell about its traits."""

from dataclasses import replace
from itertools import compress

import numpy as np

from ursprache.core.forest import Forest
from ursprache.core.study import Study
from ursprache.phylogeny.subtrees import count_below


def coded_only(study: Study) -> Study:
    """Keep the languages with a value, and all their ancestors. The roots and the likelihood stay the same."""
    is_coded, trees = np.any([trait.has_value for trait in study.traits], axis=0), study.trees
    # The last entry of each numbering serves the -1 of inner nodes and of roots.
    row = np.append(np.cumsum(is_coded) - 1, -1).astype(np.int32)

    forests, moved = [], []
    marked = np.array(list(trees.clades.values()), np.int64).reshape(-1, len(trees))
    for forest, nodes in zip(trees.forests, marked.T, strict=True):
        kept = count_below(forest, is_coded) > 0
        node = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        forests.append(
            Forest(
                node[forest.parent[kept]], forest.time[kept], forest.rate[kept], row[forest.language[kept]]
            )
        )
        moved.append(node[nodes])
    clades = zip(trees.clades, np.transpose(moved), strict=True)
    stays = count_below(trees.forests[0], is_coded)[trees.forests[0].roots] > 0
    left = replace(
        trees,
        forests=tuple(forests),
        clades={name: nodes for name, nodes in clades if nodes.min() >= 0},
        names=tuple(compress(trees.names, stays)),
        distinct=tuple(compress(trees.distinct, stays)),
        origins=tuple(compress(trees.origins, stays)),
    )
    rows = np.flatnonzero(is_coded)
    traits = tuple(trait.take(rows) for trait in study.traits)
    covariates = {name: covariate.take(rows) for name, covariate in study.covariates.items()}
    return replace(
        study, languages=study.languages.take(rows), traits=traits, trees=left, covariates=covariates
    )
