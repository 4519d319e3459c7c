"""``ursprache data``."""


def data(data: str | None = None, search: str = "", *, sheet: str | None = None) -> None:
    """List the sources of data and trees, or the traits of one, with their states and counts.

    Example: ursprache data grambank article

    Args:
        data: A source, a CLDF dataset or a table.
        search: Show only traits whose ID, name or states hold all these words. Without a source, search all
            that are on disk.
        sheet: The sheet of a workbook.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from ursprache.commands.data.command import sources

    found = sources(data, search, sheet=sheet)
    console = Console(markup=False, highlight=False, emoji=False)
    if found.empty:
        console.print(f"No trait matches {search!r}." if search else f"{data} has no traits.")
        return
    if "states" in found:
        found["states"] = ["; ".join(f"{s}: {round(n):,}" for s, n in one.items()) for one in found["states"]]
        found = found if data is None else found.drop(columns="source")
    # What users copy into a command stays on one line.
    whole = ("trait", "source") if "states" in found else ("name", "option", "place")
    columns = (Column(title, overflow="fold", no_wrap=title in whole) for title in found.columns)
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in found.itertuples(index=False):
        table.add_row(*map(str, row))
    console.print(table)
    if "states" not in found:
        console.print("`ursprache data NAME` lists a source's traits, and --search WORDS finds some.")
