"""Running the kernel over stored draws, for the messages from which later answers follow."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ursprache.analysis.intervals import pooled
from ursprache.core.arrays import Floats, Ints
from ursprache.core.jit import copy, hot
from ursprache.kernels.chain.pruning import Buffers
from ursprache.kernels.steps import Program, program, run
from ursprache.models.parts.chain import node_places
from ursprache.models.posterior import Posterior

MOST_DRAWS = 2000
_FEWEST_PER_CHAIN = 10
_CHUNK = 1_000_000
"""About so many numbers are held at a time."""


class Messages(NamedTuple):
    """The kernel's results under some draws, which run along the first axis. Hidden classes are summed out.

    Attributes:
        log_likelihood: Of each tree.
        posterior: The probability of each state, at each node that was asked for.
        inside: The likelihood of all below each such node, given its state, up to a factor.
        predicted: The probability that each language shows each state, given all other languages.
    """

    log_likelihood: Floats
    posterior: Floats
    inside: Floats
    predicted: Floats


class _Model(NamedTuple):
    """The model's steps, and the arrays that they read and write. ``size`` counts hidden classes too."""

    steps: Program
    values: Floats
    choice: Ints
    log_likelihoods: Floats
    buffers: Buffers
    observed_gradient: Floats
    size: int


def thinned(posterior: Posterior, most: int = MOST_DRAWS) -> Ints:
    """Return the numbers of about ``most`` pooled draws, equally many and evenly spaced in each chain."""
    chains, length = posterior.flat.shape[:2]
    count = min(length, max(most // chains, min(_FEWEST_PER_CHAIN, most // 200), 1))
    return np.ravel(np.arange(chains)[:, None] * length + np.arange(count) * length // count)


def messages(
    posterior: Posterior,
    draws: Ints,
    trees: Sequence[int] = (),
    nodes: Ints | None = None,
    *,
    predicts: bool = False,
) -> Iterator[Messages]:
    """Yield the messages, a chunk of draws at a time.

    Args:
        posterior: The fitted model.
        draws: Numbers among the pooled draws.
        trees: The tree of each node that is asked for.
        nodes: Shape (forests, nodes). Which node that is in each forest.
        predicts: Whether the languages' predictions are wanted.
    """
    space, states = posterior.problem.workspace(), len(posterior.model.states)
    pruning = space.likelihood_gradient if len(trees) or predicts else space.likelihood
    steps = [*space.to_inputs.forward, *pruning]
    if predicts:
        # The likelihood is linear in a language's evidence, so its gradient there is that language's prediction.
        steps = [*space.clearing, *steps, *space.to_inputs.backward]
    buffers, size = space.kernel.buffers, space.kernel.inputs.rates.shape[1]
    observed = space.inputs["observed"].gradient
    model = _Model(
        program(steps), space.values.value, space.choice, space.log_likelihoods, buffers, observed, size
    )

    tree_of = np.array(trees, np.int64)
    nodes = np.zeros((len(posterior.study.trees), 0), np.int64) if nodes is None else nodes
    by_forest = zip(node_places(space, posterior.model), nodes, strict=True)
    places = np.array([place[row] for place, row in by_forest]) + buffers.offset[tree_of]
    flat, choices = pooled(posterior.flat), pooled(posterior.choices)
    counts = len(trees), len(trees), len(posterior.study.languages) if predicts else 0
    chunk_size = max(_CHUNK // (sum(counts) * states + flat.shape[1] + choices.shape[1]), 1)
    for start in range(0, len(draws), chunk_size):
        chunk = draws[start : start + chunk_size]
        vectors = (np.zeros((len(chunk), count, states)) for count in counts)
        result = Messages(np.zeros((len(chunk), choices.shape[1])), *vectors)
        _gather(model, flat[chunk].astype(float), choices[chunk].astype(np.int64), tree_of, places, result)
        yield result


@hot
def _gather(model: _Model, flat: Floats, choices: Ints, trees: Ints, places: Ints, result: Messages) -> None:
    """Run the model under each draw, and copy what was asked for into ``result``."""
    states = result.posterior.shape[2]
    for draw in range(len(flat)):
        copy(flat[draw], model.values)
        copy(choices[draw], model.choice)
        run(model.steps)
        copy(model.log_likelihoods, result.log_likelihood[draw])
        for number in range(len(trees)):
            node = places[model.choice[trees[number]], number]
            for start in range(0, model.size, states):
                for state in range(states):
                    result.posterior[draw, number, state] += model.buffers.posterior[node, start + state]
                    result.inside[draw, number, state] += model.buffers.inside[node, start + state]
        for language in range(result.predicted.shape[1]):
            gradient, total = model.observed_gradient[language + 1], 0.0
            for state in range(states):
                total += gradient[state] + 1e-300
            for state in range(states):
                result.predicted[draw, language, state] = (gradient[state] + 1e-300) / total
