"""Bayesian phylogenetics for discrete features of languages.

Each command is a function that takes the command's options as keywords. They are imported at first use, so
that ``import ursprache`` is instant.
"""

import inspect
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ursprache.commands import COMMANDS
from ursprache.core.errors import UrspracheError as UrspracheError
from ursprache.core.version import __version__ as __version__

_HOMES = COMMANDS | {
    "load": "commands.load:load",
    "Result": "commands.fit.result:Result",
    "Correlation": "commands.correlate.command:Correlation",
}


def _member(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ursprache' has no attribute {name!r}")
    return resolve_name(f"ursprache.{_HOMES[name]}")


class _PackageAndCommand(ModuleType):
    def _command(self) -> Any:
        return _member(self.__name__.rpartition(".")[2])

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._command()(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name == "__signature__":
            return inspect.signature(self._command())
        if find_spec(f"{self.__name__}.{name}") is None:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return import_module(f"{self.__name__}.{name}")

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return f"{self._command().__name__}{self.__signature__}\n\n{self._command().__doc__}"


# These two commands have the names of subpackages. So the subpackages can be called, and show the commands' help.
for _name in ("report", "paper"):
    import_module(f"ursprache.{_name}").__class__ = _PackageAndCommand

if TYPE_CHECKING:
    from ursprache.commands.ancestor.command import ancestor as ancestor
    from ursprache.commands.calibrate.command import calibrate as calibrate
    from ursprache.commands.compare.command import compare as compare
    from ursprache.commands.correlate.command import Correlation as Correlation
    from ursprache.commands.correlate.command import correlate as correlate
    from ursprache.commands.data.command import sources
    from ursprache.commands.fit.command import fit as fit
    from ursprache.commands.fit.result import Result as Result
    from ursprache.commands.histories.command import histories as histories
    from ursprache.commands.load import load as load
    from ursprache.commands.reconstruct.command import reconstruct as reconstruct
    from ursprache.commands.report.command import report as report
    from ursprache.commands.scan.command import scan as scan
    from ursprache.commands.simulate.command import simulate as simulate
    from ursprache.commands.trees.command import sample_trees
    from ursprache.paper.study import paper as paper

    data, trees = sources, sample_trees
else:
    __all__ = ["UrspracheError", "__version__", *_HOMES]
    __getattr__ = _member

    def __dir__():
        return sorted(__all__)
