"""What a fit prints, at the width of a plain terminal."""

import io

import numpy as np
import pytest
from rich.console import Console

import ursprache
from tests.analysis.cases import at_values, many_families, on_trees, planned, rate_table
from ursprache.commands.fit.terminal import describe_fit, share_span, show

WORDY = [f"state number {k} of [bold]six" for k in range(6)]


def printed(blocks):
    file = io.StringIO()
    show(blocks, Console(file=file, width=80, force_terminal=True, color_system=None, markup=False))
    return file.getvalue()


def described(states, **model):
    simulator = planned(**many_families(4, 6, states), sharing="common", **model)
    return printed(
        describe_fit(at_values(simulator, simulator.prior_values(np.random.default_rng(0)), [[0] * 4]))
    )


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


def test_a_path_is_never_broken():
    path = "Written to " + "some folder/" * 12
    assert printed([path]) == path + "\n"


def test_a_share_is_never_rounded_to_nothing_or_all():
    assert [share_span(share, 0, 1) for share in (0.001, 0.999)] == ["<1% (0–100%)", ">99% (0–100%)"]
