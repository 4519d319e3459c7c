"""The compiled log density of every model: coordinates, to parameters, to the kernel's inputs, and back.

The kernel's state ``class × states + state`` joins a hidden class with a state that languages show.
"""

import math
from typing import NamedTuple

from ursprache.core.arrays import Floats
from ursprache.core.jit import hot, inline
from ursprache.kernels.chain.pruning import Kernel, prune
from ursprache.kernels.chain.stationary import explore, reverse_stationary, stationary
from ursprache.models.contact import Contact, reverse_field, reverse_tips, set_field, set_tips
from ursprache.models.parameters import (
    Layout,
    Values,
    log_prior,
    reverse_classes,
    reverse_rates,
    set_classes,
    set_rates,
)


class Roots(NamedTuple):
    """The root prior of each matrix that has roots under it.

    Attributes:
        anchor: A state that all others reach, or -1 if the prior is not the stationary distribution.
        shares: Shape (blocks, states).
        reduced, pull: Scratch.
    """

    anchor: int
    shares: Floats
    reduced: Floats
    pull: Floats


class Density(NamedTuple):
    """A model on its data, with all the memory that it needs. One thread may use it.

    Attributes:
        on: 1 for each free rate that is not switched to zero.
        values: The parameters at the latest position.
        pull: The gradient of the log-likelihood in them.
        free, slopes: Scratch.
    """

    layout: Layout
    contact: Contact
    roots: Roots
    kernel: Kernel
    on: Floats
    values: Values
    pull: Values
    free: Floats
    slopes: Floats


@hot
def set_values(density: Density, position: Floats) -> None:
    """Fill ``density.values``."""
    layout, values = density.layout, density.values
    set_rates(layout, position, density.on, density.free, density.slopes, values)
    if len(values.speeds):
        set_classes(layout, position, values)
    set_field(density.contact, position, layout.at_contact, layout.at_noise, values.share, values.field)


@hot
def log_likelihood(density: Density, with_gradient: bool) -> float:
    """Run the kernel on ``density.values``. What cannot be computed counts as impossible."""
    values, roots, inputs = density.values, density.roots, density.kernel.inputs
    groups, size, _ = values.rates.shape
    classes = max(len(values.speeds), 1)
    for number in range(classes):
        speed, at = values.speeds[number] if classes > 1 else 1.0, number * size
        for group in range(groups):
            for source in range(size):
                for target in range(size):
                    inputs.rates[group, at + source, at + target] = (
                        speed * values.rates[group, source, target]
                    )
                for other in range(classes):
                    if other != number:
                        inputs.rates[group, at + source, other * size + source] = values.switch[0] / (
                            classes - 1
                        )
    density.kernel.tables.detours[0] = explore(values.rates[0])[0] - (classes == 1)
    for block in range(len(roots.shares)):
        if roots.anchor >= 0:
            stationary(values.rates[block], roots.anchor, roots.reduced[block], roots.shares[block])
        for state in range(size * classes):
            inputs.roots[block, state] = roots.shares[block, state % size] / classes
    set_tips(density.contact, values.share, values.field, inputs.vectors)
    result = prune(density.kernel, with_gradient)
    return result if result < math.inf else -math.inf


@hot
def log_posterior(density: Density, position: Floats, gradient: Floats) -> tuple[float, float]:
    """Return the log prior and the log-likelihood at ``position``, and fill the gradient of their sum."""
    layout, values, pull = density.layout, density.values, density.pull
    prior = log_prior(layout, position, gradient)
    set_values(density, position)
    likelihood = log_likelihood(density, len(position) > 0)
    _pull_values(density)
    reverse_rates(layout, position, density.free, density.slopes, values, pull, gradient)
    if len(values.speeds):
        reverse_classes(layout, position, values, pull, gradient)
    at, at_noise = layout.at_contact, layout.at_noise
    reverse_field(density.contact, position, at, at_noise, values.field, pull.share, pull.field, gradient)
    return prior, likelihood


@inline
def _pull_values(density: Density) -> None:
    """Turn the gradient in the kernel's inputs into ``density.pull``."""
    values, pull, roots, given = density.values, density.pull, density.roots, density.kernel.gradient
    groups, size, _ = values.rates.shape
    classes = max(len(values.speeds), 1)
    for index in range(len(pull.flat)):
        pull.flat[index] = 0.0
    for number in range(classes):
        speed, at = values.speeds[number] if classes > 1 else 1.0, number * size
        for group in range(groups):
            for source in range(size):
                for target in range(size):
                    pull.rates[group, source, target] += speed * given.rates[group, at + source, at + target]
                if classes > 1:
                    for target in range(size):
                        rate = values.rates[group, source, target]
                        pull.speeds[number] += rate * given.rates[group, at + source, at + target]
                    for other in range(classes):
                        pull.switch[0] += given.rates[group, at + source, other * size + source] / (
                            classes - 1
                        )
    if roots.anchor >= 0:
        for block in range(len(roots.shares)):
            for state in range(size):
                roots.pull[state] = 0.0
                for number in range(classes):
                    roots.pull[state] += given.roots[block, number * size + state] / classes
            reverse_stationary(
                roots.anchor, roots.reduced[block], roots.shares[block], roots.pull, pull.rates[block]
            )
    reverse_tips(density.contact, values.share, given.vectors, pull.share, pull.field)
