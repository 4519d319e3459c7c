"""Fitting the tendency model to one trait.

Expectation propagation integrates out the tendencies, which leaves six parameters. Their posterior is close to
normal, so it is described by its mode and its curvature there. Nothing else is sampled, and no chain has to converge.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ursprache.core.arrays import Bools, Floats, Ints
from ursprache.kernels.gaussian.propagation import Sites, propagate
from ursprache.kernels.gaussian.threshold import state_probabilities
from ursprache.kernels.gaussian.trees import Process, integrate, new_memory
from ursprache.models.tendency.layout import Layout, Version
from ursprache.models.tendency.model import Parameters, Tendency

FEWEST_DRAWS = 40
"""Draws of the parameters to average over. With more forests than that, each forest has one."""
_FITTING_TIPS, _MOST_FITTING_FORESTS = 2000, 4
"""The parameters are fitted on enough forests to have so many tips, since few tips depend more on their trees."""
_FIT_TOLERANCE, _DRAW_TOLERANCE = 2e-3, 1e-2
_GRADIENT_STEP, _CURVATURE_STEP = 1e-5, 0.3
_FARTHEST = 4.0
"""In standard deviations of the prior."""
_SIZE = len(Parameters._fields)


class TendencyFit(NamedTuple):
    """One trait's fit.

    Attributes:
        probabilities: Of each state, for each tip that was asked for, given the values of all the others.
        draws: Of the parameters, in columns.
        converged: Whether the search for the mode and every propagation met their tolerances.
    """

    probabilities: Floats
    draws: Floats
    converged: bool


@dataclass
class _Propagation:
    """A trait's factors. Each update starts from those of the last one."""

    model: Tendency
    layout: Layout
    allowed: Floats
    uses_several: Bools

    def __post_init__(self) -> None:
        tips, states = self.allowed.shape
        self.observed = (self.allowed < 1).any(axis=1) | self.uses_several
        self.sites = Sites(*np.zeros((4, states - 1, tips)))
        self.converged = True

    def update(self, version: Version, process: Process, tolerance: float) -> float:
        """Return the log probability of the data."""
        self.memory = new_memory(version.pattern, len(process.precision))
        evidence, error = propagate(
            version.pattern,
            process,
            self.allowed,
            np.asarray(self.observed),
            self.uses_several,
            self.sites,
            self.memory,
            tolerance,
        )
        self.converged = error < tolerance
        return evidence

    def evidence_and_gradient(self, version: Version, coordinates: Floats) -> Floats:
        """Return that log probability, followed by its gradient in the coordinates.

        Once the factors have converged, the gradient is that of the Gaussian integral with the factors held fixed.
        """
        parameters = self.model.parameters(coordinates)
        precision = self.model.weight_precision(self.layout, parameters.range)
        evidence = self.update(
            version, self.model.process(self.layout, version, parameters, precision), _FIT_TOLERANCE
        )
        integrals = []
        for step in _GRADIENT_STEP * np.eye(1 + _SIZE)[:, 1:]:
            moved = self.model.parameters(coordinates + step)
            process = self.model.process(
                self.layout, version, moved, precision if moved.range == parameters.range else None
            )
            factors = zip(self.sites.precision, self.sites.shift, strict=True)
            integrals.append(
                sum(integrate(version.pattern, process, *factor, self.memory) for factor in factors)
            )
        return np.array([evidence, *((np.array(integrals[1:]) - integrals[0]) / _GRADIENT_STEP)])


def fit_tendency(
    model: Tendency,
    layout: Layout,
    allowed: Bools | Floats,
    tips: Ints,
    seed: int,
    fewest_draws: int = FEWEST_DRAWS,
    uses_several: Bools | None = None,
) -> TendencyFit:
    """Fit the states that the languages are ``allowed``, in the order given, and predict some ``tips``.

    ``allowed`` may be a trait's ``evidence``, which goes with its ``uses_several``.
    """
    from scipy.optimize import minimize

    ancestors = np.ones((len(layout.blend) - len(allowed), allowed.shape[1]))
    is_mixed = np.zeros(len(layout.blend), bool)
    is_mixed[: len(allowed)] = False if uses_several is None else uses_several
    count = int(np.clip(_FITTING_TIPS // len(allowed), 1, _MOST_FITTING_FORESTS))
    fitting = [
        (_Propagation(model, layout, np.ascontiguousarray(np.vstack([allowed, ancestors])), is_mixed), v)
        for v in layout.versions[:count]
    ]

    def negative_log_posterior(coordinates: Floats) -> tuple[float, Floats]:
        evidence = np.mean([factors.evidence_and_gradient(v, coordinates) for factors, v in fitting], axis=0)
        return 0.5 * coordinates @ coordinates - evidence[0], coordinates - evidence[1:]

    bounds = [(-_FARTHEST, _FARTHEST)] * _SIZE
    mode = minimize(
        negative_log_posterior,
        np.zeros(_SIZE),
        method="L-BFGS-B",
        jac=True,
        bounds=bounds,
        options={"gtol": 0.05, "ftol": 1e-6, "maxfun": 40},
    )
    gradients = np.array(
        [negative_log_posterior(mode.x + step)[1] for step in _CURVATURE_STEP * np.eye(_SIZE)]
    )
    curvature = (gradients - mode.jac) / _CURVATURE_STEP
    sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
    # A flat or bent direction gets no more than twice the prior's variance. The symmetric root does not depend
    # on the signs that the axes happen to get.
    root = axes / np.sqrt(np.maximum(sizes, 0.5)) @ axes.T
    is_inside = abs(mode.x) < _FARTHEST
    converged = bool(np.linalg.norm(root.T @ (mode.jac * is_inside)) < 0.5)

    # Draws come in opposite pairs, which cancels most of their Monte Carlo error.
    forests = len(layout.versions)
    count = forests * math.ceil(fewest_draws / forests)
    normal = np.random.default_rng(seed).standard_normal((math.ceil(count / 2), _SIZE))
    draws = [model.parameters(mode.x + root @ z) for z in np.vstack([normal, -normal])[:count]]
    factors, total = fitting[0][0], np.zeros((len(tips), allowed.shape[1]))
    for number, parameters in enumerate(draws):
        version = layout.versions[number % forests]
        factors.update(version, model.process(layout, version, parameters), _DRAW_TOLERANCE)
        total += state_probabilities(
            factors.sites.mean[:, tips].copy(), factors.sites.variance[:, tips].copy()
        )
        converged &= factors.converged
    return TendencyFit(total / count, np.array(draws), converged)
