"""The design's promise: a new part is one file, and another likelihood needs no sampler or storage of its own."""

import math
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.sampling.test_sampler import assert_means
from tests.studies import random_study
from ursprache.core.arrays import Floats
from ursprache.core.options import RunOptions
from ursprache.kernels.steps import step
from ursprache.models.model import Counts, Model, Part
from ursprache.runs.fitting import sample
from ursprache.runs.storage import read_posterior, write_posterior
from ursprache.runs.workers import Workers


@step
def copy_mean(x, mean):
    mean.value[0] = x.value[0]


@step
def reverse_mean(x, mean):
    x.gradient[0] += mean.gradient[0]


@step
def normal_likelihood(column, mean, log_likelihoods):
    log_likelihoods[0] = 0.0
    for value in column:
        log_likelihoods[0] -= 0.5 * ((value - mean.value[0]) ** 2 + math.log(2 * math.pi))
        mean.gradient[0] += value - mean.value[0]


@dataclass(frozen=True, eq=False)
class NormalColumn(Part):
    """A numeric column, normal with variance 1 around a mean that is standard normal."""

    stage = 100
    column: Floats

    def counts(self):
        return Counts(correlated=1)

    def parameters(self, study):
        return {"mean": {"column": ["height"]}}

    def connect(self, space, unknowns, model):
        mean = space.parameters["mean"]
        space.to_parameters.add(copy_mean, reverse_mean, unknowns.correlated, mean)
        space.likelihood = space.likelihood_gradient = [
            normal_likelihood(self.column, mean, space.log_likelihoods)
        ]

    def monitored(self, values, study):
        return {"mean": values["mean"][..., 0]}


def test_a_likelihood_of_numbers_is_sampled_weighed_and_stored():
    study, column = random_study(0, trees=1), np.array([0.5, 1.5, 2.0, 0.1])
    posterior = sample(Model((), (NormalColumn(column),)), study, RunOptions(evidence=True), Workers())
    write_posterior(posterior, {}, Path("posterior.nc"))
    restored, _ = read_posterior(Path("posterior.nc"))
    np.testing.assert_array_equal(restored.model[NormalColumn].column, column)

    mean = restored.values["mean"]
    assert_means(np.dstack([mean, mean**2]), [column.sum() / 5, (column.sum() / 5) ** 2 + 1 / 5])
    exact = -0.5 * (column @ column - column.sum() ** 2 / 5 + math.log(5) + 4 * math.log(2 * math.pi))
    assert abs(restored.evidence.log_marginal_likelihood - exact) < 4.5 * restored.evidence.error + 1e-3


WALK = """
import sys, numpy as np, ursprache
from ursprache.core.options import ModelOptions
from ursprache.models import parts
parts.__path__.append("more")
ModelOptions.miscoding = True
result = ursprache.fit(families="Indo-European", main_states=2, num_trees=1, workers=1, out="run", report=False)
again = ursprache.load("run")
assert "miscoded" in again.model.methods(again.study)
assert 0 < again.parameters.set_index("quantity").loc["share of miscoded values", "mean"] < 0.2
assert again.converged and again.check.sentences and np.allclose(again.predictions.sum(axis=1), 1)

from ursprache.models.problem import Problem
from ursprache.sampling.target import log_density
target = Problem(again.model, again.study).target()
ends = []
for x in (1e-5, -1e-5, 0.0):
    target.position[-1] = x
    ends.append(sum(log_density(target)))
assert abs((ends[0] - ends[1]) / 2e-5 - target.gradient[-1]) < 1e-4
"""


def test_the_manuals_new_part_works_as_one_file():
    manual = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()
    Path("more").mkdir()
    Path("more/miscoding.py").write_text(re.search(r"```py\n(.*?)```", manual, re.DOTALL)[1])
    done = subprocess.run([sys.executable, "-c", WALK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
