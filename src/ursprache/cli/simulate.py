"""``ursprache simulate``."""

from pathlib import Path

from ursprache.cli.shared import DataFlags, progress_bar, results_folder
from ursprache.core.options import OutputOptions


def simulate(
    run: Path | None = None,
    /,
    *,
    rates: Path | None = None,
    root: str | None = None,
    count: int = 1,
    seed: int = 1,
    out: Path | None = None,
    overwrite: bool = False,
    data: DataFlags = None,
) -> None:
    """Let synthetic traits evolve along trees, and write them with their true roots.

    Example: ursprache simulate --rates rates.csv --families Uralic,Turkic --count 10

    Args:
        run: The folder of a fitted run. Each trait comes from another draw of its model, on its trees.
        rates: Instead of a run, a CSV file of rates, with a row for each source state and a column for each
            target. The options for data and trees then choose the languages.
        root: With --rates, the distribution of the roots: stationary, uniform, or shares such as
            SOV=0.7,SVO=0.3. By default stationary.
        count: How many traits.
        seed: The same seed gives the same trees and traits.
        out: The folder for the results. By default, a new one under ursprache-results.
        overwrite: Replace results that the folder already holds.
    """
    import shlex

    from ursprache.commands.simulate.command import TRAITS, TREES
    from ursprache.commands.simulate.command import simulate as run_simulate

    options = {} if data is None else data.recorded()
    with results_folder(OutputOptions(out=out), "simulate") as folder, progress_bar():
        made = run_simulate(
            run, rates=rates, root=root, count=count, seed=seed, out=folder, overwrite=overwrite, **options
        )
    words = ["--data", folder / TRAITS, "--trees", folder / TREES, "--trait", made.names[0]]
    words += ["--unit", "millennia" if made.trees.study.trees.dated else "substitutions"]
    print(f"{made}. The truth is in true_roots.csv and true_rates.csv.\nWritten to {folder}")
    print(f"To fit it: ursprache fit {shlex.join(map(str, words))}")
