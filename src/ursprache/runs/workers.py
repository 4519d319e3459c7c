"""Sending pure jobs to any executor. What they return does not depend on where or in which order they run."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from ursprache.core.errors import UrspracheError
from ursprache.core.progress import report_progress, watched_by

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_BATCHES = 25


class LostJobError(UrspracheError):
    """A job took its workers down with it. The other jobs can still end."""


class Workers(NamedTuple):
    """An executor, or ``None`` for the calling thread."""

    executor: Executor | None = None

    def map(
        self, task: str, job: Callable[[Sequence[Item]], list[Outcome]], items: Sequence[Item]
    ) -> list[Outcome]:
        """Apply ``job`` to batches of the items, report progress as ``task``, and join what it returns."""
        size = -(-len(items) // _MOST_BATCHES)
        batches = [items[start : start + size] for start in range(0, len(items), size)]
        outcomes = dict(self.each(task, job, batches))
        return [outcome for number in range(len(batches)) for outcome in outcomes[number]]

    def each(
        self, task: str, job: Callable[[Item], Outcome], items: Sequence[Item], done: int = 0
    ) -> Iterator[tuple[int, Outcome]]:
        """Yield each item's position and its outcome as soon as its job ends. ``done`` more ended earlier."""
        total = done + len(items)
        report_progress(task, done, total)
        if self.executor is None:
            for number, item in enumerate(items):
                with watched_by(None):
                    outcome = job(item)
                yield number, outcome
                report_progress(task, done + number + 1, total)
            return
        futures = {self.executor.submit(job, item): number for number, item in enumerate(items)}
        lost = None
        try:
            for future in as_completed(futures):
                try:
                    yield futures.pop(future), future.result()
                except LostJobError as error:
                    lost = error
                report_progress(task, total - len(futures), total)
        except BrokenExecutor as error:
            raise UrspracheError("A worker died, perhaps for lack of memory. Try fewer workers.") from error
        finally:
            for future in futures:
                future.cancel()
        if lost is not None:
            raise lost


class _Threads(ThreadPoolExecutor):
    """Threads whose jobs give up at their next report of progress once the pool closes, as after Ctrl-C."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._closed = threading.Event()

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return super().submit(watched_by(self._check)(job), *arguments, **keywords)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        super().shutdown(wait, cancel_futures=True)

    def _check(self, task: str, done: float, total: float) -> None:
        if self._closed.is_set():
            raise CancelledError


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_workers(
    count: int | None, scheduler: str | None = None, executor: Executor | None = None
) -> Iterator[Workers]:
    """Use the given executor, else a Dask scheduler's workers, else threads: the kernels release the GIL."""
    if executor is not None:
        yield Workers(executor)
    elif scheduler is not None:
        from ursprache.runs.cluster import dask_executor

        with dask_executor(scheduler) as remote:
            yield Workers(remote)
    elif (count or count_cores()) == 1:
        yield Workers()
    else:
        with _Threads(count or count_cores()) as threads:
            yield Workers(threads)
