"""The options of ``reconstruct``."""

from collections.abc import Iterable
from dataclasses import field
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from ursprache.commands.interface import ExecutorOptions
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError
from ursprache.core.options import OutputOptions, SeedOptions
from ursprache.core.parsing import EMPTY, Table, number, texts


def _names(given: Any, option: str) -> tuple[str, ...]:
    """Take one name or several. A list among them holds languages, which the command line joins by commas."""
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return tuple(dict.fromkeys(",".join(texts(item)) for item in items))


if TYPE_CHECKING:
    from ursprache.core.parsing import Parsed

    Names: TypeAlias = Parsed[str | Iterable[str | Iterable[str]], tuple[str, ...]]
else:
    Names = Annotated[tuple[str, ...], _names]


class ReconstructCommand(OutputOptions, ExecutorOptions, SeedOptions, DataOptions):
    """Reconstruct the whole profile of some proto-languages.

    It learns from all the data, and reports on the ancestors that are named. If it is interrupted, the same
    command resumes.

    Example: ursprache reconstruct Oceanic Polynesian --data grambank

    Attributes:
        names: The ancestors: families or clades by name or Glottocode, inner labels of your trees, or languages
            joined by commas for their latest common ancestor.
        trait: The traits to reconstruct, by ID, name or column. By default all.
        compare: A table of your own reconstruction, to set beside the result.
        draws: The least number of draws of each trait's parameters.
        dry_run: Say what would happen to the input, and fit nothing.
    """

    heading = "Options"

    names: Names = field(default=EMPTY, kw_only=False)
    compare: Table | None = None
    draws: Annotated[int | None, number(1)] = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.names or not all(name.strip() for name in self.names):
            raise UrspracheError(
                "Name the ancestors, before any option, as in: ursprache reconstruct Oceanic --data grambank"
            )
