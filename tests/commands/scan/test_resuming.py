import errno
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import ursprache
from ursprache import UrspracheError
from ursprache.cli import main
from ursprache.commands.scan import command as scanning
from ursprache.commands.scan.result import Scan
from ursprache.core.progress import watched_by

# The command, in a process that is sent a signal as soon as its second job is stored.
INTERRUPTED = """
import os, signal, sys
from ursprache.cli import main
from ursprache.runs.journal import Journal

def put(journal, *arguments, real=Journal.put):
    outcome = real(journal, *arguments)
    if len(list(journal.folder.glob("ursprache-job-*"))) == 2:
        os.kill(os.getpid(), int(sys.argv[1]))
    return outcome

Journal.put = put
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def jobs(monkeypatch):
    """The jobs that run."""
    ran, real = [], scanning.run_job
    monkeypatch.setattr(scanning, "run_job", lambda *arguments: ran.append(arguments[-1]) or real(*arguments))
    return ran


def interrupt(options):
    def stop(task, done, total):
        if task.startswith("Fitting") and done == 1:
            raise KeyboardInterrupt

    with watched_by(stop), pytest.raises(KeyboardInterrupt):
        ursprache.scan(**options)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_the_same_command_resumes_and_ends_with_the_same_results(flags, scanned, jobs, sent, status):
    command = [*flags, "--workers", "2", "--no-report"]
    stopped = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, str(int(sent)), *command], capture_output=True
    )
    assert stopped.returncode == status
    assert b"Traceback" not in stopped.stderr
    assert main(command) == 0
    assert len(jobs) == 3
    [folder] = Path("ursprache-results").iterdir()
    assert (folder / "scan.csv").read_bytes() == (
        scanned.save("whole", report=False) / "scan.csv"
    ).read_bytes()
    assert not (folder / "finished-jobs").exists()


def test_other_data_or_settings_are_refused(database, jobs):
    frame = pd.read_csv(database["data"])
    options = database | {"trait": ["slow", "middle"], "out": "run", "workers": 1, "report": False}
    interrupt(options)
    changed = frame.assign(slow=["?", *frame["slow"][1:]])
    for other, named in [
        ({"seed": 2}, "--seed"),
        ({"data": changed}, "the values"),
        ({"unit": "centuries"}, "trees"),
    ]:
        with pytest.raises(UrspracheError, match=f"differs in: .*{named}"):
            ursprache.scan(**options | other)
    ursprache.scan(**options | {"data": frame, "workers": 2})
    assert jobs == [(0,), (1,)]
    with pytest.raises(UrspracheError, match="already holds"):
        ursprache.scan(**options, seed=2)
    assert ursprache.scan(**options, seed=2, overwrite=True).summary["settings"]["options"]["seed"] == 2


def test_a_disk_that_fills_up_at_the_end_costs_no_job(database, jobs, monkeypatch):
    def fill_up(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    options = database | {"trait": "slow", "out": "run", "workers": 1}
    for owner, name in [(pd.DataFrame, "to_csv"), (Scan, "write_report")]:
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, fill_up)
            with pytest.raises(UrspracheError, match="No space"):
                ursprache.scan(**options)
    Path("run/scan.csv").write_text("edited")
    assert ursprache.scan(**options).table["status"].tolist() == ["ok"]
    assert jobs == [(0,)]
    assert Path("run/scan.csv").read_text() == "edited"
    assert Path("run/report.html").exists()
