"""What a result says."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Document:
    """What a result says, in brief and as a page."""

    brief: Callable[[], Iterable[Any]]
    page: Callable[[], Any] | None = None
