"""Groups of labelled arrays as a netCDF-4 file, laid out as xarray does it, which is slow to load."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Groups = dict[str, dict[str, tuple[tuple[str, ...], np.ndarray]]]
"""By group and variable, the names of the dimensions and the values."""
_FILTERS = {"fletcher32": True, "compression": "gzip", "compression_opts": 1, "shuffle": True}
"""A checksum, by which damage is noticed, and the quickest compression."""


def write_groups(path: Path, attributes: Mapping[str, Any], groups: Groups) -> None:
    """Write a file. A variable that has the name of its dimension holds that dimension's labels."""
    import h5netcdf

    # HDF5 crashes on a full disk, so the file is made in memory.
    with h5netcdf.File(memory := io.BytesIO(), "w") as file:
        file.attrs.update(attributes)
        for title, variables in groups.items():
            group = file.create_group(title)
            for name, (dimensions, values) in variables.items():
                sizes = dict(zip(dimensions, values.shape, strict=True))
                group.dimensions.update(
                    {key: size for key, size in sizes.items() if key not in group.dimensions}
                )
                kind = {"O": h5py.string_dtype(), "b": np.int8}.get(values.dtype.kind, values.dtype)
                filters = _FILTERS if values.dtype != object and values.size else {}
                variable = group.create_variable(
                    name, dimensions, kind, data=values.astype(kind, copy=False), **filters
                )
                if values.dtype == bool:
                    variable.attrs["dtype"] = "bool"
    path.write_bytes(memory.getbuffer())


def read_groups(path: Path, attribute: str) -> tuple[int, dict[str, dict[str, np.ndarray]]]:
    """Return a whole-number attribute of a file, and each group's arrays of numbers. Booleans come back as integers.

    Text and the links to dimensions are never read: HDF5 keeps them in a heap on which it can hang if that is damaged.
    """
    with h5py.File(path, "r") as file:
        groups = {
            title: {
                name: array[...]
                for name, array in group.items()
                if array.dtype != object and _has_data(array)
            }
            for title, group in file.items()
        }
        return int(np.ravel(file.attrs[attribute])[0]), groups


def _has_data(array: Any) -> bool:
    """Tell a variable from a dimension without labels, which netCDF stores as an array that is never written."""
    return bool(array.id.get_storage_size() or not array.size)
