"""What a result says, as plain values that the renderers turn into text or HTML.

A document has two views. The page shows all of it. The brief view, for the terminal and for notebooks, shows
paragraphs, lists, code, and the first rows of tables. It skips headings, figures, trees, pickers, the text in an
``aside``, and whatever a ``page_only`` function makes. Both views skip empty paragraphs, tables and sections.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeAlias

from ursprache.core.arrays import Floats
from ursprache.report.phrases import shown

if TYPE_CHECKING:
    from ursprache.report.drawing import Drawing

FEW_ROWS = 12
Cells: TypeAlias = dict[str, Iterable[str]]
"""The columns of a table, by their headers."""
_Arguments = ParamSpec("_Arguments")


class Heading(NamedTuple):
    """A title within a section."""

    text: str


class Bullets(NamedTuple):
    """A list."""

    items: Sequence[str]


class Code(NamedTuple):
    """Text to copy, such as a command. The terminal never breaks its lines."""

    text: str


@dataclass
class Table:
    """Columns of text, by their headers. A view that shows nothing of a header skips its column.

    Attributes:
        text_columns: So many columns at the left hold words. The others hold numbers.
        caption: An explanation for the page.
        footnote: An explanation for both views.
        brief_rows: How many rows the brief view shows.
        page_rows: How many rows the page shows.
        order: What the first rows are, for the title of a table that is cut: "the 12 ``largest`` of 229".
        keeps_end: A table that is cut keeps as many rows from its end as from its start.
        sortable: The page's reader can sort it by any column.
    """

    title: str
    columns: Mapping[str, Iterable[str]]
    _: KW_ONLY
    text_columns: int = 1
    caption: str = ""
    footnote: str = ""
    brief_rows: int = FEW_ROWS
    page_rows: int = 1000
    order: str = "first"
    keeps_end: bool = False
    sortable: bool = False

    def __post_init__(self) -> None:
        self.columns = {header: list(cells) for header, cells in self.columns.items()}

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """The cells, row by row."""
        return list(zip(*self.columns.values(), strict=True))

    def cut(self, most: int, *, brief: bool) -> "Table":
        """Return the columns of one view, with at most so many rows, and say what is left out."""
        total, title = len(self.rows), self.title
        headers = [header for header in self.columns if shown(header, brief=brief)]
        columns = {header: list(self.columns[header]) for header in headers}
        if total > most and self.keeps_end:
            for header, cells in columns.items():
                cells[most // 2 : -most // 2] = [f"… {total - most:,} more" if header == headers[0] else ""]
        elif total > most:
            title += f": the {most:,} {self.order} of {total:,}"
            columns = {header: cells[:most] for header, cells in columns.items()}
        text_columns = sum(header in columns for header in list(self.columns)[: self.text_columns])
        caption = "" if brief else self.caption
        return replace(self, title=title, caption=caption, columns=columns, text_columns=text_columns)


class Figure(NamedTuple):
    """A figure, drawn with its caption only when it is needed."""

    name: str
    draw: "Callable[[], Drawing]"


def catalogued(module: str, name: str, *arguments: Any, **options: Any) -> Figure:
    """Return a figure from the ``FIGURES`` of a module, without importing that and matplotlib yet."""
    return Figure(name, lambda: import_module(module).FIGURES[name](*arguments, **options))


@dataclass
class TreeRow:
    """An ancestor, a language, or several languages.

    Attributes:
        parent: The row of its ancestor. The root is its own parent.
        shares: Of each state: probabilities, or the shares of the languages.
        kind: ``ancestor``, ``observed`` for one language in one state, or ``mixed``.
        last_child: The row of its last child, or 0.
    """

    name: str
    note: str
    age: float
    parent: int
    shares: Floats
    kind: str
    last_child: int = 0


class Tree(NamedTuple):
    """A tree as an outline from the root down. Every node has its own row, so that no two labels can meet."""

    rows: Sequence[TreeRow]
    dated: bool


class Details(NamedTuple):
    """Blocks that the page folds away until the reader asks for them."""

    summary: str
    blocks: Sequence["Block"]


class Columns(NamedTuple):
    """Blocks that the page sets side by side where there is room."""

    blocks: Sequence["Block"]


class Picker(NamedTuple):
    """Panels, by name, of which the reader chooses one."""

    label: str
    panels: Mapping[str, Sequence["Block"]]


class Lazy(NamedTuple):
    """Blocks that are computed only when the page is drawn."""

    make: Callable[[], Iterable["Block"]]


Block: TypeAlias = str | Heading | Bullets | Code | Table | Figure | Tree | Details | Columns | Picker | Lazy
"""A ``str`` is a paragraph. Any text may be marked up with ``report.phrases``."""


def page_only(make: Callable[_Arguments, Iterable[Block]]) -> Callable[_Arguments, Lazy]:
    """Mark a function whose blocks are only for the page. Calling it computes nothing yet."""
    return lambda *arguments, **keywords: Lazy(partial(make, *arguments, **keywords))


class Section(NamedTuple):
    """A part of a document, with a place in the page's menu."""

    title: str
    blocks: Sequence[Block]


class Document(NamedTuple):
    """All that a result says. The page opens with the findings. The brief view ends with them, near the prompt.

    Attributes:
        subtitle: The data and the model, in a line.
        cautions: Reasons for doubt, which come first in both views.
        findings: A sentence or two each.
        trust: Whether the run converged. It follows the findings.
    """

    title: str
    subtitle: str = ""
    cautions: Sequence[str] = ()
    findings: Sequence[str | Lazy] = ()
    trust: str = ""
    sections: Sequence[Section] = ()


def page_view(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield what the page shows of these blocks. The renderer calls this again for blocks within blocks."""
    for block in blocks:
        if isinstance(block, Lazy):
            yield from page_view(block.make())
        elif isinstance(block, Table):
            if block.page_rows and block.rows:
                yield block.cut(block.page_rows, brief=False)
        elif not isinstance(block, str) or shown(block, brief=False):
            yield block


def brief_view(blocks: Iterable[Block]) -> Iterator[str | Code | Table]:
    """Yield what the brief view shows of these blocks, and of those within them."""
    for block in blocks:
        if isinstance(block, Details | Columns):
            yield from brief_view(block.blocks)
        elif isinstance(block, Bullets):
            yield from brief_view(block.items)
        elif isinstance(block, Table) and block.brief_rows and block.rows:
            yield block.cut(block.brief_rows, brief=True)
        elif isinstance(block, Code) or (isinstance(block, str) and shown(block, brief=True)):
            yield block
