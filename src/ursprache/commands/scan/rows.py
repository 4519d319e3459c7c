"""The rows of a scan's summary, in order and by name."""

from collections.abc import Mapping
from typing import Any

Summary = Mapping[str, Any]
Row = Mapping[str, Any]


def ranked(summary: Summary) -> list[Row]:
    """Return the rows that were fitted: the slowest trait first, or the pair with the strongest evidence."""
    fitted = [row for row in summary["rows"] if row["converged"] is not None]
    return sorted(fitted, key=lambda row: row["rate"] if "rate" in row else -row["log_bayes_factor"])


def subject(row: Row) -> str:
    """Name a row by its IDs."""
    return str(row["trait"]) if "trait" in row else f"{row['trait_a']} × {row['trait_b']}"


def label(trait: str, name: str) -> str:
    """Put a trait's ID before its name."""
    return name if name.startswith(trait) else f"{trait} {name}"


def legend(rows: list[Row]) -> str:
    """Explain those ``marks`` that the rows have."""
    meanings = {"†": "not converged.", "‡": "saturated, so the rate may be any amount higher."}
    used = "".join(map(marks, rows))
    return " ".join(f"{sign} {meaning}" for sign, meaning in meanings.items() if sign in used)


def marks(row: Row) -> str:
    """Return † for a row that has not converged, and ‡ for one whose rates are saturated."""
    return ("" if row["converged"] else "†") + ("‡" if row.get("saturated") else "")
