"""A DataTree that ArviZ 0 takes too. That is the latest ArviZ on Python 3.11, and it knows only a class of its own."""

from collections.abc import Iterable
from typing import Any

import arviz
import xarray as xr


class _Paths(tuple[str, ...]):
    """xarray reads ``groups`` for their paths, and ArviZ calls it for their names."""

    def __call__(self) -> Iterable[str]:
        return [path.lstrip("/") for path in self if path != "/"]


@arviz.InferenceData.register
class DataTreeForArviz(xr.DataTree):  # type: ignore[no-untyped-call]
    """It passes for an ``InferenceData``, and so hands out its groups as datasets."""

    __slots__ = ()

    @property
    def groups(self) -> _Paths:
        return _Paths(super().groups)

    def __getitem__(self, key: str) -> Any:
        item = super().__getitem__(key)
        return item.to_dataset() if isinstance(item, xr.DataTree) else item
