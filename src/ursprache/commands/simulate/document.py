"""What a simulation says."""

import shlex
from typing import Any

from ursprache.core.words import counted
from ursprache.report.blocks import Document


def describe(made: Any) -> Document:
    lines = [f"{counted(len(made.names), 'simulated trait')} for {counted(len(made.traits), 'language')}."]
    if folder := getattr(made, "folder", None):
        words = ["--data", folder / "traits.csv", "--trees", folder / "trees.nex", "--trait", made.names[0]]
        words += ["--unit", "millennia" if made.trees.study.trees.dated else "substitutions"]
        lines.append(f"To fit it: ursprache fit {shlex.join(map(str, words))}")
    return Document(lambda: lines)
