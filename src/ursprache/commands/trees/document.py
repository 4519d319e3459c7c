"""What a sample of trees says."""

from typing import Any

from ursprache.report.blocks import Document


def describe(trees: Any) -> Document:
    return Document(lambda: ["\n".join(trees.study.notes)])
