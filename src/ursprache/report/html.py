"""A document as HTML."""

from pathlib import Path

from ursprache.report.blocks import Document
from ursprache.report.page import Code, Page, Section
from ursprache.report.terminal import as_text


def _page(document: Document) -> Page:
    return (
        document.page()
        if document.page
        else Page("Results", sections=[Section("", [Code(as_text(document))])])
    )


def write_page(document: Document, path: Path) -> None:
    """Write the page, whole or not at all."""
    _page(document).write(path)


def fragment(document: Document) -> str:
    """Return the brief view, for a notebook's ``_repr_html_``."""
    return Page("", sections=[Section("", [Code(as_text(document))])]).fragment()
