"""Hidden rate classes, between which lineages switch. The chain's state becomes ``class × states + state``.

With ``speeds`` as the classes' multipliers and ``J`` as a matrix that leads evenly to the other classes::

    Q = diag(speeds) ⊗ rates + switch × J ⊗ I
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.errors import UrspracheError
from ursprache.core.jit import inline
from ursprache.core.limits import MAX_STATES
from ursprache.core.options import ModelOptions
from ursprache.core.study import Study
from ursprache.kernels.steps import step
from ursprache.models.model import Counts, Model, Part, Unknowns
from ursprache.models.priors import TYPICAL_CHANGES
from ursprache.models.traits import mean_depth
from ursprache.models.workspace import Dimensions, Values, Variable, Workspace

GAP, GAP_SD = 2.0, 0.7
"""The lognormal prior of the log ratio between the fastest and the slowest class."""


@dataclass(frozen=True, eq=False)
class HiddenClasses(Part):
    """The speeds have a mean of 1. The rate of leaving a class has a lognormal prior around ``median_switch``."""

    stage = 70
    needs_short_steps = True

    classes: int
    median_switch: float

    @classmethod
    def choose(cls, options: ModelOptions, study: Study, earlier: Model) -> "HiddenClasses | None":
        size = len(earlier.states)
        if not 1 <= options.hidden <= MAX_STATES // size:
            raise UrspracheError(
                f"--hidden must be from 1 to {MAX_STATES // size} for a trait with {size} states."
            )
        return (
            cls(int(options.hidden), TYPICAL_CHANGES / (mean_depth(study) or 1.0))
            if options.hidden > 1
            else None
        )

    def counts(self) -> Counts:
        return Counts(correlated=self.classes)

    def parameters(self, study: Study) -> dict[str, Dimensions]:
        return {"class_speed": {"hidden_class": self.classes}, "class_switch": {"switch": 1}}

    def connect(self, space: Workspace, unknowns: Unknowns, model: Model) -> None:
        speeds, switch = space.parameters["class_speed"], space.parameters["class_switch"]
        space.to_parameters.add(
            _set_classes, _reverse_classes, self.median_switch, unknowns.correlated, speeds, switch
        )
        rates, size = space.inputs["rates"], len(model.states)
        space.inputs["rates"] = space.variable(len(rates.value), size * self.classes, size * self.classes)
        space.to_inputs.add(_expand_rates, _reverse_expansion, speeds, switch, rates, space.inputs["rates"])
        for name, factor in (("roots", 1 / self.classes), ("evidence", 1.0)):
            before = space.inputs[name]
            after = space.vectors(
                np.tile(factor * before.value[:, :size], self.classes), varies=before.varies
            )
            space.inputs[name] = after
            if before.varies:
                space.to_inputs.add(_repeat, _reverse_repeat, size, self.classes, factor, before, after)

    def monitored(self, values: Values, study: Study) -> dict[str, Floats]:
        speeds = {f"speed of class {k + 1}": values["class_speed"][..., k] for k in range(self.classes - 1)}
        return speeds | {"switching between classes": values["class_switch"][..., 0]}

    def phrases(self, states: Sequence[str]) -> list[str]:
        return [f"{self.classes} hidden rate classes"]

    def sentence(self, study: Study) -> str:
        return f"Lineages switched between {self.classes} hidden classes of speed."


@inline
def _gap(x: Floats, number: int) -> float:
    """Return the log ratio of a class's speed to that of the class before it."""
    return GAP / (len(x) - 1) * math.exp(GAP_SD * x[number])


@step
def _set_classes(median_switch: float, x: Variable, speeds: Variable, switch: Variable) -> None:
    classes = len(speeds.value)
    switch.value[0] = median_switch * math.exp(x.value[0])
    speeds.value[classes - 1] = total = 1.0
    for number in range(classes - 1, 0, -1):
        speeds.value[number - 1] = speeds.value[number] * math.exp(-_gap(x.value, number))
        total += speeds.value[number - 1]
    for number in range(classes):
        speeds.value[number] *= classes / total


@step
def _reverse_classes(median_switch: float, x: Variable, speeds: Variable, switch: Variable) -> None:
    classes, mean, in_faster = len(speeds.value), 0.0, 0.0
    x.gradient[0] += switch.gradient[0] * switch.value[0]
    for number in range(classes):
        mean += speeds.gradient[number] * speeds.value[number] / classes
    for number in range(classes - 1, 0, -1):
        in_faster += speeds.value[number] * (speeds.gradient[number] - mean)
        x.gradient[number] += in_faster * GAP_SD * _gap(x.value, number)


@step
def _expand_rates(speeds: Variable, switch: Variable, rates: Variable, expanded: Variable) -> None:
    classes, (groups, size, _) = len(speeds.value), rates.value.shape
    for group, number, source in np.ndindex(groups, classes, size):
        row = expanded.value[group, number * size + source]
        for other in range(classes):
            row[other * size + source] = switch.value[0] / (classes - 1)
        for target in range(size):
            row[number * size + target] = speeds.value[number] * rates.value[group, source, target]


@step
def _reverse_expansion(speeds: Variable, switch: Variable, rates: Variable, expanded: Variable) -> None:
    classes, (groups, size, _) = len(speeds.value), rates.value.shape
    for group, number, source in np.ndindex(groups, classes, size):
        row = expanded.gradient[group, number * size + source]
        for other in range(classes):
            if other != number:
                switch.gradient[0] += row[other * size + source] / (classes - 1)
        for target in range(size):
            rates.gradient[group, source, target] += speeds.value[number] * row[number * size + target]
            speeds.gradient[number] += rates.value[group, source, target] * row[number * size + target]


@step
def _repeat(size: int, classes: int, factor: float, before: Variable, after: Variable) -> None:
    for row, number, state in np.ndindex(len(before.value), classes, size):
        after.value[row, number * size + state] = factor * before.value[row, state]


@step
def _reverse_repeat(size: int, classes: int, factor: float, before: Variable, after: Variable) -> None:
    for row, number, state in np.ndindex(len(before.value), classes, size):
        before.gradient[row, state] += factor * after.gradient[row, number * size + state]
