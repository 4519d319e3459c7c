"""What a scan says."""

from typing import Any

from ursprache.commands.scan.terminal import describe_scan
from ursprache.report.blocks import Document


def scan_page(summary: Any) -> Any:
    from ursprache.commands.scan import old_page

    return old_page.scan_page(summary)


def describe(result: Any) -> Document:
    return Document(lambda: describe_scan(result.summary), lambda: scan_page(result.summary))
