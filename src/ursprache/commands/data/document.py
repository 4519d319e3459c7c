"""What a list of sources or of traits says."""

import pandas as pd

from ursprache.core.numbers import whole
from ursprache.report.blocks import Document, Section, Table


def describe(table: pd.DataFrame, data: str | None = None, search: str = "") -> Document:
    """List the sources or the traits in ``table``, which ``sources`` returned for the other arguments."""
    if table.empty:
        return Document("", f"No trait matches {search!r}." if search else f"{data} has no traits.")
    if "states" in table:
        counts = (
            "; ".join(f"{state}: {whole(count)}" for state, count in row.items()) for row in table["states"]
        )
        states = [note or text for note, text in zip(table["note"], counts, strict=True)]
        languages = ["" if pd.isna(count) else whole(count) for count in table["languages"]]
        names = ["source", "trait", "name"] if data is None else ["trait", "name"]
        table, hint = table[names].assign(states=states, languages=languages), ""
    else:
        table = table[["name", "about", "place"]]
        hint = (
            "Databases go to --data, phylogenies to --trees, and Glottolog to --glottolog. "
            "`ursprache data NAME` lists a database's traits, and --search WORDS finds some."
        )
    columns = {name.capitalize(): table[name] for name in table.columns}
    texts = len(columns.keys() - {"Languages"})
    return Document(
        "", sections=[Section("Data", [Table("", columns, text_columns=texts, brief_rows=len(table)), hint])]
    )
