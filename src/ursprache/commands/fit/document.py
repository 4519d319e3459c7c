"""What a fit says."""

from typing import TYPE_CHECKING, Any

from ursprache.commands.compare.document import describe_reviewed
from ursprache.commands.fit import terminal
from ursprache.report.blocks import Document

if TYPE_CHECKING:
    from ursprache.report.page import Page


def fit_page(*arguments: Any) -> Any:
    from ursprache.commands.fit import old_page

    return old_page.fit_page(*arguments)


def fit_brief(*arguments: Any) -> "Page":
    from ursprache.commands.fit import old_page

    return old_page.fit_brief(*arguments)


def describe(result: Any) -> Document:
    return Document(
        lambda: describe_reviewed(result, result.sensitivity), lambda: fit_page(result, result.sensitivity)
    )


def describe_dry_run(plan: Any) -> Document:
    return Document(lambda: terminal.describe_dry_run(plan.study, plan.model))
