"""A scan as text and tables for the terminal."""

from rich.table import Table
from rich.text import Text

from ursprache.commands.fit.terminal import MOST_ROWS, Blocks, table
from ursprache.commands.scan import words
from ursprache.commands.scan.words import Row, Summary
from ursprache.report.drawing import shorten
from ursprache.report.numbers import significant, span

_MOST_RANKED = 30
_ENDS = 8
_LONGEST = 72


def describe_scan(summary: Summary) -> Blocks:
    """Give the cautions, the input, the ranking, the rows without numbers, and the findings."""
    if cautions := words.cautions(summary):
        yield Text("\n".join(cautions), "bold red")
    lines = [*summary["notes"], *(f"Model: {model}." for model in words.models(summary))]
    yield Text.assemble((words.title(summary), "bold"), "\n", "\n".join(lines))
    if rows := words.ranked(summary):
        yield _pairs(rows) if summary["scanned"] == "pairs" else _traits(summary, rows)
    if legend := words.legend(summary):
        yield legend
    if others := words.unfitted(summary):
        part = f": {MOST_ROWS} of {len(others):,} reasons" if len(others) > MOST_ROWS else ""
        header = [summary["scanned"].capitalize(), "Status", "Reason"]
        yield table(f"Not fitted{part}", header, others[:MOST_ROWS], texts=3)
    yield "\n".join([*words.findings(summary), words.trust(summary)])


def _traits(summary: Summary, rows: list[Row]) -> Table:
    cells = [
        [
            shorten(words.label(row["trait"], row["name"]), _LONGEST) + words.marks(row),
            significant(row["rate"]),
            span(row["rate_low"], row["rate_high"]).replace(" ", ""),
            words.duration(row["half_life"]),
            f"{row['signal']:z.2f}",
            f"{row['predictive_gain']:+z.2f}",
        ]
        for row in rows
    ]
    if len(cells) > _MOST_RANKED:
        cells[_ENDS:-_ENDS] = [[f"… {len(cells) - 2 * _ENDS:,} more"]]
    per, unit = words.units(summary)
    title = f"The most stable first: changes {per}, and half-life in {unit}"
    return _keep_numbers(
        table(title, ["Trait", "Rate", "95% interval", "Half-life", "Signal", "Gain"], cells), 1
    )


def _pairs(rows: list[Row]) -> Table:
    cells = (
        [
            words.subject(row) + words.marks(row),
            row["verdict"],
            f"{row['languages']:,}",
            f"{row['log_bayes_factor']:z.1f}",
            words.q_text(row["q_value"]),
            "yes" if row["discovery"] else "no",
        ]
        for row in rows[:_MOST_RANKED]
    )
    part = f": {_MOST_RANKED} of {len(rows):,}" if len(rows) > _MOST_RANKED else ""
    header = ["Pair", "Verdict", "Languages", "Log BF", "q", "Discovery"]
    return _keep_numbers(table(f"The strongest evidence first{part}", header, cells, texts=2), 2)


def _keep_numbers(found: Table, texts: int) -> Table:
    """Let only the first ``texts`` columns wrap."""
    for column in found.columns[texts:]:
        column.no_wrap = True
    return found
