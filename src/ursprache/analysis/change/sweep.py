"""Running the kernel over stored draws, for the messages from which later answers follow."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import hot
from ursprache.models.density import Density, log_likelihood
from ursprache.models.posterior import Posterior
from ursprache.sampling.nuts import copy

MOST_DRAWS = 2000
_FEWEST_PER_CHAIN = 10
_CHUNK = 1_000_000
"""About so many numbers are held at a time."""


class Messages(NamedTuple):
    """What the kernel found under some draws, which run along the first axis. Hidden classes are summed out.

    Attributes:
        draws: Their numbers among the pooled draws.
        log_likelihood: Of each tree.
        posterior: The probability of each state, at each node that was asked for.
        inside: The likelihood of all below each such node, given its state, up to a factor.
        outside: The probability of each language's inherited state, given all other languages.
    """

    draws: Ints
    log_likelihood: Floats
    posterior: Floats
    inside: Floats
    outside: Floats


def thinned(posterior: Posterior, most: int = MOST_DRAWS) -> Ints:
    """Return the numbers of about ``most`` pooled draws, equally many and evenly spaced in each chain."""
    chains, length = posterior.flat.shape[:2]
    count = min(length, max(most // chains, min(_FEWEST_PER_CHAIN, most // 200), 1))
    return np.ravel(np.arange(chains)[:, None] * length + np.arange(count) * length // count)


def sweep(
    posterior: Posterior,
    draws: Ints,
    trees: Sequence[int] = (),
    nodes: Ints | None = None,
    *,
    with_outside: bool = False,
) -> Iterator[Messages]:
    """Yield the messages, a chunk of draws at a time.

    Args:
        posterior: The fitted model.
        draws: Numbers among the pooled draws.
        trees: The tree of each node that is asked for.
        nodes: Shape (forests, nodes). Which node that is in each forest.
        with_outside: Whether the languages' outside messages are wanted.
    """
    problem, model = posterior.problem, posterior.model
    density, holders = problem.density(), np.array(trees, np.int64)
    nodes = np.zeros((problem.forests, 0), np.int64) if nodes is None else nodes
    places = np.array([place[row] for place, row in zip(problem.places, nodes, strict=True)])
    places = places + density.kernel.buffers.place[holders]
    flat, choices = (part.reshape(-1, part.shape[-1]) for part in (posterior.flat, posterior.choices))
    counts = len(holders), len(holders), len(posterior.study.languages) * with_outside
    step = max(_CHUNK // (sum(counts) * len(model.states) + flat.shape[1] + choices.shape[1]), 1)
    for start in range(0, len(draws), step):
        chunk = draws[start : start + step]
        vectors = (np.zeros((len(chunk), count, len(model.states))) for count in counts)
        messages = Messages(chunk, np.zeros((len(chunk), choices.shape[1])), *vectors)
        _gather(
            density, flat[chunk].astype(float), choices[chunk].astype(np.int64), holders, places, messages
        )
        yield messages


@hot
def _gather(
    density: Density, flat: Floats, choices: Ints, trees: Ints, places: Ints, found: Messages
) -> None:
    kernel, size = density.kernel, found.posterior.shape[2]
    for draw in range(len(flat)):
        copy(flat[draw], density.values.flat)
        copy(choices[draw], kernel.choice)
        log_likelihood(density, len(trees) + found.outside.shape[1] > 0)
        copy(kernel.log_likelihood, found.log_likelihood[draw])
        for number in range(len(trees)):
            node = places[kernel.choice[trees[number]], number]
            for first in range(0, kernel.size, size):
                for state in range(size):
                    found.posterior[draw, number, state] += kernel.buffers.posterior[node, first + state]
                    found.inside[draw, number, state] += kernel.buffers.inside[node, first + state]
        for language in range(found.outside.shape[1]):
            whole = 0.0
            for state in range(kernel.size):
                whole += kernel.gradient.vectors[language + 1, state]
            for first in range(0, kernel.size, size):
                for state in range(size):
                    share = kernel.gradient.vectors[language + 1, first + state] / whole
                    found.outside[draw, language, state] += share
