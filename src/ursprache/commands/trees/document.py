"""What a sample of trees says."""

from typing import TYPE_CHECKING

from ursprache.core.words import listing
from ursprache.report.blocks import Bullets, Document, Section

if TYPE_CHECKING:
    from ursprache.commands.trees.command import Trees


def describe(trees: "Trees") -> Document:
    """Name the families, and say what was read."""
    notes = Section("Input", [Bullets(trees.summary["notes"])])
    return Document(f"Trees of {listing(trees.families, 3)}", sections=[notes])
