"""Dask distributed as an executor. Jobs and outcomes travel through Dask, so workers need no shared disk."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ursprache.core.errors import UrspracheError
from ursprache.core.version import __version__
from ursprache.runs.workers import LostJobError

try:
    import dask.config
    import distributed
except ImportError:
    raise UrspracheError("--scheduler needs Dask: pip install 'ursprache[cluster]'.") from None

_PATIENCE = 10
"""Seconds to wait for the scheduler to answer."""
_ROLL_CALL = 5
"""Seconds between counts of the workers."""


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """Connect to a scheduler. On leaving, it forgets this command's jobs and serves on."""
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UrspracheError(
            f"Cannot reach a Dask scheduler at {address!r}. Give the address that it printed at its start, "
            "such as tcp://HOST:8786."
        ) from error
    # The trees are large, and are meant to travel with the jobs.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        finished = threading.Event()
        threading.Thread(target=_watch_workers, args=(client, finished), daemon=True).start()
        try:
            yield _Cluster(client)
        finally:
            finished.set()


def _watch_workers(client: distributed.Client, finished: threading.Event) -> None:
    """Say so whenever the jobs begin to wait for lack of workers."""
    warn, had_workers = logging.getLogger("ursprache").warning, None
    # If the scheduler goes away, the jobs themselves report it.
    with suppress(Exception):
        while not finished.is_set():
            has_workers = bool(client.nthreads())
            if not has_workers and had_workers is None:
                warn("The scheduler has no workers yet. The jobs wait for them.")
            elif not has_workers and had_workers:
                warn(
                    "The scheduler has lost all its workers. The jobs wait for new ones: start some, or stop this run."
                )
            had_workers = has_workers
            finished.wait(_ROLL_CALL)


class _Cluster(Executor):
    """Unlike Dask's own executor, this sends a function and the data bound to it once for all its calls.

    The function is the result of a task, and not scattered data, so Dask can restore it if a worker dies.
    """

    def __init__(self, client: distributed.Client) -> None:
        self._client = client
        self._sent: tuple[object, distributed.Future[Any]] | None = None

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if self._sent is None or self._sent[0] is not job:
            self._sent = job, self._client.submit(partial(_receive, __version__, job), pure=False)
        remote = self._client.submit(partial(_call, arguments, keywords), self._sent[1], pure=False)
        local: Future[Any] = Future()
        remote.add_done_callback(partial(_deliver, local))
        return local


def _receive(version: str, job: Callable[..., Any]) -> Callable[..., Any]:
    if version != __version__:
        raise UrspracheError(
            f"A Dask worker has Ursprache {__version__}, but this is {version}. Install the same on both."
        )
    return job


def _call(arguments: tuple[Any, ...], keywords: dict[str, Any], job: Callable[..., Any]) -> Any:
    return job(*arguments, **keywords)


def _deliver(local: Future[Any], remote: "distributed.Future[Any]") -> None:
    if not local.set_running_or_notify_cancel():
        return
    try:
        local.set_result(remote.result())
    except distributed.KilledWorker:
        local.set_exception(
            LostJobError(
                "Several Dask workers died while they ran the same job. Give them more memory or time, "
                "and repeat the command."
            )
        )
    except CancelledError:
        local.set_exception(UrspracheError("The Dask scheduler has gone. Start it, and repeat the command."))
    except Exception as error:
        local.set_exception(error)
