"""From a class of options to the public function that takes them as keywords."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.options import ModelOptions, OutputOptions, RunOptions, WorkerOptions
from ursprache.core.parsing import Location, Options, explanations, introduction

if TYPE_CHECKING:
    from ursprache.commands.outcome import Outcome

    Run: TypeAlias = Location | Outcome
else:
    Run = Path

Keywords = ParamSpec("Keywords")
Command = TypeVar("Command")
Returned = TypeVar("Returned")

_UNRECORDED = ("workers", "scheduler", "executor", "out", "overwrite", "report", "dry_run", "run")


class ExecutorOptions(WorkerOptions):
    """Where the jobs run, for Python callers.

    Attributes:
        executor: Any concurrent.futures.Executor, to run the jobs on.
    """

    executor: Executor | None = None


class SamplingOptions(OutputOptions, ExecutorOptions, RunOptions, ModelOptions, DataOptions):
    """All that the commands which fit models to a user's data have in common."""

    heading = "Options"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sampler == "metropolis":
            # That sampler has neither hierarchical rates nor contact, so they cannot be the defaults.
            vars(self).update(vars(self.only(ModelOptions).plain_unless_asked()))


def record(name: str, options: Options) -> dict[str, Any]:
    """Return the ``command``, and as ``options`` the seed and all else that differs from its default and matters."""
    changed = {key: value for key, value in options.recorded().items() if key not in _UNRECORDED}
    return {"command": name, "options": changed | {"seed": vars(options)["seed"]}}


def command(
    options: Callable[Keywords, Command],
) -> Callable[[Callable[[Command], Returned]], Callable[Keywords, Returned]]:
    """Turn a function of a class of options into one with that class's signature and help."""
    assert isinstance(options, type)

    def decorate(function: Callable[[Command], Returned]) -> Callable[Keywords, Returned]:
        parameters, help_of = inspect.signature(options).parameters, explanations(options)

        @functools.wraps(function)
        def public(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Returned:
            if unknown := [name for name in keywords if name not in parameters]:
                hint = suggest(unknown[0], parameters)
                raise UrspracheError(f"Unknown option {unknown[0]!r} for {function.__name__}.{hint}")
            return function(options(*arguments, **keywords))

        entries = (
            textwrap.fill(f"{name}: {help_of[name]}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name in parameters
        )
        parts = [introduction(options), inspect.getdoc(function), "\n".join(["Args:", *entries])]
        public.__doc__ = "\n\n".join(filter(None, parts))
        # At run time the annotations are those of the flags, which would understate what Python may give.
        untyped = [parameter.replace(annotation=parameter.empty) for parameter in parameters.values()]
        public.__annotations__ = {"return": function.__annotations__["return"]}
        vars(public)["__signature__"] = inspect.Signature(untyped)
        # Editors would follow this to the function's source, and offer its one argument.
        del public.__wrapped__
        return public

    return decorate
