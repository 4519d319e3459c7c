"""Bayesian phylogenetics for discrete features of languages.

Each command is a function that takes the command's options as keywords. They are imported at first use, so
that ``import ursprache`` is instant.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ursprache.core.errors import UrspracheError
from ursprache.core.version import __version__

if TYPE_CHECKING:
    from ursprache.commands.calibrate.command import calibrate as calibrate
    from ursprache.commands.fit.command import fit as fit
    from ursprache.commands.fit.result import Result as Result
    from ursprache.commands.load import load as load

_HOMES = {
    "fit": "commands.fit.command.fit",
    "load": "commands.load.load",
    "Result": "commands.fit.result.Result",
    "correlate": "commands.correlate.command.correlate",
    "Correlation": "commands.correlate.command.Correlation",
    "compare": "commands.compare.command.compare",
    "ancestor": "commands.ancestor.command.ancestor",
    "histories": "commands.histories.command.histories",
    "scan": "commands.scan.command.scan",
    "paper": "paper.study.paper",
    "report": "commands.report.command.report",
    "simulate": "commands.simulate.command.simulate",
    "calibrate": "commands.calibrate.command.calibrate",
    "data": "commands.data.command.sources",
    "trees": "commands.trees.command.sample_trees",
}

__all__ = ["UrspracheError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ursprache' has no attribute {name!r}")
    module, _, member = _HOMES[name].rpartition(".")
    return getattr(import_module(f"ursprache.{module}"), member)


def __dir__() -> list[str]:
    return sorted(__all__)


class _LayerAndCommand(ModuleType):
    """A subpackage that has the name of a command, and runs it when called."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return __getattr__(self.__name__.rpartition(".")[2])(*arguments, **options)


for _name in ("report", "paper"):
    import_module(f"ursprache.{_name}").__class__ = _LayerAndCommand
