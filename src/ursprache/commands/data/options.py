"""The options of ``data``."""

from dataclasses import field
from typing import Any

from ursprache.core.parsing import EMPTY, UNSET, Data, Options, Source, Texts


class DataCommand(Options):
    """List the sources of data and trees, or the traits of one, with their states and counts.

    Example: ursprache data grambank article

    Attributes:
        data: A source, a CLDF dataset or a table.
        search: Show only traits whose ID, name or states hold all these words. Without a source, search all
            that are on disk.
        missing: The cells that mean no value, as for fit.
        sheet: The sheet of a workbook.
        glottolog: A Glottolog CLDF release to classify by, as for fit.
    """

    data: Data | None = field(default=None, kw_only=False)
    search: str = field(default="", kw_only=False)
    missing: Texts = EMPTY
    sheet: str | None = None
    glottolog: Source = UNSET

    def show(self, table: Any) -> None:
        """Print what the command returned."""
        from ursprache.commands.data.document import describe
        from ursprache.report.terminal import show

        show(describe(table, None if self.data is None else str(self.data), self.search))
