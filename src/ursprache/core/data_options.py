"""The options that say which data and trees to use."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, TypeAlias

from ursprache.core.errors import UrspracheError, choose
from ursprache.core.limits import MAX_TREES

if TYPE_CHECKING:
    import pandas as pd

    Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any]
else:
    # The command line reads this annotation, and has only text to give.
    Data = str

DEFAULT_TREE_METHOD = "dated"
DEFAULT_NUM_TREES = 100
UNITS = ("years", "centuries", "millennia", "substitutions")
AMBIGUITY = ("either", "own", "missing")

# For each option that takes several texts: what joins a list that Python gives as the value of a dict.
_JOINERS = {"families": "+", "recode": "|", "ages": "+-"}
_SEVERAL = ("trait", "exclude", "trees", "unit", "missing", "states", "outgroup", *_JOINERS)


@dataclass(frozen=True, kw_only=True, eq=False)
class DataOptions:
    """Which data and trees to use.

    In Python, an option that takes several values also takes one, and ``families``, ``recode`` and ``ages``
    also take a dict. ``data`` may be a DataFrame, a dict of columns, or a dict from language to state.

    Attributes:
        data: uriel, wals, wals-2011, grambank, a CLDF folder or metadata file, a CSV, TSV or xlsx table, a
            NEXUS matrix or a BayesTraits data file.
        trait: An ID, name or column. By default word order, or the only trait of a table.
        families: Use only these families or clades. NAME=A+B joins several under one root.
        exclude: Languages or clades to leave out, or creoles.
        trees: A method (dated, combination, genetic, geographic, feature), phlorest:NAME, a Phlorest folder,
            a Newick or NEXUS file, or a folder of such files. Repeat it to mix them: a method builds the
            families that the files do not touch. By default dated.
        unit: The unit of the branch lengths in your tree files: years, centuries, millennia or substitutions.
            One for all files, or one for each.
        num_trees: How many trees to use. By default 100, or as many as a file has.
        burn_in: Trees to skip at the start of each file: a number, or below 1 a share.
        thin: After the burn-in, consider only every so-manyth tree.
        ages: The age in years of a family or clade, as NAME=6000 or NAME=6000+-500.
        outgroup: The tips, or the clade, on whose branch to root an undated tree. By default an unrooted tree
            is rooted at its midpoint.
        keep_outgroups: Keep the few tips of a supplied tree that lie outside its family.
        rate_spread: How much rates vary between the branches of generated trees, on the log scale.
        missing: The cells that mean no value, in place of ?, - and NA. An empty cell always does.
        states: The states to keep, in this order. Others count as missing.
        recode: OLD=NEW renames or merges a state, OLD=? makes it missing, and OLD=A|B makes it either of two.
            TRAIT:OLD=NEW applies to one trait.
        main_states: Keep only this many of each trait's commonest states.
        ambiguous: What a value such as A|B means: either state, a state of its own, or missing.
        sheet: The sheet of a workbook. By default the first that has a column of languages.
        glottolog: A Glottolog CLDF release to classify by: its folder, or glottolog-5.1.
    """

    data: Data = "uriel"
    trait: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    trees: tuple[str, ...] = ()
    unit: tuple[str, ...] = ()
    num_trees: int | None = None
    burn_in: float = 0
    thin: int = 1
    ages: tuple[str, ...] = ()
    outgroup: tuple[str, ...] = ()
    keep_outgroups: bool = False
    rate_spread: float = 0.25
    missing: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    recode: tuple[str, ...] = ()
    main_states: int | None = None
    ambiguous: str = "either"
    sheet: str | None = None
    glottolog: str | None = None

    def __post_init__(self) -> None:
        plain: dict[str, object] = {name: _texts(getattr(self, name), name) for name in _SEVERAL}
        plain["unit"] = tuple(choose(unit, UNITS, "unit") for unit in _texts(self.unit, "unit"))
        plain["ambiguous"] = choose(self.ambiguous, AMBIGUITY, "meaning for --ambiguous")
        for name in ("data", "glottolog"):
            if isinstance(path := getattr(self, name), os.PathLike):
                plain[name] = os.fspath(path)
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        self._check("num_trees", 1, MAX_TREES, whole=True)
        self._check("burn_in", 0, 1e9, whole=isinstance(self.burn_in, float) and self.burn_in > 1)
        self._check("thin", 1, 1e9, whole=True)
        self._check("main_states", 2, 1e9, whole=True)
        self._check("rate_spread", 0, 3, whole=False)

    def recorded(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as values that JSON can hold."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        if not isinstance(self.data, str):
            given["data"] = f"<{type(self.data).__name__}>"
        changed = [field.name for field in fields(self) if given[field.name] != field.default]
        return {name: list(given[name]) if name in _SEVERAL else given[name] for name in changed}

    def _check(self, name: str, low: float, high: float, *, whole: bool) -> None:
        """Refuse a number out of range, and store it as one of Python's own."""
        value = getattr(self, name)
        if value is None and name in ("num_trees", "main_states"):
            return
        if not hasattr(value, "__float__") or not low <= value <= high or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            span = f"from {low} to {high:,}" if high < 1e9 else f"of {low} or more"
            raise UrspracheError(f"--{name.replace('_', '-')} must be {kind} {span}, not {value!r}.")
        object.__setattr__(self, name, int(value) if whole else float(value))


def _texts(value: object, option: str) -> tuple[str, ...]:
    """Turn one value, several, or a dict into texts as the command line gives them."""
    if value is None:
        return ()
    if isinstance(value, Mapping):
        joiner = _JOINERS.get(option, ",")
        return tuple(f"{key}={joiner.join(_texts(item, option))}" for key, item in value.items())
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    return tuple(map(str, sorted(value) if isinstance(value, set | frozenset) else value))
