"""From a command's keywords to typed options, and back to a record of them."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.options import ModelOptions, OutputOptions, RunOptions
from ursprache.runs.workers import Workers, open_workers

_GROUPS = (DataOptions, ModelOptions, RunOptions, OutputOptions)
_WITHOUT_EFFECT = ("workers", "scheduler")


@dataclass(frozen=True)
class Settings:
    """Everything that a command which samples was told."""

    data: DataOptions
    model: ModelOptions
    run: RunOptions
    output: OutputOptions
    executor: Executor | None = None

    @staticmethod
    def parse(keywords: Mapping[str, Any]) -> "Settings":
        """Sort keywords into their groups. ``no_report=True`` means ``report=False``, and so for ``contact``."""
        given = dict(keywords)
        executor = given.pop("executor", None)
        given |= {name: False for name in ("report", "contact") if given.pop(f"no_{name}", False)}
        if given.get("out") is not None:
            given["out"] = Path(given["out"]).expanduser()
        names = [[field.name for field in fields(group)] for group in _GROUPS]
        known = [name for group in names for name in group]
        if unknown := [name for name in given if name not in known]:
            raise UrspracheError(f"Unknown option {unknown[0]!r}.{suggest(unknown[0], known)}")
        data, model, run, output = ({name: given[name] for name in group if name in given} for group in names)
        chosen = ModelOptions(**model)
        if str(run.get("sampler")).casefold() == "metropolis":
            chosen = chosen.plain_unless_asked()
        return Settings(DataOptions(**data), chosen, RunOptions(**run), OutputOptions(**output), executor)

    def workers(self) -> AbstractContextManager[Workers]:
        """Open the workers."""
        return open_workers(self.run.workers, self.run.scheduler, self.executor)

    def record(self, command: str, **more: Any) -> dict[str, Any]:
        """Return the command, and as ``options`` the seed and all else that differs from its default and matters."""
        options = self.data.recorded()
        for group in (self.model, self.run):
            for field in fields(group):
                value = getattr(group, field.name)
                is_default = isinstance(value, type(field.default)) and value == field.default
                if field.name == "seed" or not (is_default or field.name in _WITHOUT_EFFECT):
                    options[field.name] = _plain(value)
        return {"command": command, "options": options | more}


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, tuple):
        return list(value)
    if hasattr(value, "to_csv"):
        return f"<{type(value).__name__}>"
    return value.item() if hasattr(value, "item") else value
