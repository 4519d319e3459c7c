"""What a list of sources or traits says."""

import pandas as pd
from rich import box
from rich.table import Column, Table

from ursprache.report.blocks import Document


def describe(found: pd.DataFrame, data: str | None = None, search: str = "") -> Document:
    if found.empty:
        return Document(lambda: [f"No trait matches {search!r}." if search else f"{data} has no traits."])
    if "states" in found:
        found = found.assign(
            states=["; ".join(f"{s}: {round(n):,}" for s, n in one.items()) for one in found["states"]]
        )
        found = found if data is None else found.drop(columns="source")
    whole = ("trait", "source") if "states" in found else ("name", "option", "place")
    columns = (Column(title, overflow="fold", no_wrap=title in whole) for title in found.columns)
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in found.itertuples(index=False):
        table.add_row(*map(str, row))
    hint = "`ursprache data NAME` lists a source's traits, and --search WORDS finds some."
    return Document(lambda: [table] if "states" in found else [table, hint])
