import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import dask.config
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import ursprache
from ursprache import UrspracheError
from ursprache.core.progress import report_progress, watched_by
from ursprache.runs import cluster
from ursprache.runs.workers import LostJobError, open_workers

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 60}


@contextmanager
def dask_cluster(folder, count):
    """A scheduler on loopback, and workers in processes and folders of their own, by name."""
    with LocalCluster(n_workers=0, **LOOPBACK) as local, Client(local, set_as_default=False) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", "--local-directory=."]
        workers = {}
        try:
            for name in "ab"[:count]:
                (folder / name).mkdir()
                quiet = {"cwd": folder / name, "stderr": subprocess.DEVNULL}
                workers[name] = subprocess.Popen([*command, f"--name={name}"], **quiet)
            if count:
                client.wait_for_workers(count, timeout=120)
            yield local, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_numbers_of_a_local_run(database, tmp_path):
    frame = pd.read_csv(database["data"])[["language", "family", "middle"]]
    frame = frame.assign(**{f"moved {k}": np.roll(frame["middle"], k) for k in range(1, 12)})
    options, lost = database | {"data": frame}, []
    one = database | {"trait": "three", "sharing": "common", "draws": 200}

    with dask_cluster(tmp_path, 2) as (local, workers):

        def kill_a_busy_worker(task, done, total):
            if task.startswith("Fitting") and done == 1:
                busiest = max(local.scheduler.workers.values(), key=lambda worker: len(worker.processing))
                lost.append(len(busiest.processing))
                workers[busiest.name].kill()

        with watched_by(kill_a_busy_worker):
            remote = ursprache.scan(**options, scheduler=local.scheduler_address)
        assert lost[0] > 0
        assert len(local.scheduler.workers) == 1
        fitted = ursprache.fit(**one, scheduler=local.scheduler_address)

    pd.testing.assert_frame_equal(remote.table, ursprache.scan(**options, workers=1).table, check_exact=True)
    assert set(remote.table["status"]) == {"ok"}
    np.testing.assert_array_equal(fitted.posterior.flat, ursprache.fit(**one, workers=1).posterior.flat)


def test_a_job_that_kills_its_worker_lets_the_others_end(tmp_path):
    ended = {}
    with (
        dask.config.set(
            {"distributed.scheduler.allowed-failures": 0, "distributed.scheduler.worker-saturation": 1}
        ),
        dask_cluster(tmp_path, 2) as (local, _),
        open_workers(None, local.scheduler_address) as workers,
        pytest.raises(LostJobError, match="more memory"),
    ):
        ended.update(workers.each("", lambda k: k or os._exit(1), range(40)))
    # Dask also blames the jobs that were waiting on that worker.
    assert len(ended) >= 10
    assert all(number == outcome for number, outcome in ended.items())


def test_a_scheduler_that_goes_away_ends_the_wait(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 1)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        dask_cluster(tmp_path, 0) as (local, _),
        open_workers(None, local.scheduler_address) as workers,
    ):
        threading.Timer(0.3, local.sync, [local.scheduler.close]).start()
        with pytest.raises(UrspracheError, match="scheduler has gone"):
            list(workers.each("", abs, [1]))


def test_a_run_that_has_lost_all_its_workers_says_so(monkeypatch, caplog):
    counts, finished = [{}, {}, {"a": 1}, {}, {}], threading.Event()

    def count_workers():
        if len(counts) == 1:
            finished.set()
        return counts.pop(0)

    monkeypatch.setattr(cluster, "_ROLL_CALL", 0)
    cluster._watch_workers(SimpleNamespace(nthreads=count_workers), finished)
    assert [message[:30] for message in caplog.messages] == [
        "The scheduler has no workers y",
        "The scheduler has lost all its",
    ]


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "nonsense://"):
            with pytest.raises(UrspracheError, match="Cannot reach"), open_workers(None, address):
                pass


def test_a_worker_with_another_version_is_refused():
    with pytest.raises(UrspracheError, match="Install the same"):
        cluster._receive("0.0.0", abs)


def test_a_process_pool_gives_the_numbers_of_a_local_run(database, scanned):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pd.testing.assert_frame_equal(
            ursprache.scan(**database, executor=pool).table, scanned.table, check_exact=True
        )
        with pytest.raises(UrspracheError, match="A worker died"), open_workers(None, None, pool) as workers:
            list(workers.each("", os._exit, [1]))


def test_threads_give_up_their_jobs_after_an_interruption():
    started, gave_up = threading.Event(), threading.Event()

    def job(is_endless):
        if not is_endless:
            started.wait(60)
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(6000):
                report_progress("Sampling", 0, 1)
                gave_up.wait(0.01)
        except Exception:
            gave_up.set()

    with pytest.raises(KeyboardInterrupt), open_workers(2) as workers:
        list(workers.each("", job, [True, False]))
    assert gave_up.is_set()
