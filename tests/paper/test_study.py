"""The whole study, at the least size that runs every part."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest
import requests

import ursprache
from ursprache.cli import main
from ursprache.paper import stages, study
from ursprache.paper.recipe import FAMILIES, Effort, Sample
from ursprache.paper.references import compare_with_references
from ursprache.paper.replication import Replication
from ursprache.paper.verdicts import COLUMNS, NOT_RUN

COMMAND = ["paper", "--quick", "--draws", "32", "--workers", "1"]


def offline(*arguments, **keywords):
    raise requests.ConnectionError


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Run offline on the embedded data: interrupted among the recoveries, refused with another seed, resumed."""
    folder, calls = tmp_path_factory.mktemp("study") / "out", []

    def watched(function):
        def call(*arguments):
            calls.append(function.__name__)
            if len(calls) == 11:
                raise KeyboardInterrupt
            return function(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("URSPRACHE_DATA", raising=False)
        patch.setenv("URSPRACHE_CACHE", str(folder.parent / "cache"))
        patch.setattr(requests, "get", offline)
        patch.setattr(study, "QUICK", Effort(trees=1, draws=None, trials=1, pairs=1))
        for name in ("fit_model", "recover"):
            patch.setattr(stages, name, watched(getattr(stages, name)))
        with pytest.raises(KeyboardInterrupt):
            ursprache.paper(quick=True, draws=32, workers=1, out=folder)
        statuses = [main([*COMMAND, *more, "--out", str(folder)]) for more in (["--seed", "2"], [])]
    return SimpleNamespace(folder=folder, calls=calls, statuses=statuses, found=Replication.load(folder))


def test_an_interrupted_study_repeats_only_the_unfinished_job(run):
    assert run.statuses == [2, 0]
    assert run.calls == ["fit_model"] * 8 + ["recover"] * (len(stages.ROOT_EXIT_RATES) + 1)
    assert not (run.folder / "finished-jobs").exists()


def test_offline_only_the_reference_parts_are_not_run(run):
    claims = pd.read_csv(run.folder / "claims.csv")
    assert tuple(claims.columns) == COLUMNS
    assert claims["verdict"].tolist() == run.found.claims["verdict"].tolist()
    skipped = run.found.details["topic"].isin(["Distances", "Ancient languages"])
    assert ((claims["verdict"] == NOT_RUN) == skipped).all()
    assert (claims["ours"].isna() == skipped).all()
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "ancient languages was not run" in page
    assert "set URSPRACHE_DATA" in page


def test_the_claims_come_from_the_stored_main_model(run):
    result, ours = ursprache.load(run.folder / "main"), run.found.claims.set_index("claim")["ours"]
    assert sorted(result.roots.index) == list(FAMILIES)
    assert ours["Languages in the sample"] == result.trait.has_value.sum()
    assert ours["P(SOV is the most stable)"] == pytest.approx(result.lifetimes["most_stable"][0])
    assert ours["Rate of leaving VSO, per 10,000 years"] == pytest.approx(
        10 * result.rate_matrix.loc["VSO"].sum()
    )
    assert ours["Austronesian root, uniform prior"] == result.roots.loc["Austronesian"].idxmax()


def test_every_figure_is_in_the_page_and_in_both_formats(run):
    files = json.loads((run.folder / "summary.json").read_text(encoding="utf-8"))["files"]
    drawings = [run.folder / name for name in files if name.endswith(".svg")]
    numbers = {file.stem.partition("-")[0] for file in drawings}
    assert numbers >= {"1", "2", "3A", "3B", *(f"S{number}" for number in range(1, 12))}
    assert all(file.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for file in drawings)
    assert (run.folder / "report.html").read_text(encoding="utf-8").count("<svg ") == len(drawings)


def test_a_run_that_has_not_converged_says_so_first(run):
    assert repr(run.found).startswith("Not converged")


def test_a_finished_study_is_not_overwritten(run, capsys):
    assert main([*COMMAND, "--out", str(run.folder)]) == 2
    assert "--overwrite" in capsys.readouterr().err


def test_with_the_reference_trees_every_claim_is_judged(run, shared_data):
    tables, not_run = compare_with_references(run.found.main, "uriel", 1)
    whole = Replication(run.found.main, run.found.tables | tables, not_run)
    assert not not_run
    assert NOT_RUN not in set(whole.claims["verdict"])
    modern, ancient = tables["ancient"].itertuples()
    assert (ancient.languages, ancient.age) == (modern.languages + 3, modern.age)
    assert ancient.SOV > modern.SOV
    assert whole.save("again", report=False).joinpath("claims.csv").exists()
    assert not whole.folder.joinpath("figures").exists()


def test_the_paper_s_edition_gives_682_languages_and_its_ten_features(shared_data):
    sample = Sample.read(shared_data / "wals-2011", 1)
    assert len(sample.selection.languages) == 682
    assert (sample.constants, len(sample.features)) == ("paper", 10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trait": "83A"}, "Unknown option 'trait' for paper"),
        ({"quik": True}, "Did you mean 'quick'"),
        ({"sampler": "gibbs"}, "Unknown sampler"),
        ({"workers": 0}, "--workers"),
        ({"data": {"English": "SVO", "Hindi": "SOV"}}, "edition of WALS"),
    ],
)
def test_bad_options_get_a_message(options, message):
    with pytest.raises(ursprache.UrspracheError, match=message):
        ursprache.paper(**options)


def test_only_a_finished_study_loads(tmp_path):
    with pytest.raises(ursprache.UrspracheError, match="no finished study"):
        Replication.load(tmp_path)
