"""Inputs with a row for each branch of the trees in use, for parts that let branches differ.

A part adds to a branch's ``leaning``, the log odds of each state as the target of a change, or to its ``log_speed``.
A root has a row too. What the part knows of nodes, it keeps in arrays over the nodes of all forests, one forest after
the other, and ``node`` tells which of those each row stands for.

A branch runs from one fork to the next: nodes with one child, and forks whose other side has no evidence, do
not cut it. All its pieces stand for the node at its lower end, so the likelihood is the same without those nodes.
"""

from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.jit import jit
from ursprache.kernels.chain.packing import Packed
from ursprache.kernels.lanes import aligned_zeros, store, width, zeros
from ursprache.kernels.steps import step
from ursprache.models.workspace import Variable, Workspace


class Branches(NamedTuple):
    """Only the first ``used[0]`` rows are in use. The gradients are filled before any part's backward step."""

    used: Ints
    node: Ints
    leaning: Variable
    log_speed: Variable


def branches_of(space: Workspace, size: int) -> Branches:
    """Return the workspace's branches, for a chain with ``size`` states."""
    if space.branches is None:
        forests = space.study.trees.forests
        rows = space.once(
            "most nodes", lambda: int(np.max([np.diff(f.roots, prepend=-1) for f in forests], axis=0).sum())
        )
        leaning, log_speed = (
            Variable(aligned_zeros(*shape), aligned_zeros(*shape)) for shape in ((rows, width(size)), (rows,))
        )
        space.branches = Branches(np.zeros(1, np.int64), np.zeros(rows, np.int64), leaning, log_speed)
    branches: Branches = space.branches
    return branches


@jit
def lower_ends(parent: Ints, has_evidence: Bools) -> Ints:
    """Return, for each node, the node at the lower end of the branch that it lies on."""
    children, end = np.zeros(len(parent), np.int64), np.arange(len(parent))
    for node in range(len(parent)):
        if children[node] != 1 or has_evidence[node] or parent[node] < 0:
            end[node] = node
        if parent[node] >= 0 and (children[node] or has_evidence[node]):
            children[parent[node]] += 1
            end[parent[node]] = end[node]
    return end


@step
def list_branches(size: int, trees: Packed, choice: Ints, branches: Branches) -> None:
    """Give each node of the chosen trees a row of zeros."""
    row = 0
    for tree in range(len(choice)):
        for index in range(trees.start[choice[tree], tree], trees.start[choice[tree], tree + 1]):
            branches.node[row], branches.log_speed.value[row] = trees.label[index], 0.0
            store(branches.leaning.value, row, zeros(size))
            row += 1
    branches.used[0] = row
