"""A document's brief view, as text."""

import io

from rich.console import Console
from rich.text import Text

from ursprache.report.blocks import Document


def show(document: Document, console: Console | None = None) -> None:
    """Print the brief view."""
    console = console or Console(markup=False, highlight=False, emoji=False)
    for number, block in enumerate(document.brief()):
        is_whole = isinstance(block, str) or (isinstance(block, Text) and not console.is_terminal)
        console.print(*[""] * bool(number), block, sep="\n", soft_wrap=is_whole)


def as_text(document: Document) -> str:
    """Return what :func:`show` would print."""
    file = io.StringIO()
    show(
        document,
        Console(file=file, width=100, markup=False, highlight=False, emoji=False, force_jupyter=False),
    )
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())
