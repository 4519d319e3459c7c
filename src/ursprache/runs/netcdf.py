"""Groups of labelled arrays as a netCDF-4 file, as xarray lays them out. It takes a second to import xarray."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
import numpy as np

Groups = dict[str, dict[str, tuple[tuple[str, ...], np.ndarray]]]
"""By group and variable, the names of the dimensions and the values."""


def write_groups(path: Path, attributes: Mapping[str, Any], groups: Groups) -> None:
    """Write a file. A variable that has the name of its dimension holds that dimension's labels."""
    with h5netcdf.File(path, "w") as file:
        file.attrs.update(attributes)
        for title, variables in groups.items():
            group = file.create_group(title)
            for names, values in variables.values():
                group.dimensions.update(
                    {
                        n: size
                        for n, size in zip(names, values.shape, strict=True)
                        if n not in group.dimensions
                    }
                )
            for name, (dimensions, values) in variables.items():
                kind = {"O": h5py.string_dtype(), "b": np.int8}.get(values.dtype.kind, values.dtype)
                variable = group.create_variable(name, dimensions, kind, data=values.astype(kind, copy=False))
                if values.dtype == bool:
                    variable.attrs["dtype"] = "bool"


def read_groups(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, np.ndarray]]]:
    """Return a file's attributes, and the values of each group's variables. Booleans come back as integers."""
    with h5netcdf.File(path, "r") as file:
        groups = file.groups.items()
        return dict(file.attrs), {
            title: {k: v[...] for k, v in group.variables.items()} for title, group in groups
        }
