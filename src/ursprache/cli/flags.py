"""A command's flags, made from its class of options."""

import inspect
from pkgutil import resolve_name
from typing import Annotated, Any

from cyclopts import Group, Parameter

from ursprache.cli.progress import progress_bar
from ursprache.commands import COMMANDS
from ursprache.core.files import NEW_FOLDER
from ursprache.core.options import FolderOptions
from ursprache.core.parsing import explanations, flag, introduction

_HEADINGS = ("Options", "Data and trees", "Model", "Sampling", "Workers", "Output")
_GROUPS = {heading: Group(heading, sort_key=order) for order, heading in enumerate(_HEADINGS)}


def as_flags(name: str) -> Any:
    """Return a function that runs a command and prints its result, with the signature that Cyclopts reads."""
    package = COMMANDS[name].rpartition(".")[0]
    options = resolve_name(f"ursprache.{package}.options:{name.title()}Command")

    def run(*arguments: Any, **keywords: Any) -> None:
        if issubclass(options, FolderOptions):
            keywords.setdefault("out", NEW_FOLDER)
        with progress_bar():
            result = resolve_name(f"ursprache.{COMMANDS[name]}")(*arguments, **keywords)
        # A command that returns a plain table or a path says in its options how that is shown.
        if hasattr(options, "show"):
            options(*arguments, **keywords).show(result)
        else:
            result.show()

    given, help_of = inspect.signature(options).parameters.values(), explanations(options)
    flags = [_as_flag(option, options, help_of[option.name]) for option in given if option.name != "executor"]
    vars(run)["__signature__"] = inspect.Signature(flags)
    run.__annotations__ = {option.name: option.annotation for option in flags}
    run.__doc__ = introduction(options)
    return run


def _as_flag(option: inspect.Parameter, options: type, explanation: str) -> inspect.Parameter:
    home = next((base for base in options.__mro__ if option.name in inspect.get_annotations(base)), options)
    is_on_by_default = option.default is True or option.annotation == bool | None
    settings = Parameter(
        help=explanation,
        group=_GROUPS[getattr(home, "heading", "Options")],
        negative=flag(f"no_{option.name}") if is_on_by_default else (),
    )
    return option.replace(annotation=Annotated[option.annotation, settings])
