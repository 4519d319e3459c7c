"""No command harms an input, a user's own file, a finished result or another run."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import pandas as pd
import pytest

import ursprache
from tests.formats.inputs import refused, write
from ursprache.cli import main
from ursprache.commands.fit import command as fitting
from ursprache.core.progress import watched_by
from ursprache.runs import destination
from ursprache.runs.folder import read_summary

STORED = Path(__file__).parents[1] / "stored"
TABLE = "language,case,tone\nA,x,0\nB,x,0\nC,y,1\nD,x,0\nE,y,1\nF,y,1\n"
TREES = "--trees tree.nwk --unit millennia"
SAMPLING = f"{TREES} --draws 16 --workers 1 --no-report"
FIT = f"fit --data table.csv --trait case {SAMPLING}"
OPTIONS = {"data": "table.csv", "trait": "case", "trees": "tree.nwk", "unit": "millennia", "draws": 16}


@pytest.fixture(autouse=True)
def inputs(isolated):
    write("tree.nwk", "(((A:1,B:1):1,(C:1.5,D:1.5):0.5):1,(E:1,F:1):2);")
    write("table.csv", TABLE)


@pytest.fixture
def no_sampling(monkeypatch):
    monkeypatch.setattr(fitting, "sample", lambda *_: pytest.fail("It should have been refused by now."))


def run(line):
    return main(line.split())


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused_without_a_trace(line, message, capsys):
    before = contents()
    assert run(line) == 2
    assert message in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"fit --data languages.csv --trait case {TREES} --dry-run --out .",
        f"fit --data languages.csv --trait case {SAMPLING} --out link",
        f"fit --data soft.csv --trait case {SAMPLING} --out .",
        f"fit --data hard.csv --trait case {SAMPLING} --out link/../{{here}}",
        f"correlate --data languages.csv --trait case,tone {SAMPLING} --out .",
        f"scan --data languages.csv {SAMPLING} --out .",
        f"trees --data languages.csv {TREES} --out .",
        f"trees --data table.csv {TREES} --out link/tree.nwk",
    ],
)
def test_an_input_is_never_written_over(line, capsys):
    write("languages.csv", TABLE)
    Path("link").symlink_to(".")
    Path("soft.csv").symlink_to("languages.csv")
    os.link("languages.csv", "hard.csv")
    assert_refused_without_a_trace(line.format(here=Path.cwd().name) + " --overwrite", "is an input", capsys)


def test_nor_is_an_input_that_ursprache_wrote(capsys):
    assert run(f"{FIT} --out run") == run(f"trees --data table.csv {TREES} --out trees") == 0
    line = f"{FIT} --rates run/rate_matrix.csv --out run --overwrite"
    assert_refused_without_a_trace(line, "is an input", capsys)
    line = "trees --data table.csv --trees trees --unit millennia --out trees --overwrite"
    assert_refused_without_a_trace(line, "is an input", capsys)
    with refused("is an input"):
        ursprache.fit(**OPTIONS, rates="run/rate_matrix.csv").save("run", overwrite=True)


@pytest.mark.parametrize("name", ["rates.csv", "check.csv", "summary.json", "report.html", "posterior.nc"])
def test_a_users_file_stops_a_run_before_it_samples(name, no_sampling, capsys):
    write(name, '{"mine": 1}')
    assert_refused_without_a_trace(f"{FIT} --out . --overwrite", f"already holds {name}", capsys)


@pytest.mark.parametrize("kind", destination.SAMPLED)
def test_the_costly_commands_announce_all_their_files(kind):
    result = ursprache.load(STORED / f"{kind}-format-2")
    assert not [name for name in result.files() if not any(fnmatch(name, known) for known in result.patterns)]


def test_a_users_files_among_the_finished_jobs_stay():
    mine = {Path("run/finished-jobs", name): b"mine" for name in ("notes.txt", "settings.json", "a.npz")}
    Path("run/finished-jobs").mkdir(parents=True)
    for path, content in mine.items():
        path.write_bytes(content)
    assert run(f"scan --data table.csv {SAMPLING} --out run --overwrite") == 0
    assert contents("run/finished-jobs") == mine


def test_an_unwritable_folder_is_found_before_sampling(no_sampling, monkeypatch, capsys):
    def forbid(**_):
        raise PermissionError(errno.EACCES, "Permission denied")

    assert_refused_without_a_trace(f"{FIT} --out table.csv/run", "a file is in the way", capsys)
    monkeypatch.setattr(tempfile, "TemporaryFile", forbid)
    assert_refused_without_a_trace(f"{FIT} --out new/run", "Cannot write to new/run: Permission", capsys)
    assert not Path("new").exists()


def test_a_full_disk_gives_a_message_and_the_draws_are_kept(monkeypatch, capsys):
    def fill_up(table, path, real=pd.DataFrame.to_csv, **options):
        if "full" in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(table, path, **options)

    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_up)
    assert run(f"{FIT} --out full") == 2
    [kept] = Path("ursprache-results").iterdir()
    assert f"No space left on device. The result is kept in {kept}" in capsys.readouterr().err
    assert ursprache.load(kept).summary["diagnostics"]["draws"] >= 16
    assert not Path("full").exists()


def test_a_limit_on_the_size_of_files_is_no_crash():
    """The write then fails within posterior.nc, as it does on a full disk."""
    script = (
        "import resource, sys; from ursprache.cli import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-B", "-c", script, *FIT.split(), "--out", "run"]
    ended = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(Path.cwd())}
    )
    assert ended.returncode == 2
    assert "Cannot write to run: File too large. It could not be kept" in ended.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["table.csv", "tree.nwk"]


@pytest.mark.parametrize("has_locks", [True, False])
def test_two_runs_into_one_folder_lose_no_result(has_locks, monkeypatch, capsys):
    statuses = []

    def start_another(task, done, total):
        if task == "Sampling" and not statuses:
            statuses.append(run(f"{FIT} --seed 2 --out run --overwrite"))

    if not has_locks:
        monkeypatch.setattr(destination, "_lock", lambda *_: None)
    with watched_by(start_another):
        if has_locks:
            ursprache.fit(**OPTIONS, out="run", report=False, workers=1)
        else:
            with refused("The result is kept in"):
                ursprache.fit(**OPTIONS, out="run", report=False, workers=1, overwrite=True)
    seeds = {
        read_summary(file.parent)["settings"]["options"]["seed"] for file in Path().rglob("summary.json")
    }
    assert (statuses, seeds) == (([2], {1}) if has_locks else ([0], {1, 2}))
    assert ("Another run is writing" in capsys.readouterr().err) == has_locks


def test_overwriting_leaves_no_stale_figure_and_takes_no_other(capsys):
    assert run(f"{FIT} --out run") == run("report run --figures svg") == 0
    assert run("report run --figures svg") == 2
    assert run("report run --figures svg --overwrite") == 0
    write("run/figures/flows.svg", "retouched")
    assert_refused_without_a_trace("report run --figures svg --overwrite", "flows.svg", capsys)
    assert run(f"{FIT} --out run --overwrite") == 0
    assert contents("run/figures") == {Path("run/figures/flows.svg"): b"retouched"}


def test_the_figures_of_format_1_go_too():
    shutil.copytree(STORED / "fit-format-1", "run")
    Path("run/figures").mkdir()
    write("run/figures/tree.pdf", "of the old result")
    assert run(f"{FIT} --out run --overwrite") == 0
    assert not Path("run/figures").exists()


def test_a_dry_run_neither_blocks_nor_damages_the_real_one():
    assert run(f"{FIT} --out run --dry-run") == run(f"{FIT} --out run --dry-run") == 0
    assert Path("run/languages.csv").exists()
    assert run(f"{FIT} --out run") == 0
    before = contents()
    assert run(f"{FIT} --out run --dry-run --overwrite --exclude A") == 0
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"trees --data table.csv {TREES} --out run",
        f"trees --data table.csv {TREES} --out made/trees.nex",
        "histories run --out run",
        "simulate run --out run",
        "histories run --out pair/dependent",
        "report made --out run",
        "calibrate --out run",
        f"{FIT} --out pair/dependent",
    ],
)
def test_a_finished_result_is_not_damaged(line, capsys):
    for kind, name in (("fit", "run"), ("simulate", "made"), ("correlate", "pair")):
        shutil.copytree(STORED / f"{kind}-format-1", name)
    assert_refused_without_a_trace(f"{line} --overwrite", "another --out", capsys)


def test_a_report_holds_no_absolute_path():
    here = Path.cwd()
    options = OPTIONS | {"data": here / "table.csv", "trees": here / "tree.nwk"}
    runs = [
        ursprache.fit(**options, seed=seed, out=here / f"run {seed}", report=seed == 1) for seed in (1, 2)
    ]
    pages = [here / "run 1/report.html", ursprache.report(ursprache.compare(*runs), out="ranking.html")]
    assert not any(str(here) in page.read_text(encoding="utf-8") for page in pages)
