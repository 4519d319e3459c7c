"""Saying what a run would use, without sampling."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar, cast, overload

import pandas as pd

from ursprache.commands.interface import Keywords, Returned
from ursprache.commands.outcome import Shown
from ursprache.commands.session import Session
from ursprache.core.study import Study
from ursprache.models.model import Model
from ursprache.runs.folder import csv_writers, read_summary

if TYPE_CHECKING:
    from ursprache.report.blocks import Document

Fitted_co = TypeVar("Fitted_co", covariant=True)


@dataclass(eq=False, repr=False)
class DryRun(Shown):
    """What a run would use. Without a ``title``, it is named for its traits."""

    study: Study
    model: Model | str
    title: str = ""

    @property
    def languages(self) -> pd.DataFrame:
        """What became of each row of the data and each tip of a supplied tree, and why."""
        return self.study.fate_table()

    def document(self) -> "Document":
        from ursprache.commands.fit.document import describe_dry_run

        return describe_dry_run(self)


def rehearse(study: Study, model: Model | str, session: Session, title: str = "") -> DryRun:
    """Return what a run would use. Write its table of languages, unless the folder holds a finished result."""
    plan, destination = DryRun(study, model, title), session.destination
    if destination is not None and not read_summary(destination.folder):
        destination.add(csv_writers({"languages": plan.languages}))
        plan.folder = destination.folder
    return plan


class _WithDryRun(Protocol[Keywords, Fitted_co]):
    @overload
    def __call__(self, *arguments: Any, dry_run: Literal[True], **options: Any) -> DryRun: ...
    @overload
    def __call__(self, *arguments: Keywords.args, **keywords: Keywords.kwargs) -> Fitted_co: ...


def with_dry_run(function: Callable[Keywords, Returned | DryRun]) -> _WithDryRun[Keywords, Returned]:
    """Tell type checkers that a command returns a :class:`DryRun` only for ``dry_run=True``."""
    return cast(Any, function)  # type: ignore[no-any-return]
