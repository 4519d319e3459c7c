"""What a calibration says."""

from typing import Any

from ursprache.report.blocks import Document


def describe(result: Any) -> Document:
    dated = "Dated trees: " + ", ".join(f"{k} {v:.2f}" for k, v in result.branching._asdict().items())
    return Document(lambda: [_correlations(result), _constants(result), dated])


def _correlations(result: Any) -> Any:
    cells: dict[str, list[str]] = {}
    for method, rows in result.correlations.groupby("method", sort=False):
        by_source = rows.groupby("source", sort=False)
        cells["languages"] = [", ".join(map(str, part["languages"])) for _, part in by_source]
        cells[str(method)] = [", ".join(f"{r:.2f}" for r in part["correlation"]) for _, part in by_source]
    references = " and ".join(result.correlations["reference"].unique())
    return _table(f"Correlation with the {references} trees", result, cells)


def _constants(result: Any) -> Any:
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


def _table(title: str, result: Any, cells: dict[str, list[str]]) -> Any:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(name, overflow="fold") for name in ("", *result.constants))
    table = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for name, row in cells.items():
        table.add_row(name, *row)
    return table
