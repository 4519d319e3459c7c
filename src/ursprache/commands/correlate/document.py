"""What a correlation says."""

from typing import Any

from ursprache.commands.correlate.terminal import describe_correlation
from ursprache.report.blocks import Document


def correlation_page(result: Any) -> Any:
    from ursprache.commands.correlate import old_page

    return old_page.correlation_page(result)


def describe(result: Any) -> Document:
    return Document(lambda: describe_correlation(result), lambda: correlation_page(result))
