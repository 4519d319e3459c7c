"""The memory of one model on one thread, and the compiled steps that its parts connect it with.

A density is computed in three stages, and its gradient by running them backwards::

    coordinates  →  parameters  →  inputs of the likelihood  →  log-likelihood

The parameters are what a result stores, so later questions start at the second stage.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.study import Study
from ursprache.kernels.lanes import aligned_zeros, width
from ursprache.kernels.steps import Step, step

Arguments = ParamSpec("Arguments")
Kept = TypeVar("Kept")

Dimensions: TypeAlias = Mapping[str, Sequence[str] | int]
"""The axes of a parameter by name, each with its labels or its length."""
Values: TypeAlias = dict[str, Floats]
"""Parameters by name."""


class Variable(NamedTuple):
    """An array, and the gradient of the log density in it. A constant's gradient has no rows."""

    value: Floats
    gradient: Floats

    @property
    def varies(self) -> bool:
        """Whether it is no constant."""
        return len(self.gradient) > 0

    @staticmethod
    def constant(value: Floats) -> "Variable":
        """Return an array that no coordinate changes."""
        return Variable(value, value[:0])

    def view(self, index: slice, *shape: int) -> "Variable":
        """Return some rows, perhaps in another shape."""
        return Variable(*(array[index].reshape(shape or array[index].shape) for array in self))


class Stage:
    """Steps that fill variables from earlier ones, and steps that add to the earlier ones' gradients."""

    def __init__(self) -> None:
        self.forward: list[Step] = []
        self.backward: list[Step] = []

    def add(
        self,
        forward: Callable[Arguments, Step],
        backward: Callable[Arguments, Step],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        """Add a map and its gradient, which take the same arguments."""
        self.forward.append(forward(*arguments, **keywords))
        self.backward.insert(0, backward(*arguments, **keywords))


class Workspace:
    """What the parts of a model build together.

    Attributes:
        for_questions: Whether messages at every node and the gradient in the data are wanted, beyond the density.
        values: All parameters, one after the other. ``parameters`` has the same by name.
        inputs: What is on its way to the likelihood, by name. A part may put a new variable in an old one's place.
        sums: Further numbers, one for each language, to which the backward steps add when languages are predicted.
        likelihood, likelihood_gradient: The steps of the last part, without and with the gradient in its inputs.
        kernel: That part's own memory, for questions about its messages.
        branches: The inputs by branch, once a part has asked for them.
        clearing: The steps that set every gradient to zero.
    """

    def __init__(
        self, study: Study, parameters: Mapping[str, Dimensions], kept: dict[str, Any], *, for_questions: bool
    ) -> None:
        self.study, self.for_questions, self._kept = study, for_questions, kept
        self.prior: list[Step] = []
        self.to_parameters, self.to_inputs = Stage(), Stage()
        self.likelihood: list[Step] = []
        self.likelihood_gradient: list[Step] = []
        self.clearing: list[Step] = []
        self.kernel: Any = None
        self.branches: Any = None
        trees = len(study.trees.names)
        self.choice, self.log_likelihoods, self.log_prior = (
            np.zeros(trees, np.int64),
            np.zeros(trees),
            np.zeros(1),
        )
        self.values = self.variable(sum(math.prod(shape_of(axes)) for axes in parameters.values()))
        values, gradients = (name_values(array, parameters) for array in self.values)
        self.parameters = {name: Variable(values[name], gradients[name]) for name in parameters}
        self.inputs: dict[str, Variable] = {}
        self.sums: dict[str, Floats] = {}

    def variable(self, *shape: int) -> Variable:
        """Allocate a variable."""
        variable = Variable(aligned_zeros(*shape), aligned_zeros(*shape))
        self.clearing.append(clear(variable.gradient.reshape(-1)))
        return variable

    def vectors(self, rows: Floats, *, varies: bool = True) -> Variable:
        """Copy vectors over states into a variable, padded as the kernel needs them."""
        shape = len(rows), width(rows.shape[1])
        variable = self.variable(*shape) if varies else Variable.constant(aligned_zeros(*shape))
        variable.value[:, : rows.shape[1]] = rows
        return variable

    def once(self, name: str, compute: Callable[[], Kept]) -> Kept:
        """Compute something that all threads share and none changes."""
        if name not in self._kept:
            self._kept[name] = compute()
        kept: Kept = self._kept[name]
        return kept


def shape_of(dimensions: Dimensions) -> tuple[int, ...]:
    """Return the length of each axis."""
    return tuple(axis if isinstance(axis, int) else len(axis) for axis in dimensions.values())


def name_values(flat: Floats, parameters: Mapping[str, Dimensions]) -> Values:
    """Return views of the parameters that lie one after the other along the last axis of ``flat``."""
    values, start = {}, 0
    for name, dimensions in parameters.items():
        shape = shape_of(dimensions)
        values[name] = flat[..., start : start + math.prod(shape)].reshape(*flat.shape[:-1], *shape)
        start += math.prod(shape)
    return values


@step
def clear(numbers: Floats) -> None:
    """Set to zero."""
    for index in range(len(numbers)):
        numbers[index] = 0.0
