"""What a simulation says."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ursprache.core.words import counted
from ursprache.report.blocks import Block, Bullets, Code, Document, Section
from ursprache.report.phrases import aside, by_view, joined

if TYPE_CHECKING:
    from ursprache.commands.simulate.command import Simulation


def describe(simulation: "Simulation") -> Document:
    """Say what was simulated and, if it was saved, how to fit it."""
    families = counted(simulation.roots["family"].nunique(), "family or isolate", "families and isolates")
    traits = counted(len(simulation.names), "simulated trait")

    def command(folder: Path) -> str:
        words = [
            "--data",
            folder / "traits.csv",
            "--trees",
            folder / "trees.nex",
            "--trait",
            simulation.names[0],
        ]
        words += ["--unit", "millennia" if simulation.dated else "substitutions"]
        return f"ursprache fit {shlex.join(map(str, words))}"

    blocks: list[Block] = [Bullets(simulation.summary.get("notes", []))]
    if simulation.folder is not None:
        blocks.append(joined("The truth is in true_roots.csv and true_rates.csv.", aside(" To fit it:")))
        blocks.append(Code(by_view(brief=f"To fit it: {command(simulation.folder)}", page=command(Path()))))
    title = f"{traits} for {counted(len(simulation.traits), 'language')} in {families}"
    return Document(title, sections=[Section("Files", blocks)])
