"""The likelihood of a continuous-time Markov chain, from the inputs ``rates``, ``roots`` and ``evidence``."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.packing import Marked, Packed, pack
from ursprache.kernels.chain.pruning import Inputs, new_kernel, pruning
from ursprache.models.groups import group_of_language
from ursprache.models.model import Model, Part, Unknowns
from ursprache.models.parts.observations import Observations
from ursprache.models.parts.sharing import Sharing
from ursprache.models.workspace import Workspace


@dataclass(frozen=True, eq=False)
class MarkovChain(Part):
    """Felsenstein's pruning on the study's trees."""

    stage = 100

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "MarkovChain":
        return cls()

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        rates, roots, evidence = (space.inputs[name] for name in ("rates", "roots", "evidence"))
        trees, _, distinct_rows = _packed(space, model)
        if not evidence.varies:
            evidence = space.vectors(distinct_rows, varies=False)
        # Only the families' matrices as they come from ``Sharing`` are known to be multiples of the first.
        is_untouched = rates is space.parameters.get("family_rate")
        space.kernel = new_kernel(
            trees,
            space.choice,
            Inputs(rates.value, roots.value, evidence.value),
            Inputs(rates.gradient, roots.gradient, evidence.gradient),
            space.log_likelihoods,
            keep_messages=space.for_questions,
            multiples=len(rates.value) - model[Sharing].distinct if is_untouched else 0,
        )
        space.likelihood.append(pruning(space.kernel, with_gradient=False))
        space.likelihood_gradient.append(pruning(space.kernel, with_gradient=True))


def node_places(space: Workspace, model: Model) -> list[Ints]:
    """Return, for each forest, the place of each node's messages among those of its tree."""
    return _packed(space, model)[1]


def _packed(space: Workspace, model: Model) -> tuple[Packed, list[Ints], Floats]:
    """Return the trees in the kernel's order, the places of their nodes, and the rows of evidence that they use."""

    def compute() -> tuple[Packed, list[Ints], Floats]:
        sharing, evidence = model[Sharing], space.inputs["evidence"]
        rows = evidence.value[:, : space.inputs["rates"].value.shape[1]]
        renumbered, state_of_row = np.arange(len(rows)), np.full(len(rows), -1)
        if not evidence.varies:
            # Equal rows become one, still with the row of ones first. A row with a single state takes a short cut.
            negated, renumbered = np.unique(-rows, axis=0, return_inverse=True)
            rows = 0.0 - negated
            state_of_row = np.where(np.count_nonzero(rows, axis=1) == 1, rows.argmax(axis=1), -1)
        language_group = group_of_language(sharing.groups, space.study)

        def marked() -> Iterator[Marked]:
            for forest, row in zip(
                space.study.trees.forests, model[Observations].rows_of_nodes(space), strict=True
            ):
                state = np.where(forest.language >= 0, state_of_row[renumbered[row]], -1)
                yield Marked(forest, renumbered[row], state, sharing.matrix_of_node(forest, language_group))

        return *pack(marked(), len(sharing.groups), keep_all=space.for_questions), rows

    return space.once("packed trees", compute)
