"""The kernel against enumeration, the matrix exponential and finite differences."""

import numpy as np
import pytest

from tests.naive import differences, forest_of, naive_enumeration, naive_pruning, random_forest, random_rates
from ursprache.kernels import steps
from ursprache.kernels.chain.packing import Marked, pack
from ursprache.kernels.chain.pruning import Inputs, new_kernel, pruning
from ursprache.kernels.lanes import aligned_zeros, width


def run(kernel, with_gradient):
    steps.run(steps.program([pruning(kernel, with_gradient=with_gradient)]))
    return kernel.log_likelihood.sum()


def kernel_for(forest, rates, roots, evidence, matrix=None, keep_all=False, multiples=0):
    """Give each node with evidence a vector of its own, and let observed tips take the short cut."""
    size, rows = evidence.shape[1], np.arange(1, len(forest) + 1) * (evidence != 1).any(axis=1)
    is_observed = (forest.language >= 0) & (evidence.sum(axis=1) == 1) & (evidence.max(axis=1) == 1)
    state = np.where(is_observed & (not keep_all), evidence.argmax(axis=1), -1)
    matrix = np.zeros(len(forest), int) if matrix is None else matrix
    trees, places = pack([Marked(forest, rows, state, matrix)], len(rates), keep_all=keep_all)
    shapes = (len(rates), size, size), (len(rates), width(size)), (len(forest) + 1, width(size))
    inputs, gradient = (Inputs(*(aligned_zeros(*shape) for shape in shapes)) for _ in range(2))
    inputs.vectors[0, :size] = 1
    gradient = gradient if keep_all else gradient._replace(vectors=gradient.vectors[:0])
    choice, likelihood = np.zeros(len(forest.roots), int), np.zeros(len(forest.roots))
    kernel = new_kernel(
        trees, choice, inputs, gradient, likelihood, keep_messages=keep_all, multiples=multiples
    )
    kernel.inputs.rates[:], kernel.inputs.roots[:, :size], kernel.inputs.vectors[1:, :size] = (
        rates,
        roots,
        evidence,
    )
    return kernel, places


def random_evidence(random, forest, size):
    """Most tips are observed, some ambiguous and some missing."""
    evidence = np.ones((len(forest), size))
    for tip in forest.tips:
        evidence[tip] = random.random(size) < random.choice([0, 0, 0, 0.5, 1])
        evidence[tip, random.integers(size)] = 1
    return evidence


@pytest.mark.parametrize("seed", range(6))
def test_likelihood_and_posteriors_match_enumeration(seed):
    random, size = np.random.default_rng(seed), 2 + seed % 2
    forest = random_forest(random, 7)
    rates, root = random_rates(random, size), random.dirichlet(np.ones(size))
    evidence = random_evidence(random, forest, size) * random.uniform(0.5, 1, (7, size))
    expected, posterior = naive_enumeration(forest, rates, root, evidence)
    kernel, (places,) = kernel_for(forest, [rates], [root], evidence, keep_all=True)
    assert run(kernel, True) == pytest.approx(expected, abs=1e-8)
    np.testing.assert_allclose(kernel.buffers.posterior[places, :size], posterior, atol=1e-8)


@pytest.mark.parametrize("size", [2, 3, 4, 6, 12])
@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1, 30, 1e5])
def test_likelihood_matches_expm_from_frozen_to_saturated(size, scale):
    random = np.random.default_rng(size)
    forest = random_forest(random, 300, trees=5)
    rates = np.array([random_rates(random, size, scale) for _ in range(3)])
    roots, evidence = random.dirichlet(np.ones(size), 3), random_evidence(random, forest, size)
    matrix = random.choice(3, len(forest), p=[0.9, 0.07, 0.03])
    kernel, _ = kernel_for(forest, rates, roots, evidence, matrix)
    run(kernel, False)
    np.testing.assert_allclose(
        kernel.log_likelihood, naive_pruning(forest, rates, roots, evidence, matrix), atol=1e-6
    )


AWKWARD = {
    "repeated eigenvalues": 1 - np.eye(4),
    "defective": np.diag(np.ones(3), 1),
    "complex eigenvalues": np.roll(np.eye(4), 1, axis=1),
    "ordered": np.diag(np.ones(3), 1) + np.diag(np.full(3, 0.2), -1),
    "stiff": np.array([[0, 1e4, 1, 1], [1e-4, 0, 1e-3, 1e-5], [1, 1, 0, 1], [1e-2, 1e-6, 1e-6, 0]]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_matrices(name):
    random = np.random.default_rng(1)
    forest = random_forest(random, 120)
    evidence, roots = random_evidence(random, forest, 4), np.full((1, 4), 0.25)
    expected = naive_pruning(forest, [AWKWARD[name]], roots, evidence).sum()
    assert run(kernel_for(forest, [AWKWARD[name]], roots, evidence)[0], False) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("size", [2, 3, 6, 12])
@pytest.mark.parametrize("scale", [1e-3, 1, 40])
def test_gradient_matches_finite_differences(size, scale):
    random = np.random.default_rng(size)
    forest = random_forest(random, 150, trees=3)
    rates = np.array([random_rates(random, size, scale) for _ in range(2)])
    roots, matrix = random.dirichlet(np.ones(size), 2), random.choice(2, len(forest), p=[0.9, 0.1])
    kernel, _ = kernel_for(forest, rates, roots, random_evidence(random, forest, size), matrix)
    run(kernel, True)
    found = np.r_[(kernel.gradient.rates * rates).ravel(), (kernel.gradient.roots[:, :size] * roots).ravel()]

    def at(logs):
        kernel.inputs.rates[:] = rates * np.exp(logs[: rates.size]).reshape(rates.shape)
        kernel.inputs.roots[:, :size] = roots * np.exp(logs[rates.size :]).reshape(roots.shape)
        return run(kernel, False)

    np.testing.assert_allclose(found, differences(at, 0 * found, 1e-4), rtol=1e-5, atol=1e-4)


def test_multiples_of_the_first_matrix_need_no_tables_of_their_own():
    random = np.random.default_rng(0)
    forest = random_forest(random, 200, trees=4)
    first, factors = random_rates(random, 3), np.array([1e-4, 0.7, 300])[:, None, None]
    rates, roots = np.array([first, random_rates(random, 3), *factors * first]), np.full((5, 3), 1 / 3)
    inputs = forest, rates, roots, random_evidence(random, forest, 3), random.integers(5, size=len(forest))
    plain, shared = (kernel_for(*inputs, multiples=count)[0] for count in (0, 3))
    assert run(shared, True) == pytest.approx(run(plain, True), abs=1e-7)
    # The gradients agree in every direction that keeps the multiples multiples.
    found, expected = (kernel.gradient.rates * rates for kernel in (shared, plain))
    np.testing.assert_allclose(found[[0, 2, 3, 4]].sum(axis=0), expected[[0, 2, 3, 4]].sum(axis=0), atol=1e-6)
    np.testing.assert_allclose(found[1:].sum(axis=(1, 2)), expected[1:].sum(axis=(1, 2)), atol=1e-6)


def test_gradient_in_the_evidence_matches_finite_differences():
    random = np.random.default_rng(0)
    forest = random_forest(random, 30, trees=2)
    evidence = np.where(forest.language[:, None] >= 0, random.uniform(0.1, 0.9, (30, 3)), 1)
    kernel, _ = kernel_for(forest, [random_rates(random, 3)], [[0.2, 0.3, 0.5]], evidence, keep_all=True)
    run(kernel, True)
    found = kernel.gradient.vectors[forest.tips + 1, :3].ravel()

    def at(values):
        kernel.inputs.vectors[forest.tips + 1, :3] = values.reshape(-1, 3)
        return run(kernel, False)

    np.testing.assert_allclose(found, differences(at, evidence[forest.tips].ravel()), rtol=1e-6)


@pytest.mark.parametrize("shape", ["star", "ladder"])
def test_twenty_thousand_tips_neither_underflow_nor_drift(shape):
    count, random = 20_000, np.random.default_rng(0)
    parent = [count] * count + [-1]
    if shape == "ladder":
        parent = [count, *range(count, 2 * count - 1), *range(count + 1, 2 * count - 1), -1]
    forest = forest_of(parent, random.uniform(0.01, 0.3, len(parent)).round(3))
    evidence, rates = np.ones((len(forest), 2)), np.array([[[0, 0.4], [1.3, 0]]])
    # All of one state come first, so that a product over them leaves the other far behind.
    evidence[:count] = np.eye(2)[np.arange(count) * 2 // count]
    kernel, _ = kernel_for(forest, rates, [[0.5, 0.5]], evidence)
    assert run(kernel, True) == pytest.approx(
        naive_pruning(forest, rates, [np.full(2, 0.5)], evidence)[0], abs=1e-6
    )
    assert np.isfinite(kernel.gradient.rates).all()


def test_rates_beyond_all_reason_are_impossible():
    forest = forest_of([2, 2, -1], [1.0, 1.0, 0.0])
    kernel, _ = kernel_for(
        forest, [1e20 * (1 - np.eye(2))], [[0.5, 0.5]], np.array([[1.0, 0], [0, 1], [1, 1]])
    )
    assert run(kernel, True) == -np.inf
