"""Running the process forwards, from the roots to the tips."""

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import inline, jit


@inline
def pick(weights: Floats, point: float) -> int:
    """Return the entry in which the running sum of ``weights`` passes ``point``. It never has weight zero."""
    chosen = 0
    for index in range(len(weights)):
        if weights[index] > 0:
            chosen, point = index, point - weights[index]
            if point < 0:
                break
    return chosen


@inline
def _sum(values: Floats) -> float:
    """Stand in for NumPy's sum, for which loading the compiled code would import SciPy."""
    result = 0.0
    for value in values:
        result += value
    return result


@jit
def simulate_down(
    parent: Ints,
    length: Floats,
    matrix: Ints,
    rates: Floats,
    roots: Floats,
    transition_of_node: Ints,
    transitions: Floats,
    random: np.random.Generator,
) -> Ints:
    """Return a state for every node, by waiting for one change after the other (Gillespie 1977).

    ``roots`` has a row of weights for each tree. A node whose ``transition_of_node`` is not -1 draws its
    state at once from that matrix of ``transitions``.
    """
    leaving, states, tree = np.zeros(rates.shape[:2]), np.zeros(len(parent), np.int64), len(roots)
    for number in range(len(rates)):
        for state in range(rates.shape[1]):
            leaving[number, state] = _sum(rates[number, state])
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] < 0:
            tree -= 1
            state = pick(roots[tree], random.random() * _sum(roots[tree]))
        elif transition_of_node[node] >= 0:
            state = pick(transitions[transition_of_node[node], states[parent[node]]], random.random())
        else:
            state, number, remaining = states[parent[node]], matrix[node], length[node]
            while True:
                wait = random.standard_exponential()
                if wait >= leaving[number, state] * remaining:
                    break
                remaining -= wait / leaving[number, state]
                state = pick(rates[number, state], random.random() * leaving[number, state])
        states[node] = state
    return states
