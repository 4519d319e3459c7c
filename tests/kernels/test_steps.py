"""Steps rest on how Numba lays out values and calls functions. These tests fail if it changes either."""

import gc
from typing import NamedTuple

import numpy as np

from ursprache.kernels.lanes import aligned_zeros, load, total
from ursprache.kernels.steps import Constant, program, run, step


class Record(NamedTuple):
    count: int
    matrix: np.ndarray
    weight: float
    flags: np.ndarray


@step
def add_up(out, record, pair, is_negative):
    for row in range(record.count):
        if record.flags[row]:
            out[0] += record.weight * record.matrix[row, pair[0]] + pair[1]
    if is_negative:
        out[0] = -out[0]


@step
def sum_lanes(size, vectors, out):
    out[0] = total(load(size, vectors, 0))


def test_steps_get_their_arguments_and_run_in_order():
    matrix, flags, out = (
        np.arange(24.0).reshape(4, 6)[:, ::2],
        np.array([True, False, True, True]),
        np.zeros(1),
    )
    record = Record(3, matrix, 0.5, flags)
    run(program([add_up(out, record, (1, 100), True), add_up(out, record, (2, 0), False)]))
    assert out[0] == -(0.5 * (2 + 14) + 200) + 0.5 * (4 + 16)


def test_a_constant_is_known_when_compiling():
    vectors, out = aligned_zeros(1, 8) + 1, np.zeros(2)
    run(program([sum_lanes(Constant(5), vectors, out[:1]), sum_lanes(Constant(7), vectors, out[1:])]))
    assert out.tolist() == [5, 7]


def test_a_program_keeps_its_arguments_alive():
    out = np.zeros(1)
    steps = program([add_up(out, Record(1000, np.ones((1000, 50)), 1.0, np.ones(1000, bool)), (0, 0), False)])
    gc.collect()
    clutter = [np.full((1000, 50), 7.0) for _ in range(20)]
    run(steps)
    assert out[0] == 1000
    assert all((array == 7).all() for array in clutter)


def test_an_empty_program_does_nothing():
    steps = program([])
    run(steps)
    assert steps.shape == (0, 2)
