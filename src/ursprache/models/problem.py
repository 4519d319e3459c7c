"""A model joined to its data: what the sampler takes, and what later questions are put to."""

import threading
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ursprache.core.arrays import Floats
from ursprache.core.study import Study
from ursprache.kernels.steps import program, run
from ursprache.models.model import Model, Unknowns
from ursprache.models.workspace import Variable, Workspace, clear, name_values
from ursprache.sampling.target import IMPOSSIBLE, Target, log_prior


class _Connected(NamedTuple):
    space: Workspace
    unknowns: list[Unknowns]
    target: Target


class Problem:
    """Lays out a model's parts. Each thread that uses it gets memory of its own.

    With ``for_questions``, the likelihood keeps its messages at every node.
    """

    def __init__(self, model: Model, study: Study, *, for_questions: bool = False) -> None:
        self.model, self.study, self.for_questions = model, replace(study, fates=()), for_questions
        self.parameters = model.parameters(study)
        self._counts = np.array([part.counts() for part in model.parts])
        self.correlated, self.size = int(self._counts[:, 0].sum()), int(self._counts[:, :2].sum())
        self.versions, self.forests = np.array(study.trees.distinct), len(study.trees)
        self.needs_short_steps = any(part.needs_short_steps for part in model.parts)
        self._kept: dict[str, Any] = {}
        self._thread = threading.local()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_thread"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _thread=threading.local())

    def target(self) -> Target:
        """Return the calling thread's target."""
        return self._connected().target

    def workspace(self) -> Workspace:
        """Return the memory behind that target."""
        return self._connected().space

    def monitored(self, values: Floats) -> dict[str, Floats]:
        """From draws of the values, along the last axis, return the quantities by which convergence is judged."""
        return self.model.monitored(name_values(values, self.parameters), self.study)

    def draw_from_prior(self, random: np.random.Generator) -> Floats:
        """Return all parameters, one after the other."""
        _, unknowns, target = self._connected()
        while True:
            for part, share in zip(self.model.parts, unknowns, strict=True):
                part.draw(share, random)
            if log_prior(target) > IMPOSSIBLE:
                run(target.set_values)
                return target.values.copy()

    def _connected(self) -> _Connected:
        if not hasattr(self._thread, "connected"):
            self._thread.connected = self._connect()
        connected: _Connected = self._thread.connected
        return connected

    def _connect(self) -> _Connected:
        space = Workspace(self.study, self.parameters, self._kept, for_questions=self.for_questions)
        coordinates, switches = (
            Variable(np.zeros(self.size), np.zeros(self.size)),
            np.ones(self._counts[:, 2].sum()),
        )
        # The correlated coordinates of all parts come first.
        stops = np.cumsum(self._counts, axis=0) + np.array([0, self.correlated, 0])
        unknowns = []
        for part, start, stop in zip(self.model.parts, stops - self._counts, stops, strict=True):
            correlated, independent, switched = map(slice, start, stop)
            unknowns.append(
                Unknowns(coordinates.view(correlated), coordinates.view(independent), switches[switched])
            )
            space.prior += part.prior(unknowns[-1], space.log_prior)
            part.connect(space, unknowns[-1], self.model)
        backward = [*space.likelihood_gradient, *space.to_inputs.backward, *space.to_parameters.backward]
        target = Target(
            position=coordinates.value,
            choice=space.choice,
            switches=switches,
            values=space.values.value,
            log_prior=space.log_prior,
            log_likelihoods=space.log_likelihoods,
            gradient=coordinates.gradient,
            set_prior=program([clear(space.log_prior), *space.prior]),
            set_values=program(space.to_parameters.forward),
            set_likelihood=program([*space.to_inputs.forward, *space.likelihood]),
            set_gradient=program([*space.clearing, *space.to_inputs.forward, *backward]),
        )
        return _Connected(space, unknowns, target)
