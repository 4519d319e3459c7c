"""Timing calls and processes, and the rows of the table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ursprache.core.numbers import significant

SHARED = Path(__file__).resolve().parents[2] / "shared"
HEADER = """\
| Benchmark | Unit | Command | Library | Peak MB | Peer | Its figure | Ratio | Target |
|---|---|--:|--:|--:|---|--:|--:|--:|"""


class Cost(NamedTuple):
    """What a process took, and what it printed."""

    seconds: float
    megabytes: float
    wall: float
    output: str


class Row(NamedTuple):
    """One benchmark. The ratio is the library's advantage, or the command's if there is no library figure."""

    name: str
    unit: str
    command: float | None = None
    library: float | None = None
    megabytes: float | None = None
    peer: str = ""
    theirs: float | None = None
    target: float | None = None

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer we are."""
        ours = self.library or self.command
        if ours is None or self.theirs is None:
            return None
        return ours / self.theirs if self.unit.endswith("/s") else self.theirs / ours

    def __str__(self) -> str:
        def cell(value: float | None) -> str:
            return "" if value is None else significant(value, 3 if value >= 100 else 2)

        theirs = "missing" if self.peer and self.theirs is None else cell(self.theirs)
        missed = " **missed**" if self.ratio and self.target and self.ratio < self.target else ""
        figures = map(cell, (self.command, self.library, self.megabytes))
        target = f"{self.target:g}{missed}" if self.target else ""
        return (
            f"| {' | '.join([self.name, self.unit, *figures, self.peer, theirs, cell(self.ratio), target])} |"
        )


# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss, file=open(sys.argv[1], "w"))
sys.exit(status)
"""


def run(
    arguments: Sequence[Any], folder: Path | str, text: str = "", variables: Mapping[str, str] | None = None
) -> Cost:
    """Run a program in a folder, with ``text`` as its input."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, usage.name, *map(str, arguments)],
            cwd=folder,
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | dict(variables or {}),
        )
        if done.returncode:
            raise RuntimeError(f"{arguments} failed: {done.stdout[-500:]}{done.stderr[-500:]}")
        seconds, peak = map(float, usage.read().split())
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(seconds, megabytes, time.perf_counter() - start, done.stdout)


def command(
    name: str, folder: Path | str, *given: Any, variables: Mapping[str, str] | None = None, **options: Any
) -> Cost:
    """Run one of our commands, with the options that its function would take."""
    flags = []
    for option, value in options.items():
        flag = f"--{'no-' * (value is False)}{option.replace('_', '-')}"
        flags += (
            [flag] if isinstance(value, bool) else [flag, *(value if isinstance(value, list) else [value])]
        )
    return run([sys.executable, "-m", "ursprache", name, *given, *flags], folder, variables=variables)


def timed(call: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> tuple[float, Any]:
    """Return the CPU seconds of a call, and its result."""
    start = clock()
    result = call()
    return clock() - start, result
