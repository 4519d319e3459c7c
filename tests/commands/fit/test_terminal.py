"""What a fit prints, at the width of a plain terminal."""

import io
import subprocess
import sys

import numpy as np
import pytest
from rich.console import Console

import ursprache
from tests.analysis.cases import at_values, many_families, on_trees, planned, rate_table
from ursprache.report.terminal import show

WORDY = [f"state number {k} of [bold]six" for k in range(6)]


def described(states, **model):
    simulator, file = planned(**many_families(4, 6, states), sharing="common", **model), io.StringIO()
    fit = at_values(simulator, simulator.prior_values(np.random.default_rng(0)), [[0] * 4])
    console = Console(file=file, width=80, force_terminal=True, color_system=None)
    show(ursprache.Result(fit.posterior, {}).document(), console)
    return file.getvalue()


@pytest.mark.parametrize("states", [list("xy"), list("uvwxyz"), WORDY])
def test_it_fits_in_eighty_columns(states):
    text = described(states)
    assert max(map(len, text.splitlines())) <= 80
    assert ("from row to column" in text) == (states == list("uvwxyz"))
    assert ("[bold]six" in text) == (states == WORDY)


@pytest.mark.parametrize(
    ("constraint", "name", "count"), [("target", "any → ", 6), ("equal", "and 29 more", 1)]
)
def test_tied_rates_are_listed_once(constraint, name, count):
    assert described(WORDY, constraint=constraint).count(name) == count


def test_fixed_rates_have_no_intervals():
    text = repr(ursprache.fit(**on_trees(trait="two", rates=rate_table([[0, 0.5], [0.25, 0]]))))
    assert "interval" not in text
    assert "Probability" not in text
    assert ["x", "2,000", "50%", "33%"] in [line.split() for line in text.splitlines()]


def test_printing_loads_no_library_for_the_page(hostile):
    hostile.save("run", report=False)
    script = "import sys, ursprache; print(ursprache.load('run')); print({'matplotlib', 'jinja2'} & {*sys.modules})"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"Ancestors of the families" in printed
    assert printed.split()[-1] == b"set()"
