"""What a calibration says."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ursprache.core.numbers import decimal
from ursprache.report.blocks import Block, Document, Section, Table

if TYPE_CHECKING:
    from ursprache.commands.calibrate.command import Calibration


def describe(calibration: "Calibration") -> Document:
    """Give the correlations and the constants, in a column for each source."""
    table = calibration.correlations
    methods = table["method"].unique().tolist()
    correlations = {"Distance": ["(languages)", *methods]}
    constants = {
        "Constant": ["geographic a, b", "genetic a, b", "α", "feature a, b", "mix", "mix without features"]
    }
    features = []
    for source, fitted in calibration.constants.items():
        by_method = [table[(table["source"] == source) & (table["method"] == method)] for method in methods]
        languages = ", ".join(map(str, by_method[0]["languages"]))
        correlations[source] = [languages, *(_listed(rows["correlation"]) for rows in by_method)]
        numbers = (fitted.geographic, fitted.genetic, [fitted.alpha], fitted.feature, fitted.mix)
        constants[source] = list(map(_listed, [*numbers, fitted.mix_without_features]))
        features.append(f"Features of {source}: {' '.join(fitted.feature_weights)}")
    branching = ", ".join(
        f"{name} {decimal(value)}" for name, value in calibration.branching._asdict().items()
    )
    blocks: list[Block] = [
        Table(
            f"Correlation with the {' and '.join(table['reference'].unique())} trees",
            correlations,
            brief_rows=99,
        ),
        Table("Constants", constants),
        *features,
        f"Dated trees: {branching}",
    ]
    return Document("The constants of the tree generators", sections=[Section("Constants", blocks)])


def _listed(values: Iterable[float]) -> str:
    return ", ".join(map(decimal, values))
