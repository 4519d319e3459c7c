"""What the terminal and the page say of a scan. Each function takes its summary."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ursprache.core.words import counted, listing
from ursprache.report.numbers import rate_unit, significant, span

Summary = Mapping[str, Any]
Row = Mapping[str, Any]


def ranked(summary: Summary) -> list[Row]:
    """Return the rows that were fitted: the slowest trait first, or the pair with the strongest evidence."""
    fitted = [row for row in summary["rows"] if row["converged"] is not None]
    return sorted(fitted, key=lambda row: row["rate"] if "rate" in row else -row["log_bayes_factor"])


def unfitted(summary: Summary) -> list[list[str]]:
    """Return each reason why rows have no numbers, as cells: those rows, their status, and the reason."""
    groups: dict[tuple[str, str], list[str]] = {}
    for row in summary["rows"]:
        if row["converged"] is None:
            groups.setdefault((row["status"], row["reason"]), []).append(subject(row))
    return [[listing(subjects, 3), *key] for key, subjects in groups.items()]


def subject(row: Row) -> str:
    """Name a row by its IDs."""
    return str(row["trait"]) if "trait" in row else f"{row['trait_a']} × {row['trait_b']}"


def label(trait: str, name: str) -> str:
    """Put a trait's ID before its name."""
    return name if name.startswith(trait) else f"{trait} {name}"


def _cited(trait: str, name: str) -> str:
    return name if name.startswith(trait) else f"{trait} ({name})"


def marks(row: Row) -> str:
    """Return the signs that the ``legend`` explains."""
    return "†" * (not row["converged"]) + "‡" * bool(row.get("saturated"))


def legend(summary: Summary) -> str:
    """Explain those ``marks`` that occur."""
    used = "".join(map(marks, ranked(summary)))
    meanings = {"†": "not converged.", "‡": "saturated, so the rate may be any amount higher."}
    return " ".join(f"{sign} {meaning}" for sign, meaning in meanings.items() if sign in used)


def units(summary: Summary) -> tuple[str, str]:
    """Return the unit of rates and that of durations."""
    return rate_unit(summary["dated"]), "years" if summary["dated"] else "units of branch length"


def duration(value: float | None) -> str:
    """Write a duration. JSON has no number for an endless one."""
    return "∞" if value is None else significant(value)


def q_text(value: float) -> str:
    """Write a q-value."""
    return "<0.001" if value < 0.001 else significant(value)


def title(summary: Summary) -> str:
    """Say what was scanned."""
    count, source = len(summary["rows"]), summary["source"]
    if summary["scanned"] == "pairs":
        return f"Dependencies in {counted(count, 'pair')} of traits of {source}"
    return f"Stability of {counted(count, 'trait')} of {source}"


def models(summary: Summary) -> list[str]:
    """Return the models that were fitted, the commonest first."""
    return [model for model, _ in Counter(row["model"] for row in ranked(summary)).most_common()]


def cautions(summary: Summary) -> list[str]:
    """Name the rows that must not be reported."""
    found = []
    for status, advice in (
        ("not converged", "Do not report these numbers. Raise --draws, or choose a simpler model."),
        ("failed", "scan.csv gives the reasons."),
    ):
        if subjects := [subject(row) for row in summary["rows"] if row["status"] == status]:
            found.append(f"{status.capitalize()}: {listing(subjects)}. {advice}")
    return found


def trust(summary: Summary) -> str:
    """Count the rows that were fitted, and give their worst diagnostics."""
    fitted, total = ranked(summary), len(summary["rows"])
    if not fitted:
        return "Nothing could be fitted."
    converged = sum(row["converged"] for row in fitted)
    return (
        f"Fitted {len(fitted):,} of {counted(total, summary['scanned'][:-1])}, and "
        f"{'each' if converged == len(fitted) else f'{converged:,}'} converged: effective sample size "
        f"{int(min(row['ess_min'] for row in fitted)):,} or more, "
        f"R-hat at most {max(row['rhat_max'] for row in fitted):.3f}."
    )


def findings(summary: Summary) -> list[str]:
    """Return the main findings, as sentences. Rows that have not converged take no part."""
    rows = [row for row in ranked(summary) if row["converged"]]
    if not rows:
        return []
    return _of_pairs(summary, rows) if summary["scanned"] == "pairs" else _of_traits(summary, rows)


def _of_traits(summary: Summary, rows: list[Row]) -> list[str]:
    per, unit = units(summary)
    extremes = [
        f"The {word} stable is {_cited(row['trait'], row['name'])}, with {significant(row['rate'])} changes "
        f"{per} ({span(row['rate_low'], row['rate_high'])}) and a half-life of {duration(row['half_life'])} "
        f"{unit}. Its commonest state is that of {row['commonest_share']:.0%} of {row['languages']:,} languages."
        for word, row in (("most", rows[0]), ("least", rows[-1]))
        if len(rows) > 1
    ]
    signal, gain = (
        sum(row["signal_p"] <= 0.05 for row in rows),
        sum(row["predictive_gain"] > 0 for row in rows),
    )
    longest = max(rows, key=lambda row: row["memory"] or math.inf)
    if longest is not rows[0]:
        extremes.append(
            f"Allowing for how common its states are, {_cited(longest['trait'], longest['name'])} lasts longest: "
            f"its memory is {duration(longest['memory'])} {unit}."
        )
    return [
        *extremes,
        f"Relatives are more alike than shuffled tips in {signal:,} of {counted(len(rows), 'trait')} "
        f"(p ≤ 0.05), and the trees predict {gain:,} better than family frequencies do.",
    ]


def _of_pairs(summary: Summary, rows: list[Row]) -> list[str]:
    found = [row for row in rows if row["discovery"]]
    sentences = [
        f"{len(found):,} of {counted(len(ranked(summary)), 'tested pair')} "
        f"{'is' if len(found) == 1 else 'are'} correlated, at a false discovery rate of {summary['fdr'] * 100:g}%."
    ]
    if found:
        best = found[0]
        sentences.append(
            f"The evidence is strongest for {_cited(best['trait_a'], best['name_a'])} with "
            f"{_cited(best['trait_b'], best['name_b'])}: the log Bayes factor is {best['log_bayes_factor']:.1f}, "
            f"and the favoured types are {best['favoured']}."
        )
    doubtful = [
        row for row in rows if row["verdict"] in ("not replicated", "few origins", "lineage-specific")
    ]
    if doubtful:
        sentences.append(
            f"The dependent model also fits better in {counted(len(doubtful), 'pair')} whose association does "
            f"not recur widely enough to count: {listing(map(subject, doubtful))}."
        )
    return sentences
