"""The likelihood of a continuous-time Markov chain, from the inputs ``rates``, ``roots`` and ``evidence``."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.forest import Forest
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.chain.packing import Marked, Packed, pack
from ursprache.kernels.chain.pruning import Inputs, new_kernel, pruning
from ursprache.kernels.chain.steered import new_steering, steered_pruning
from ursprache.kernels.steps import Constant
from ursprache.models.branches import list_branches, lower_ends
from ursprache.models.groups import group_of_language
from ursprache.models.model import Model, Part, Unknowns
from ursprache.models.parts.observations import Observations
from ursprache.models.parts.root import Root
from ursprache.models.parts.sharing import Sharing
from ursprache.models.traits import modelled_trait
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
        prune = partial(pruning, space.kernel)
        if multipliers := space.inputs.get("multipliers"):
            size = Constant(len(model.states))
            space.to_inputs.forward.insert(0, list_branches(size, trees, space.choice, space.branches))
            steering = new_steering(space.kernel, *multipliers, steers_roots=model[Root].kind == "learned")
            prune = partial(steered_pruning, space.kernel, steering)
        space.likelihood.append(prune(with_gradient=False))
        space.likelihood_gradient.append(prune(with_gradient=True))


class BranchRates:
    """The rate matrices of one forest's branches, for a workspace that is made for questions.

    Attributes:
        rows: Of each node's messages.
        matrix: For each node, the number of its branch's matrix among those that :meth:`current` returns.
    """

    def __init__(self, space: Workspace, model: Model, forest: Forest, nodes: Ints, choice: Ints) -> None:
        """Choose the trees. ``nodes`` has the number of each of the forest's nodes among those of all forests."""
        space.choice[:], sharing, tree = choice, model[Sharing], forest.tree_of_node
        places = space.once("places", lambda: np.concatenate(node_places(space, model)))[nodes]
        sizes = np.diff(space.kernel.trees.start)[choice, np.arange(len(choice))]
        self._space, self._roots, self._steers_roots = space, forest.roots, model[Root].kind == "learned"
        self._group = sharing.matrix_of_node(forest, group_of_language(sharing.groups, space.study))
        self._branch = places + (np.cumsum(sizes) - sizes)[tree]
        self.rows = places + space.kernel.buffers.offset[tree]
        self.matrix = np.arange(len(forest)) if "multipliers" in space.inputs else self._group

    def multipliers(self) -> Floats:
        """Return, by node and state, the factor of the branch's rates into that state."""
        size, multipliers = self._space.inputs["rates"].value.shape[1], self._space.inputs.get("multipliers")
        return multipliers.value[self._branch, :size] if multipliers else np.ones((len(self._branch), size))

    def current(self) -> tuple[Floats, Floats]:
        """Return the rate matrices, and each tree's root prior up to a factor, as the inputs now have them."""
        rates = self._space.inputs["rates"].value
        roots = self._space.inputs["roots"].value[self._group[self._roots], : rates.shape[1]]
        if "multipliers" not in self._space.inputs:
            return rates, roots
        multipliers = self.multipliers()
        return rates[self._group] * multipliers[:, None], roots * multipliers[
            self._roots
        ] ** self._steers_roots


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

        has_value = modelled_trait(space.study).has_value
        is_evidence = np.r_[False, has_value, np.ones(len(evidence.value) - len(has_value) - 1, bool)]

        def marked() -> Iterator[Marked]:
            first_node = 0
            for forest, row in zip(
                space.study.trees.forests, model[Observations].rows_of_nodes(space), strict=True
            ):
                state = np.where(forest.language >= 0, state_of_row[renumbered[row]], -1)
                label = first_node + lower_ends(forest.parent, is_evidence[row]) if space.branches else None
                yield Marked(
                    forest, renumbered[row], state, sharing.matrix_of_node(forest, language_group), label
                )
                first_node += len(forest)

        return *pack(marked(), len(sharing.groups), keep_all=space.for_questions), rows

    return space.once("packed trees", compute)
