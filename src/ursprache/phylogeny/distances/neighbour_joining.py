"""Neighbour joining and midpoint rooting.

An unrooted tree of ``n`` tips is a parent array of ``2n - 2`` nodes, the tips first, hung from its last node.
"""

import math

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import hot, inline


def neighbour_joining(distance: Floats) -> tuple[Ints, Floats]:
    """Return the parents and branch lengths of the unrooted tree of Saitou and Nei (1987).

    Only the lower triangle of ``distance`` is read, and it is overwritten. Lengths may be negative.
    """
    tips = len(distance)
    parent, length = np.full(2 * tips - 2, -1, np.int32), np.zeros(2 * tips - 2)
    _join(distance, np.arange(tips), np.zeros(tips), np.empty(tips), parent, length)
    return parent, length


@inline
def _closest(distance: Floats, mean: Floats, count: int) -> tuple[int, int]:
    """Find the row and column at which ``distance[row, column] - mean[row] - mean[column]`` is least."""
    least, best_row, best_column = math.inf, 1, 0
    for row in range(1, count):
        # Asking only whether the row holds a better pair compiles to vector instructions; few rows do.
        bound, better = least + mean[row], 0
        for column in range(row):
            better += distance[row, column] - mean[column] < bound
        if better:
            for column in range(row):
                value = distance[row, column] - mean[column] - mean[row]
                if value < least:
                    least, best_row, best_column = value, row, column
    return best_row, best_column


@hot
def _join(distance: Floats, node: Ints, total: Floats, mean: Floats, parent: Ints, length: Floats) -> None:
    """Join in place. Row ``i`` stands for ``node[i]``; the first ``count`` rows are still to be joined."""
    tips = len(node)
    for row in range(tips):
        for column in range(row):
            total[row] += distance[row, column]
            total[column] += distance[row, column]
    for count in range(tips, 2, -1):
        for row in range(count):
            mean[row] = total[row] / (count - 2)
        high, low = _closest(distance, mean, count)
        between, new, last = distance[high, low], 2 * tips - count, count - 1
        parent[node[low]] = parent[node[high]] = new
        length[node[low]] = (between + mean[low] - mean[high]) / 2
        length[node[high]] = between - length[node[low]]
        total[low] = 0
        for other in range(count):
            if other != low and other != high:
                both = (
                    distance[max(low, other), min(low, other)] + distance[max(high, other), min(high, other)]
                )
                to_new = distance[max(low, other), min(low, other)] = (both - between) / 2
                total[other] += to_new - both
                total[low] += to_new
        for other in range(last):
            distance[max(high, other), min(high, other)] = distance[last, other]
        node[low] = new
        node[high], total[high] = node[last], total[last]
    remaining = min(node[0], node[1])
    parent[remaining], length[remaining] = len(parent) - 1, distance[1, 0]


def midpoint_root(parent: Ints, length: Floats) -> tuple[Ints, Floats, Ints]:
    """Root an unrooted tree of positive branches halfway along its longest path.

    Returns the parents and lengths of ``2n - 1`` nodes, children first, and each tip's new number.
    """
    nodes = len(parent)
    rooted, lengths = np.full(nodes + 1, -1, np.int32), np.zeros(nodes + 1)
    new_id = np.zeros(nodes, np.int32)
    _reroot(parent, length, np.zeros(nodes), np.zeros(nodes, np.int32), new_id, rooted, lengths)
    return rooted, lengths, new_id[: nodes // 2 + 1]


@hot
def _reroot(
    parent: Ints, length: Floats, height: Floats, tallest: Ints, new_id: Ints, rooted: Ints, lengths: Floats
) -> None:
    root = len(parent)
    longest, below = 0.0, 0
    for node in range(root - 1):
        above, via_node = parent[node], height[node] + length[node]
        path = via_node + height[above]
        if via_node > height[above]:
            height[above], tallest[above] = via_node, node
        if path > longest:
            longest, below = path, tallest[above]
    while height[below] > longest / 2:
        below = tallest[below]

    # The branches above the midpoint are reversed, and their nodes come last. The others keep their order.
    node, number = parent[below], root
    flipped = length[below] - (longest / 2 - height[below])
    while node >= 0:
        number -= 1
        new_id[node], rooted[number], lengths[number] = number, number + 1, flipped
        node, flipped = parent[node], length[node]
    for node in range(root - 1, -1, -1):
        if new_id[node] == 0:
            number -= 1
            new_id[node], rooted[number], lengths[number] = number, new_id[parent[node]], length[node]
    rooted[new_id[below]], lengths[new_id[below]] = root, longest / 2 - height[below]
