"""Calibration against the two reference phylogenies."""

import json
from importlib import resources

import pandas as pd
import pytest

from ursprache.cli import main
from ursprache.commands.calibrate.command import calibrate
from ursprache.core.errors import UrspracheError
from ursprache.phylogeny.dated import fit_branching


def test_the_shipped_distances_are_what_calibration_gives(shared_data, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fit_branching, "EVALUATIONS", 5)
    monkeypatch.setattr(fit_branching, "VERSIONS", 2)
    assert main(["calibrate", "--out", "fitted"]) == 0
    assert "geographic, linear" in capsys.readouterr().out
    fitted = json.loads((tmp_path / "fitted/constants.json").read_text())["distances"]
    shipped = json.loads(resources.files("ursprache.phylogeny").joinpath("constants.json").read_text())[
        "distances"
    ]
    assert fitted.keys() == shipped.keys()
    for source, constants in shipped.items():
        for name, value in constants.items():
            assert fitted[source][name] == pytest.approx(value, abs=0.01), (source, name)
    assert len(pd.read_csv(tmp_path / "fitted/correlations.csv")) == 3 * 6 * 2


def test_the_methods_rank_as_in_the_paper(shared_data):
    table = calibrate("paper", shipped=True).correlations
    for _, rows in table.groupby("reference"):
        found = rows.set_index("method")["correlation"]
        assert found["feature"] < found["geographic"] < found["genetic"] < found["combination"]
        assert found["geographic, linear"] < found["geographic"]


def test_bad_requests_are_refused_before_any_work(tmp_path):
    (tmp_path / "constants.json").write_text("earlier")
    with pytest.raises(UrspracheError, match="already holds"):
        calibrate(out=tmp_path)
    with pytest.raises(UrspracheError, match="Unknown source 'grambank'"):
        calibrate("grambank")
    assert (tmp_path / "constants.json").read_text() == "earlier"
