"""How options are declared and parsed.

An option is a field of a subclass of :class:`Options`, and an entry under ``Attributes`` in its docstring. The
library's keyword, the command line's flag and the help of both are made from these. A field that is annotated
as ``Annotated[TYPE, parser]`` passes through ``parser(value, name)`` once, when the options are made.
"""

import inspect
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar, dataclass_transform

from ursprache.core.errors import UrspracheError, choose

Parser = Callable[[Any, str], Any]
Given = TypeVar("Given")
Kept = TypeVar("Kept")
Group = TypeVar("Group", bound="Options")

# The defaults of fields that are given as one type and kept as another.
EMPTY: Any = ()
UNSET: Any = None

INPUT_OPTIONS = ("data", "with_", "trees", "glottolog", "rates", "pairs", "compare")
"""The options that may name files to be read. No command writes over those."""
_JOINERS = {"families": "+", "recode": "|", "known": "|", "ages": "+-"}
"""By option, what joins a list that is the value of a dict: ``{"A": ["x", "y"]}`` is ``A=x|y`` for ``recode``."""


# Frozen too, but told so, mypy would take an inherited ``Parsed`` field for the type that it is given as.
@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
class Options:
    """A group of options. Each subclass is a frozen dataclass, and a command inherits the groups that it takes."""

    heading: ClassVar[str] = "Options"
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True, eq=False)

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is None and option.default is None:
                continue
            parsers = [_boolean] if option.type in (bool, bool | None) else []
            for parse in getattr(option.type, "__metadata__", parsers):
                value = parse(value, option.name)
            if option.name in (*INPUT_OPTIONS, "out", "run"):
                value = _as_path_text(value)
            object.__setattr__(self, option.name, value)

    def only(self, group: type[Group]) -> Group:
        """Return the options of one group, without the tables and executors that the others may hold."""
        return group(**{option.name: getattr(self, option.name) for option in fields(group)})

    def recorded(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as values that JSON can hold."""
        values = {option: _as_json(getattr(self, option.name)) for option in fields(self)}
        return {option.name: value for option, value in values.items() if value != _as_json(option.default)}


def explanations(options: type) -> dict[str, str]:
    """Return what the docstrings of a class and its bases say of each option. The subclass has the last word."""
    sections = (inspect.cleandoc(base.__doc__ or "").partition("Attributes:")[2] for base in options.__mro__)
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", "".join(reversed(list(sections))), re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


def introduction(options: type) -> str:
    """Return the part of a class's docstring that comes before its options."""
    return inspect.cleandoc(options.__doc__ or "").partition("Attributes:")[0].strip()


def flag(name: str) -> str:
    """Spell an option as the command line does."""
    return f"--{name.removesuffix('_').replace('_', '-')}"


def number(least: float, most: float = math.inf, *, whole: bool = True) -> Parser:
    """Make a parser that refuses a number out of range, and returns one of Python's own."""

    def parse(value: Any, name: str) -> float:
        is_in_range = hasattr(value, "__float__") and math.isfinite(value) and least <= value <= most
        if not is_in_range or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            span = f"from {least} to {most:,}" if most < math.inf else f"of {least} or more"
            raise UrspracheError(f"{flag(name)} must be {kind} {span}, not {value!r}.")
        return int(value) if whole else float(value)

    return parse


def one_of(what: str, *choices: str) -> Parser:
    """Make a parser that takes one of the choices, or a tuple of them, in any case."""

    def parse(value: Any, name: str) -> Any:
        if isinstance(value, tuple):
            return tuple(parse(item, name) for item in value)
        return choose(str(value), choices, what)

    return parse


def texts(value: object, name: str = "") -> tuple[str, ...]:
    """Turn one value, several, or a dict into texts as the command line gives them."""
    if value is None:
        return ()
    if isinstance(value, Mapping):
        return tuple(f"{key}={_JOINERS.get(name, ',').join(texts(item))}" for key, item in value.items())
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    return tuple(map(str, sorted(value) if isinstance(value, set | frozenset) else value))


def _as_path_text(value: Any) -> Any:
    """Turn paths into text. A leading ``~`` that stands for nobody's home is part of a name, as in ``~$a.xlsx``."""
    if isinstance(value, tuple):
        return tuple(map(_as_path_text, value))
    if not isinstance(value, str | os.PathLike):
        return value
    text = os.fspath(value)
    return str(Path(text).absolute()) if os.path.expanduser(text).startswith("~") else text  # noqa: PTH111


def _boolean(value: Any, name: str) -> bool:
    if value not in (True, False):
        raise UrspracheError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _as_json(value: object) -> object:
    if isinstance(value, tuple):
        return list(value)
    return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"


# Python callers may give more types than the command line can. Type checkers see those, and the flags these.
if TYPE_CHECKING:
    import pandas as pd

    class Parsed(Generic[Given, Kept]):
        """A field that is given as one type and kept as another."""

        def __get__(self, options: object, owner: object) -> Kept: ...
        def __set__(self, options: object, value: Given) -> None: ...

    Location: TypeAlias = str | os.PathLike[str]
    Table: TypeAlias = Location | pd.DataFrame
    Data: TypeAlias = Table | Mapping[str, Any]
    Source: TypeAlias = Parsed[Location | None, str | None]
    Texts: TypeAlias = Parsed[Location | Iterable[object], tuple[str, ...]]
    Shares: TypeAlias = Parsed[str | Mapping[str, float], str]
else:
    Location = Table = Path
    Data, Source = str, str | None
    Texts = Annotated[tuple[str, ...], texts]
    Shares = Annotated[str, lambda value, name: ",".join(texts(value))]
