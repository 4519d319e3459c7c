"""``ursprache calibrate``."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table

    from ursprache.commands.calibrate.command import Calibration


def calibrate(
    *,
    sources: tuple[str, ...] = ("paper", "wals", "uriel"),
    shipped: bool = False,
    seed: int = 0,
    out: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Fit the constants of the tree generators to two published phylogenies.

    Example: ursprache calibrate --shipped

    Args:
        sources: The data to fit the distances for. paper is WALS 2011 with the paper's α, features and mix.
        shipped: Fit nothing, and only score the constants that the package ships.
        seed: For the search among features and the simulated trees.
        out: A folder for constants.json and correlations.csv.
        overwrite: Replace those files if they are there.
    """
    from rich.console import Console

    from ursprache.commands.calibrate.command import calibrate as run

    result = run(sources, shipped=shipped, seed=seed, out=out, overwrite=overwrite)
    console = Console(markup=False, highlight=False)
    console.print(_correlations(result), _constants(result))
    console.print("Dated trees:", ", ".join(f"{k} {v:.2f}" for k, v in result.branching._asdict().items()))
    if out is not None:
        console.print(f"Written to {out}")


def _correlations(result: "Calibration") -> "Table":
    cells: dict[str, list[str]] = {}
    for method, rows in result.correlations.groupby("method", sort=False):
        by_source = rows.groupby("source", sort=False)
        cells["languages"] = [", ".join(map(str, part["languages"])) for _, part in by_source]
        cells[str(method)] = [", ".join(f"{r:.2f}" for r in part["correlation"]) for _, part in by_source]
    references = " and ".join(result.correlations["reference"].unique())
    return _table(f"Correlation with the {references} trees", result, cells)


def _constants(result: "Calibration") -> "Table":
    cells: dict[str, list[str]] = {}
    for one in result.constants.values():
        numbers = {
            "geographic a, b": one.geographic,
            "genetic a, b": one.genetic,
            "α": (one.alpha,),
            "feature a, b": one.feature,
            "mix": one.mix,
            "mix without features": one.mix_without_features,
        }
        for name, values in numbers.items():
            cells.setdefault(name, []).append(", ".join(f"{value:.2f}" for value in values))
        cells.setdefault("features", []).append(" ".join(one.feature_weights))
    return _table("Constants", result, cells)


def _table(title: str, result: "Calibration", cells: dict[str, list[str]]) -> "Table":
    from rich import box
    from rich.table import Column, Table

    columns = (Column(name, overflow="fold") for name in ("", *result.constants))
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for name, row in cells.items():
        table.add_row(name, *row)
    return table
