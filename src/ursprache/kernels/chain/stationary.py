"""Where a rate matrix leads in the long run, and which states reach which."""

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.jit import inline


@inline
def stationary(rates: Floats, anchor: int, reduced: Floats, shares: Floats) -> None:
    """Fill ``shares`` with the stationary distribution, by the elimination of Grassmann, Taksar and Heyman.

    It subtracts nothing, so rare states keep their accuracy. Every state must be able to reach ``anchor``.
    ``reduced`` is left as :func:`reverse_stationary` needs it, with the states counted from ``anchor``.
    """
    size = len(reduced)
    for i in range(size):
        for j in range(size):
            reduced[i, j] = rates[(i + anchor) % size, (j + anchor) % size]
    for last in range(size - 1, 0, -1):
        leaving = 0.0
        for j in range(last):
            leaving += reduced[last, j]
        reduced[last, last] = leaving
        for i in range(last):
            reduced[i, last] /= leaving
            for j in range(last):
                reduced[i, j] += reduced[i, last] * reduced[last, j]
    shares[anchor] = total = 1.0
    for last in range(1, size):
        share = 0.0
        for i in range(last):
            share += shares[(i + anchor) % size] * reduced[i, last]
        shares[(last + anchor) % size] = share
        total += share
    for i in range(size):
        shares[i] /= total


@inline
def reverse_stationary(anchor: int, reduced: Floats, shares: Floats, h: Floats, gradient: Floats) -> None:
    """Given ``h = ∂f/∂π`` for the stationary distribution π, add ``∂f/∂rates`` to ``gradient``.

    It overwrites ``h`` with the solution of ``Q h′ = π·h − h``. Then ``∂f/∂Qᵢⱼ = πᵢ (h′ⱼ − h′ᵢ)``.
    """
    size = len(reduced)
    mean = 0.0
    for i in range(size):
        mean += shares[i] * h[i]
    for i in range(size):
        h[i] -= mean
    for last in range(size - 1, 0, -1):
        for i in range(last):
            h[(i + anchor) % size] += reduced[i, last] * h[(last + anchor) % size]
    h[anchor] = 0.0
    for last in range(1, size):
        value = h[(last + anchor) % size]
        for j in range(last):
            value += reduced[last, j] * h[(j + anchor) % size]
        h[(last + anchor) % size] = value / reduced[last, last]
    for i in range(size):
        for j in range(size):
            gradient[i, j] += shares[i] * (h[j] - h[i])


@inline
def diameter(rates: Floats) -> tuple[int, bool]:
    """Return the most changes that a state needs to reach another, and whether every state reaches all."""
    size = len(rates)
    longest_path, connected = 1, True
    for origin in range(size):
        # A breadth-first search, with sets of states as bit masks.
        seen = frontier = 1 << origin
        count, steps = 1, 0
        while frontier and count < size:
            next_frontier = 0
            for source in range(size):
                if frontier >> source & 1:
                    for target in range(size):
                        if rates[source, target] > 0 and not (seen | next_frontier) >> target & 1:
                            next_frontier |= 1 << target
                            count += 1
            if next_frontier:
                steps += 1
            seen, frontier = seen | next_frontier, next_frontier
        longest_path, connected = max(longest_path, steps), connected and count == size
    return longest_path, connected


def reachable(rates: np.ndarray) -> np.ndarray:
    """Return whether each state can become each other, for one rate matrix or a stack of them."""
    reach = (rates > 0) | np.eye(rates.shape[-1], dtype=bool)
    for _ in range(rates.shape[-1].bit_length()):
        reach = reach @ reach
    return np.asarray(reach)
