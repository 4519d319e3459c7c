"""A posterior as an ArviZ-style tree of groups, from which it can be restored whole. docs/format.md describes it.

Nothing here knows a particular model: the parts declare their parameters, and their fields are stored as they are.
"""

import json
import sys
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from ursprache.core.errors import UrspracheError
from ursprache.core.forest import Forest
from ursprache.core.study import Study
from ursprache.core.version import __version__
from ursprache.models.choices import kinds_of_part
from ursprache.models.model import Model
from ursprache.models.posterior import Posterior
from ursprache.runs.format_1 import migrate_record
from ursprache.runs.netcdf import Groups, read_groups, write_groups
from ursprache.sampling.diagnostics import Diagnostics
from ursprache.sampling.evidence import Evidence

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 2
_ATTRIBUTES = {
    "ursprache_format": FORMAT_VERSION,
    "inference_library": "ursprache",
    "inference_library_version": __version__,
}
_DRAWS = ("chain", "draw")


def write_posterior(posterior: Posterior, settings: Mapping[str, Any], path: Path) -> None:
    """Write a netCDF file."""
    write_groups(path, _ATTRIBUTES, _lay_out(posterior, settings))


def to_datatree(posterior: Posterior, settings: Mapping[str, Any]) -> "xr.DataTree":
    """Return what :func:`write_posterior` stores."""
    import xarray as xr

    groups = {name: xr.DataTree(xr.Dataset(group)) for name, group in _lay_out(posterior, settings).items()}
    if getattr(sys.modules.get("arviz"), "__version__", "").startswith("0."):
        from ursprache.runs.arviz_0 import DataTreeForArviz

        return DataTreeForArviz(xr.Dataset(attrs=_ATTRIBUTES), groups)
    return xr.DataTree(xr.Dataset(attrs=_ATTRIBUTES), groups)


def read_posterior(path: Path) -> tuple[Posterior, dict[str, Any]]:
    """Return the posterior and the settings that a file holds."""
    try:
        version, groups = read_groups(path, "ursprache_format")
        if version > FORMAT_VERSION:
            raise UrspracheError(
                f"{path} was written by a later Ursprache, in format {version}. Upgrade to open it."
            )
        record = json.loads(groups["provenance"]["json"].tobytes())
        return _restore(groups, migrate_record(record) if version == 1 else record), record["settings"]
    except (OSError, ValueError, LookupError, RuntimeError, TypeError, AttributeError) as error:
        raise UrspracheError(f"{path} is not a stored result of Ursprache, or it is damaged.") from error


def _lay_out(posterior: Posterior, settings: Mapping[str, Any]) -> Groups:
    """Arrange the draws, the data, the trees and the settings."""
    study, forests = posterior.study, posterior.study.trees.forests
    counts = {
        name: ((name,), np.arange(size)) for name, size in zip(_DRAWS, posterior.flat.shape, strict=False)
    }
    draws: dict[str, Any] = dict(counts)
    for name, dimensions in posterior.model.parameters(study).items():
        labelled = {axis: labels for axis, labels in dimensions.items() if not isinstance(labels, int)}
        draws |= {axis: ((axis,), np.array(labels, object)) for axis, labels in labelled.items()}
        draws[name] = (*_DRAWS, *dimensions), posterior.values[name]
    statistics: dict[str, Any] = {name: (_DRAWS, values) for name, values in posterior.statistics.items()}
    if "diverging" in statistics:
        statistics["diverging"] = _DRAWS, posterior.statistics["diverging"] > 0
    # ArviZ takes a statistic of that name for a pointwise log-likelihood.
    statistics["total_log_likelihood"] = statistics.pop("log_likelihood")
    statistics["forest"] = (*_DRAWS, "tree"), posterior.choices.astype(np.int16)
    nodes = {
        f.name: (("node",), np.concatenate([getattr(forest, f.name) for forest in forests]))
        for f in fields(Forest)
    }
    record = json.dumps(_describe(posterior) | {"settings": dict(settings)}).encode()
    return {
        "posterior": draws,
        "sample_stats": counts | statistics,
        "observed_data": {
            f"allowed_{k}": (("language", f"state_{k}"), t.allowed) for k, t in enumerate(study.traits)
        },
        "trees": nodes | {"size": (("forest",), np.array([len(forest) for forest in forests]))},
        "provenance": {"json": (("byte",), np.frombuffer(record, np.uint8))},
    }


def _describe(posterior: Posterior) -> dict[str, Any]:
    """Return all but the draws, the traits' values and the forests as plain lists and dictionaries."""
    study, model = posterior.study, posterior.model
    traits = tuple(replace(trait, allowed=trait.allowed[:0]) for trait in study.traits)
    record = {
        "model": replace(model, parts=()),
        "parts": [[type(part).__name__, part] for part in model.parts],
        "study": replace(study, traits=traits, trees=replace(study.trees, forests=())),
        "diagnostics": posterior.diagnostics,
        "evidence": posterior.evidence,
    }
    return dict(msgspec.to_builtins(record, enc_hook=lambda numbers: numbers.tolist()))


def _restore(groups: dict[str, dict[str, np.ndarray]], record: dict[str, Any]) -> Posterior:
    for number, trait in enumerate(record["study"]["traits"]):
        trait["allowed"] = groups["observed_data"][f"allowed_{number}"].astype(bool)
    stops = np.cumsum(groups["trees"].pop("size"))[:-1]
    columns = {name: np.split(column, stops) for name, column in groups["trees"].items()}
    forests = [dict(zip(columns, arrays, strict=True)) for arrays in zip(*columns.values(), strict=True)]
    record["study"]["trees"]["forests"] = forests

    def typed(value: Any, kind: Any) -> Any:
        return msgspec.convert(value, kind, dec_hook=lambda _, numbers: np.asarray(numbers))

    study, kinds = typed(record["study"], Study), kinds_of_part()
    parts = tuple(typed(part, kinds[name]) for name, part in record["parts"])
    model = replace(typed(record["model"], Model), parts=parts)
    draws = [groups["posterior"][name] for name in model.parameters(study)]
    statistics = {name.removeprefix("total_"): column for name, column in groups["sample_stats"].items()}
    return Posterior(
        model,
        study,
        flat=np.concatenate([array.reshape(*array.shape[:2], -1) for array in draws], axis=2),
        choices=statistics.pop("forest").astype(np.int32),
        statistics={name: column.astype(float) for name, column in statistics.items() if name not in _DRAWS},
        diagnostics=typed(record["diagnostics"], Diagnostics),
        evidence=typed(record["evidence"], Evidence | None),
    )
