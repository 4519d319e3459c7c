"""The progress bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from ursprache.core.progress import watched_by


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show progress on standard error: as a bar in a terminal, and else as a line for each task."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console, seen = Console(stderr=True, markup=False, highlight=False), set()
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    row = bar.add_task("Reading the data", total=None)

    def watch(task: str, done: float, total: float) -> None:
        # A bar that is quite full would stop its clock.
        bar.update(row, description=task, completed=done * 0.999, total=total)
        if not console.is_terminal and task not in seen:
            seen.add(task)
            console.print(f"{task}…")

    with bar, watched_by(watch):
        yield
